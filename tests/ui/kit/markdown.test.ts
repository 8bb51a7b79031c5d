import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COLORS, type Line, lineWidth, span } from '../../../src/core/styled.ts';
import { displayable } from '../../../src/core/text.ts';
import { markdownRows, renderMarkdown } from '../../../src/ui/kit/markdown.ts';
import { wrapLine } from '../../../src/ui/kit/wrap-line.ts';
import { awkwardText, SEEDED } from '../../support/awkward-text.ts';

const textOf = (line: Line) => line.map(({ text }) => text).join('');
const shown = (text: string, columns: number) => renderMarkdown(text, columns).map((line) => textOf(line).trimEnd());
const styleOf = (text: string, word: string) =>
  renderMarkdown(text, 80)
    .flat()
    .find((part) => part.text.includes(word))?.style;

test('headings, lists and quotes wrap under their own markers', () => {
  const text =
    '# Title\n\nOne **two**\nthree &amp; four five\n\n9. nine is a long item\n10. ten\n    - inner\n\n> 修复登录测试修复登录测试';
  expect(shown(text, 20)).toEqual([
    ...['Title', '', 'One two three & four', 'five', ''],
    ...[' 9. nine is a long', '    item', '10. ten', '    • inner', ''],
    ...['│ 修复登录测试修复登', '│ 录测试'],
  ]);
  expect(styleOf(text, 'two')).toEqual({ bold: true });
});

test('a table aligns, then wraps, then becomes records as the room shrinks', () => {
  const table = '| Name | Count |\n|---|--:|\n| 修 apples and pears | 3 |';
  expect(shown(table, 40)).toEqual([
    'Name                │ Count',
    '────────────────────┼──────',
    '修 apples and pears │     3',
  ]);
  expect(shown(table, 18).slice(2)).toEqual(['修 apples  │     3', 'and pears  │']);
  expect(shown(table, 15)).toEqual(['Name: 修 apples', 'and pears', 'Count: 3']);
});

test('code is coloured and loses nothing, and each row knows its line', () => {
  const text = '---\nname: x\n---\n\n```ts\nconst a =\t"\x1b[2J";\n```';
  expect(markdownRows(text, 14).map(({ line, source }) => [textOf(line), source])).toEqual([
    ['  name: x', 1],
    ['', 4],
    ['  const a =   ', 5],
    ['  "␛[2J";', 5],
  ]);
  expect(styleOf(text, 'const')).toEqual({ fg: COLORS.magenta });
});

test('a link shows where it goes, and only the web can be clicked', () => {
  const text = '[docs](https://example.com/a) https://example.org [local](/etc/hosts) [app](vscode://x)';
  expect(shown(text, 80)).toEqual(['docs (https://example.com/a) https://example.org local app']);
  expect(['docs', 'example.org', 'local', 'app'].map((word) => styleOf(text, word)?.link)).toEqual([
    ...['https://example.com/a', 'https://example.org', undefined, undefined],
  ]);
});

test('any text gives displayable lines that fit', () => {
  const syntax = fc.constantFrom(
    '\n',
    '\n\n',
    '> ',
    '- ',
    '1. ',
    '# ',
    '```',
    '`',
    '**',
    '|a|b|\n|-|-|\n|',
    '<p>',
    '&#27;',
  );
  const text = fc.array(fc.oneof(syntax, syntax, awkwardText), { maxLength: 20 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 40 }), (markdown, columns) =>
      renderMarkdown(markdown, columns).every(
        (line) => lineWidth(line) <= columns && displayable(textOf(line)) === textOf(line),
      ),
    ),
    SEEDED,
  );
});

test('wrapping fits, and drops nothing but spaces', () => {
  const line = fc.array(
    awkwardText.map((text) => span(text, {})),
    { maxLength: 3 },
  );
  fc.assert(
    fc.property(line, fc.integer({ min: 2, max: 20 }), (spans, width) => {
      const rows = wrapLine(spans, width);
      expect(Math.max(...rows.map(lineWidth))).toBeLessThanOrEqual(width);
      expect(textOf(rows.flat()).replaceAll(' ', '')).toBe(textOf(spans).replaceAll(' ', ''));
      expect(textOf(wrapLine(spans, width, 'anywhere').flat())).toBe(textOf(spans));
    }),
    SEEDED,
  );
});
