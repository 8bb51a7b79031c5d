import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type FileLine, linesBefore, linesFrom, MAX_LINE_BYTES } from '../../src/drivers/lines.ts';
import { scratchFile } from '../support/scratch.ts';

const seen = (lines: Iterable<FileLine>) =>
  Array.from(lines, ({ offset, end, bytes }) => ({ offset, end, text: bytes?.toString() ?? null }));

test('lines of any length read the same forwards and backwards, from any line', () => {
  const file = scratchFile('lines');
  const length = fc.oneof(fc.nat(3), fc.nat(40_000), fc.constantFrom(16_383, 16_384, 262_144, 600_000));
  const property = fc.property(fc.array(length, { maxLength: 8 }), fc.nat(), (lengths, pick) => {
    const texts = lengths.map((count, index) => Buffer.alloc(count, `abc${index}defgh`).toString());
    writeFileSync(file, `${texts.map((text) => `${text}\n`).join('')}{"half`);
    let end = 0;
    const all = texts.map((text) => {
      const offset = end;
      end += text.length + 1;
      return { offset, end, text };
    });
    const expected = all.filter((line) => line.text);
    const middle = all[pick % all.length]?.offset ?? 0;
    expect(seen(linesBefore(file)).reverse()).toEqual(expected);
    expect([...seen(linesBefore(file, middle)).reverse(), ...seen(linesFrom(file, middle))]).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a line that is too long is stepped over, and a whole last line needs no newline', () => {
  const file = scratchFile('lines');
  const length = MAX_LINE_BYTES + 300_000;
  writeFileSync(file, `{}\n${'x'.repeat(length)}\n{"é":1}`);
  const expected = [
    { offset: 0, end: 3, text: '{}' },
    { offset: 3, end: length + 4, text: null },
    { offset: length + 4, end: length + 12, text: '{"é":1}' },
  ];
  expect(seen(linesFrom(file))).toEqual(expected);
  expect(seen(linesBefore(file)).reverse()).toEqual(expected);
});
