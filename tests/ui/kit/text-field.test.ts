import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineWidth } from '../../../src/core/styled.ts';
import { TextField } from '../../../src/ui/kit/text-field.ts';
import { awkwardText, clusters, SEEDED } from '../../support/awkward-text.ts';

function fieldWith(text: string, multiline = true) {
  const field = new TextField({ multiline });
  field.handle({ type: 'paste', text });
  return field;
}

function press(field: TextField, keys: string[]) {
  for (const name of keys) field.handle({ type: 'key', name });
}

/** The text after some keys, with a bar at the caret. */
function after(text: string, keys: string) {
  const field = fieldWith(text);
  press(field, keys.split(' '));
  field.insert('|');
  return field.text;
}

test.for([
  ['one two', 'ctrl-a right', 'o|ne two'],
  ['one two', 'alt-b alt-b alt-f', 'one| two'],
  ['src/cart.ts', 'alt-backspace', 'src/cart.|'],
  ['see src/cart.ts ', 'ctrl-w', 'see |'],
  ['one two', 'ctrl-w ctrl-a ctrl-y', 'two|one '],
  ['one two', 'home alt-d delete', '|two'],
  ['one\ntwo', 'ctrl-u', 'one\n|'],
  ['one\ntwo', 'ctrl-u ctrl-u', 'one|'],
  ['one\ntwo', 'up ctrl-k', 'one|two'],
  ['\none', 'up home', '|\none'],
  ['修复修复\nabcd', 'up', '修复|修复\nabcd'],
  ['one\ntwo', 'up up', '|one\ntwo'],
  ['cafe\u0301 noir', 'home alt-f', 'cafe\u0301| noir'],
  ['', 'backspace delete left right up down ctrl-w', '|'],
])('%j, then %s, gives %j', ([text, keys, expected]) => {
  expect(after(text, keys)).toBe(expected);
});

test('a field of one line joins pasted lines, and leaves up and down to its view', () => {
  const field = fieldWith('one\ntwo\n', false);
  expect(field.text).toBe('one two');
  expect(['up', 'enter', 'left'].map((name) => field.handle({ type: 'key', name }))).toEqual([false, false, true]);
});

test('it wraps at spaces and scrolls to the caret', () => {
  const field = fieldWith('one two three four');
  const rows = () => field.draw(10, 1).lines.map(([{ text }]) => text);
  expect(rows()).toEqual(['four']);
  press(field, ['up']);
  expect(rows()).toEqual(['three ']);
  expect(field.draw(10, 5).cursor).toEqual({ x: 4, y: 1 });
});

test('backspace takes one whole character at a time', () => {
  fc.assert(
    fc.property(clusters, (parts) => {
      const field = fieldWith(parts.join(''));
      while (parts.pop()) {
        press(field, ['backspace']);
        expect(field.text).toBe(parts.join(''));
      }
    }),
    SEEDED,
  );
});

test('moving about changes no text, and the picture and its caret stay within their room', () => {
  const motions = fc.array(fc.constantFrom('left', 'right', 'up', 'down', 'home', 'end', 'alt-b', 'alt-f'));
  const size = fc.tuple(fc.integer({ min: 4, max: 20 }), fc.integer({ min: 1, max: 4 }));
  fc.assert(
    fc.property(awkwardText, motions, size, (text, keys, [width, height]) => {
      const field = fieldWith(text);
      for (const key of keys) {
        press(field, [key]);
        const { lines, cursor } = field.draw(width, height);
        expect(lines.length).toBeLessThanOrEqual(height);
        expect(Math.max(cursor.x, ...lines.map(lineWidth))).toBeLessThan(width);
        expect(lines[cursor.y]).toBeDefined();
      }
      expect(field.text).toBe(text);
    }),
    SEEDED,
  );
});

test('after any edits, it is wrapped as the same text is afresh', () => {
  const keys = fc.constantFrom('left', 'up', 'down', 'alt-b', 'backspace', 'delete', 'ctrl-w', 'ctrl-k');
  const steps = fc.array(fc.oneof(keys, clusters), { minLength: 10, maxLength: 40 });
  fc.assert(
    fc.property(fc.array(clusters), steps, fc.integer({ min: 4, max: 12 }), (start, edits, width) => {
      const field = fieldWith(start.flat().join(''));
      for (const edit of edits) {
        if (typeof edit === 'string') press(field, [edit]);
        else field.insert(edit.join(''));
        expect(field.draw(width, 9999).lines).toEqual(fieldWith(field.text).draw(width, 9999).lines);
      }
    }),
    { ...SEEDED, numRuns: 100 },
  );
});
