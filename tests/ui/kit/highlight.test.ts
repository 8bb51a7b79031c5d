import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COLORS, DIM, type Line } from '../../../src/core/styled.ts';
import { codeLine, displayable } from '../../../src/core/text.ts';
import { highlight } from '../../../src/ui/kit/highlight.ts';
import { languageOf } from '../../../src/ui/kit/languages.ts';
import { awkwardText, SEEDED } from '../../support/awkward-text.ts';

const textOf = (line: Line) => line.map(({ text }) => text).join('');
const styleOf = (line: Line | undefined, word: string) => line?.find(({ text }) => text.includes(word))?.style;

test('a line of code hides nothing, and tabs stop every four cells', () => {
  expect(codeLine('\ta\t修\tb')).toBe('    a   修  b');
  expect(codeLine('\x1b[2Jx\r\0\x7f\x9b')).toBe('␛[2Jx␍␀␡<U+009B>');
  expect(codeLine('if\u202e a\u200b\u3164\u{e0041}')).toBe('if<U+202E> a<U+200B><U+3164><U+E0041>');
  fc.assert(
    fc.property(awkwardText, (raw) => displayable(codeLine(raw)) === codeLine(raw)),
    SEEDED,
  );
});

test('colours carry across lines, also from a comment that began above the run', () => {
  const lines = highlight('src/a.ts', [" * it's for you", ' */', 'const a = `<b> &amp;', 'two`;']);
  expect(styleOf(lines[0], 'for')).toEqual(DIM);
  expect(styleOf(lines[2], 'const')).toEqual({ fg: COLORS.magenta });
  expect(styleOf(lines[2], '<b> &amp;')).toEqual({ fg: COLORS.green });
  expect(styleOf(lines[3], 'two')).toEqual({ fg: COLORS.green });
});

test('unknown languages and minified lines are plain, and their neighbours are not', () => {
  expect(highlight('notes.constructor', ['const a'])).toEqual([[{ text: 'const a' }]]);
  const minified = 'var a="b";'.repeat(100_000);
  const [long, short] = highlight('a.js', [minified, 'return 1']);
  expect(long).toEqual([{ text: minified }]);
  expect(styleOf(short, 'return')).toEqual({ fg: COLORS.magenta });
});

test('in every language, the spans add up to the line', () => {
  const words = readFileSync('src/ui/kit/languages.ts', 'utf8').match(/\w+/g) ?? [];
  const languages = [...new Set(words.flatMap((word) => languageOf(word) ?? []))];
  expect(readdirSync('node_modules/highlight.js/lib/languages')).toEqual(
    expect.arrayContaining(languages.map((name) => `${name}.js`)),
  );
  const code = fc.constantFrom('"', "'", '`', '/*', '*/', '<span class="a">', '</span>', '&lt;', '# ', 'if (', ' * ');
  const line = fc.array(fc.oneof(code, awkwardText), { maxLength: 6 }).map((parts) => codeLine(parts.join('')));
  fc.assert(
    fc.property(fc.constantFrom(...languages), fc.array(line), (language, lines) => {
      expect(highlight(`a.${language}`, lines).map(textOf)).toEqual(lines);
    }),
    SEEDED,
  );
});

test('text that makes a grammar backtrack comes back whole, and other files keep their colours', () => {
  const hard = Array<string>(40).fill('*a'.repeat(199));
  expect(highlight('hard.md', hard).map(textOf)).toEqual(hard);
  expect(styleOf(highlight('easy.md', ['# Title'])[0], 'Title')).toMatchObject({ bold: true });
});
