import { hostname } from 'node:os';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { hyperlink, span, toAnsi } from '../../../src/core/styled.ts';
import { Display } from '../../../src/ui/kit/display.ts';

const COLOR = { columns: 80, color: true };
const CLOSE = '\x1b]8;;\x1b\\';

test('an address cannot end its own sequence, and only files, the web and mail are linked', () => {
  expect(hyperlink('/a b/修\x1b\\\x07;#?%\n')?.open).toBe(
    `\x1b]8;;file://${hostname()}/a%20b/%E4%BF%AE%1B%5C%07%3B%23%3F%25%0A\x1b\\`,
  );
  expect(hyperlink('https://example.com/?a=%20\x1b\x9c')?.open).toBe(
    '\x1b]8;;https://example.com/?a=%20%1B%C2%9C\x1b\\',
  );
  for (const link of ['javascript:x', 'vscode://x', 'a/b', `/${'a'.repeat(3000)}`]) expect(hyperlink(link)).toBeNull();
});

test('printed lines have every style and their links, unless colour is off', () => {
  const line = [span('a', { inverse: true, underline: true, fg: 0, bg: 22, link: 'https://example.com' })];
  expect(toAnsi(line, COLOR)).toBe(`\x1b[4;7;30;48;5;22m\x1b]8;;https://example.com\x1b\\a${CLOSE}\x1b[m`);
  expect(toAnsi(line, { ...COLOR, color: false })).toBe('a');
});

test('a link is redrawn whole when its text or its address changes, or when it goes', () => {
  const output = new PassThrough({ encoding: 'utf8' });
  const display = new Display(output, { rows: 2, columns: 20 }, true);
  const paint = (text: string, link?: string) => {
    display.paint({ lines: [[span(text, { link }), span('|')]] });
    return output.read() ?? '';
  };
  const linked = (text: string, link: string) => `${hyperlink(link)?.open}${text}${CLOSE}|`;
  expect(paint('修one修', '/a')).toContain(linked('修one修', '/a'));
  expect(paint('修one修', '/a')).toBe('');
  expect(paint('修ore修', '/a')).toContain(linked('修ore修', '/a'));
  expect(paint('修ore修', '/b')).toContain(linked('修ore修', '/b'));
  expect(paint('修ore修')).toContain('修ore修|');
  display.destroy();
});
