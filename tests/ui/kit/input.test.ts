import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KEY_NAME } from '../../../src/core/view-keys.ts';
import { InputDecoder } from '../../../src/ui/kit/input.ts';
import { awkwardText, SEEDED } from '../../support/awkward-text.ts';

function decode(...chunks: string[]) {
  const decoder = new InputDecoder();
  return [...chunks.flatMap((chunk) => decoder.push(chunk)), ...decoder.flush()];
}

const KEYS = {
  ...{ '\r': 'enter', '\n': 'ctrl-j', '\t': 'tab', '\x7f': 'backspace', '\x01': 'ctrl-a', '\0': 'ctrl-space' },
  ...{ '\x1bb': 'alt-b', '\x1b\r': 'alt-enter', '\x1b\x7f': 'alt-backspace', '\x1b[Z': 'shift-tab' },
  ...{ '\x1b[A': 'up', '\x1bOB': 'down', '\x1b[1;2A': 'shift-up', '\x1b[1;5D': 'ctrl-left', '\x1bOP': 'f1' },
  ...{ '\x1b[3~': 'delete', '\x1b[6~': 'pagedown', '\x1b[24~': 'f12', '\x1b[11~': 'f1' },
  ...{ '\x1b[13;2u': 'shift-enter', '\x1b[27;2;13~': 'shift-enter', '\x1b[99;5u': 'ctrl-c', '\x1b[27u': 'escape' },
};

test.for(Object.entries(KEYS))('%j is %s, a name that the config accepts', ([input, name]) => {
  expect(decode(input)).toEqual([{ type: 'key', name }]);
  expect(name).toMatch(KEY_NAME);
});

test('characters are typed whole', () => {
  expect(decode('a 修🚀\x1b[97;2u')).toMatchObject(['a', ' ', '修', '🚀', 'A'].map((text) => ({ text })));
});

test('Escape is a key only once nothing has followed it', () => {
  const decoder = new InputDecoder();
  expect(decoder.push('\x1b')).toEqual([]);
  expect(decoder.isUndecided).toBe(true);
  expect(decoder.flush()).toEqual([{ type: 'key', name: 'escape' }]);
  expect(decode('\x1b\x1b')).toMatchObject([{ name: 'escape' }, { name: 'escape' }]);
});

test('a press of the left button is a click, the wheel scrolls, and other reports are dropped', () => {
  expect(decode('\x1b[<0;5;3M\x1b[<0;5;3m\x1b[<2;1;1M\x1b[I\x1b[?1;2c\x1b[<65;300;1M')).toEqual([
    { type: 'click', x: 4, y: 2 },
    { type: 'wheel', x: 299, y: 0, step: 1 },
  ]);
});

test('a paste is one event and fires no key, even when it pauses', () => {
  const decoder = new InputDecoder();
  expect([...decoder.push('\x1b[200~one\rq\x1b[A\r\n'), ...decoder.flush()]).toEqual([]);
  expect(decoder.push('two\x1b[201~\r')).toEqual([
    { type: 'paste', text: 'one\nq\x1b[A\ntwo' },
    { type: 'key', name: 'enter' },
  ]);
});

test('where the input is cut into chunks makes no difference', () => {
  const paste = awkwardText.map((text) => `\x1b[200~${text}\x1b[201~`);
  const input = fc.array(fc.oneof(fc.constantFrom(...Object.keys(KEYS)), paste, awkwardText));
  fc.assert(
    fc.property(input, (parts) => {
      expect(decode(...parts.join(''))).toEqual(decode(parts.join('')));
    }),
    SEEDED,
  );
});

test('no key types a control character', () => {
  fc.assert(
    fc.property(awkwardText, (input) => {
      for (const event of decode(input)) expect((event.type === 'key' && event.text) || '').not.toMatch(/\p{Cc}/u);
    }),
    SEEDED,
  );
});
