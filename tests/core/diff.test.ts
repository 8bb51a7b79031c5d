import { diffArrays } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applySome, followRange, parseDiff } from '../../src/core/diff.ts';

function diffOf(before: string[], after: string[]) {
  const signed = diffArrays(before, after).flatMap(({ value, added, removed }) =>
    value.map((text) => `${added ? '+' : removed ? '-' : ' '}${text}\n`),
  );
  return parseDiff(signed.join(''));
}

const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
const follow = (before: string, after: string, start: number, end: number) =>
  followRange(diffOf([...before], [...after]), { start, end });

test('making no change gives the old version, and making all gives the new', () => {
  const file = fc.array(fc.constantFrom('', 'a', 'b\r', '-c', '+d', '\\ e', '@@ f'));
  const property = fc.property(file, file, (before, after) => {
    const lines = diffOf(before, after);
    expect(applySome(lines, () => false)).toBe(textOf(before));
    expect(applySome(lines, () => true)).toBe(textOf(after));
  });
  fc.assert(property, { seed: 4 });
});

test('one row of a side-by-side diff is changed in its place', () => {
  const lines = parseDiff(' x\n-a\n-b\n+A\n+B\n+C\n y\n');
  const made = (...indexes: number[]) => applySome(lines, (index) => indexes.includes(index)).replaceAll('\n', '');
  expect([made(1, 3), made(2, 4), made(1, 3, 5), made(3, 4)]).toEqual(['xAby', 'xaBy', 'xAbCy', 'xabABy']);
});

test('a last line without a newline gets one only when another follows it', () => {
  const lines = parseDiff(' a\n-b\n\\ No newline at end of file\n+c\n\\ No newline at end of file\n');
  expect(applySome(lines, () => false)).toBe('a\nb');
  expect(applySome(lines, (index) => index === 1)).toBe('a\n');
  expect(applySome(lines, (index) => index === 2)).toBe('a\nb\nc');
});

test('lines are followed past edits around them, and to where they were moved', () => {
  expect(follow('abcde', 'xyabcdz', 3, 4)).toEqual({ start: 5, end: 6, hasChanged: false });
  expect(follow('abcde', 'cde', 3, 4)).toEqual({ start: 1, end: 2, hasChanged: false });
  expect(follow('abcdefg', 'cdefgab', 1, 2)).toEqual({ start: 6, end: 7, hasChanged: false });
});

test('lines that were edited, split or removed have changed', () => {
  expect(follow('abcde', 'abXYde', 3, 3)).toEqual({ start: 3, end: 4, hasChanged: true });
  expect(follow('abcde', 'abcXde', 3, 4)).toEqual({ start: 3, end: 5, hasChanged: true });
  expect(follow('abcde', 'abe', 3, 4)).toEqual({ start: 3, end: 2, hasChanged: true });
});

test('a gap where lines were removed has changed once something is put there', () => {
  expect(follow('abe', 'xabe', 3, 2)).toEqual({ start: 4, end: 3, hasChanged: false });
  expect(follow('abe', 'abce', 3, 2)).toMatchObject({ hasChanged: true });
});
