import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fit, type Line, lineWidth, span, spread, table } from '../../src/core/styled.ts';
import { age, displayable, excerpt, truncate, widthOf, wrap } from '../../src/core/text.ts';
import { awkwardText, CLUSTERS, SEEDED } from '../support/awkward-text.ts';
import { createWorld } from '../support/index.ts';

const width = fc.integer({ min: 0, max: 30 });
const line = fc.array(
  awkwardText.map((text) => span(text)),
  { maxLength: 3 },
);
const textOf = (spans: Line) => spans.map(({ text }) => text).join('');

test('tmux gives displayable text the same width', async () => {
  const world = await createWorld();
  for (const sample of [...CLUSTERS, 'ｆｕｌｌ', 'ﾊﾝ', '한글', '한글'.normalize('NFD'), 'ไม้', '…✓●◌✗▌↳⏎']) {
    const text = displayable(sample);
    const pane = await world.tmux('new-window', '-dP', '-F', '#{pane_id}', 'sh', '-c', 'printf "%s|" "$0"; cat', text);
    await expect.poll(() => world.paneText(pane)).toContain('|');
    const column = Number(await world.tmux('display-message', '-p', '-t', pane, '#{cursor_x}'));
    expect(widthOf(`${text}|`), sample).toBe(column);
  }
});

test('displayable text holds nothing that a terminal acts on, and is left alone the second time', () => {
  expect(displayable('a\x1b[31mb\x1b]0;title\x07\tc\u202e')).toBe('ab c');
  fc.assert(
    fc.property(awkwardText, (text) => {
      expect(displayable(text)).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}]/u);
      expect(displayable(displayable(text))).toBe(displayable(text));
    }),
    SEEDED,
  );
});

test('truncate keeps what fits, and marks a cut', () => {
  expect([3, 4, 5, 6].map((cells) => truncate('修复🚀', cells))).toEqual(['修…', '修…', '修复…', '修复🚀']);
  fc.assert(
    fc.property(awkwardText, width, (text, cells) => {
      const shown = truncate(text, cells);
      expect(widthOf(shown)).toBeLessThanOrEqual(cells);
      if (cells && shown !== displayable(text)) expect(shown).toMatch(/…$/);
    }),
    SEEDED,
  );
});

test('wrap breaks at spaces, stays within the width and loses no character', () => {
  expect(wrap('one two three\n\nsupercalifragilistic', 8)).toEqual([
    'one two',
    'three',
    '',
    'supercal',
    'ifragili',
    'stic',
  ]);
  fc.assert(
    fc.property(awkwardText, width, (text, cells) => {
      const lines = wrap(text, cells + 2);
      for (const part of lines) expect(widthOf(part)).toBeLessThanOrEqual(cells + 2);
      expect(lines.join('').replaceAll(' ', '')).toBe(text.split('\n').map(displayable).join('').replaceAll(' ', ''));
    }),
    SEEDED,
  );
});

test('fit and spread give exactly the width asked for', () => {
  expect(textOf(fit([span('abc'), span('def')], 3))).toBe('ab…');
  expect(textOf(spread([span('a long title')], [span('2m')], 10))).toBe('a long… 2m');
  fc.assert(
    fc.property(line, line, width, (left, right, cells) => {
      expect(lineWidth(fit(left, cells))).toBe(cells);
      expect(lineWidth(spread(left, right, cells))).toBe(cells);
    }),
    SEEDED,
  );
});

test('a table aligns wide characters, and its widest column gives way', () => {
  const rows = [
    ['1', '修复', 'ok'],
    ['10', 'a rather long title indeed', 'no'],
  ].map((row) => row.map((cell) => [span(cell)]));
  expect(table(rows, { columns: 22, color: false })).toBe('1   修复            ok\n10  a rather long…  no');
});

test('labels are short and on one line', () => {
  expect(excerpt('\n  one\n\ttwo 🚀🚀🚀', 10)).toBe('one two 🚀…');
  expect([0, 59, 60, 3599, 3600, 172_800].map((seconds) => age(seconds * 1000)).join(' ')).toBe('now now 1m 59m 1h 2d');
});
