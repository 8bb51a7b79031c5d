import { expect, test } from 'vitest';
import { span } from '../../../src/core/styled.ts';
import { Selection } from '../../../src/ui/kit/list.ts';

const items = (keys: string) => [...keys].map((key) => ({ key }));

function shown(selection: Selection<{ key: string }>, height: number) {
  const lines = selection.window(
    height,
    () => 1,
    ({ key }) => [[span(key)]],
  );
  return lines.map(({ item }) => item.key).join('');
}

test('the cursor follows its item, and stays in place when that goes', () => {
  const selection = new Selection();
  selection.update(items('abc'));
  selection.move(1);
  selection.update(items('xcab'));
  expect(selection.current).toEqual({ key: 'b' });
  selection.update(items('xca'));
  expect(selection.current).toEqual({ key: 'a' });
});

test('it scrolls no further than the cursor needs, and not at all while it is covered', () => {
  const selection = new Selection();
  selection.update(items('abcdef'));
  selection.select('b');
  expect([3, 0, 3].map((height) => shown(selection, height))).toEqual(['abc', '', 'abc']);
  selection.select('e');
  expect(shown(selection, 3)).toBe('cde');
  selection.select('d');
  expect(shown(selection, 3)).toBe('cde');
});
