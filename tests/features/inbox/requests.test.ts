import { readFileSync, writeFileSync } from 'node:fs';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Question } from '../../../src/core/requests.ts';
import { readRequest } from '../../../src/drivers/agents/claude/request.ts';
import { answerFrom, checkAnswer } from '../../../src/features/inbox/answers.ts';
import { type Entry, pendingMessage } from '../../../src/features/inbox/entries.ts';
import { contentLines } from '../../../src/ui/views/inbox/content.ts';
import { Cursor, SETTLE_MS } from '../../../src/ui/views/inbox/cursor.ts';
import { scratchFile } from '../../support/scratch.ts';

const message = { id: 'm1', task: 1, since: 0, summary: '', text: '', allow() {}, deny() {} };
const entry = (fields: Partial<Entry> = {}) => ({ ...pendingMessage(message).entry, title: '', pid: null, ...fields });
const question = (labels: string[], multiSelect = false): Question => ({
  ...{ question: 'Which?', header: '', multiSelect },
  options: labels.map((label) => ({ label, description: '' })),
});
const read = (tool_name: string, tool_input: object, more = {}) => readRequest({ tool_name, tool_input, ...more });
const shown = (request: ReturnType<typeof read>) =>
  [...contentLines(request?.content ?? [], 60)].map((line) => line.map(({ text }) => text).join(''));

test.each([
  [['ALLOW'], { type: 'allow', always: false }],
  [['deny', 'not', 'now'], { type: 'deny', reason: 'not now' }],
  [['yes'], { type: 'deny', reason: 'yes' }],
  [['allow it later'], { type: 'deny', reason: 'allow it later' }],
])('only the word allow allows: %j', (words, answer) => {
  expect(answerFrom(entry(), words, false)).toEqual(answer);
});

test.each([
  [[question(['Red', 'Blue'])], ['2'], ['Blue']],
  [[question(['Red', 'Blue'])], ['sky', 'blue'], ['sky blue']],
  [[question(['Red', 'Blue'])], ['3'], ['3']],
  [[question(['1', '5', '10'])], ['2'], ['2']],
  [[question(['Allow', 'Deny'])], ['deny'], ['Deny']],
  [[question(['Egg', 'Ham', 'Leek'], true)], ['1, leek,1'], ['Egg, Leek']],
  [[question(['Egg', 'Ham'], true)], ['1, but fried'], ['1, but fried']],
  [
    [question(['Red']), question(['Big', 'Small'])],
    ['red', '2'],
    ['Red', 'Small'],
  ],
])('a question takes options by label or number, or words (%#)', (questions, words, replies) => {
  expect(answerFrom(entry({ questions }), words, false)).toEqual({ type: 'reply', replies });
});

test('an answer that does not fit its request is refused', () => {
  const two = entry({ questions: [question(['A']), question(['B'])] });
  expect(() => checkAnswer(two, answerFrom(two, ['A'], false))).toThrow('asks 2 questions');
  expect(() => checkAnswer(two, answerFrom(two, ['allow'], false))).toThrow('asks 2 questions');
  expect(() => answerFrom(entry(), ['allow', 'only', 'if'], false)).toThrow('Nothing can follow');
  expect(() => answerFrom(entry(), ['deny'], true)).toThrow('only with allow');
});

test("not asking again is offered only for Claude's own allow rules, and lasts for the session", () => {
  const rules = [{ toolName: 'Bash', ruleContent: 'npm test *' }];
  const rule = { type: 'addRules', behavior: 'allow', rules, destination: 'localSettings' };
  const offered = (...permission_suggestions: object[]) => read('Bash', { command: 'x' }, { permission_suggestions });
  expect(offered(rule)?.always).toBe('Bash(npm test *)');
  const decision = (always: boolean) =>
    JSON.parse(offered(rule)?.decision({ type: 'allow', always }) ?? '').hookSpecificOutput.decision;
  expect(decision(true).updatedPermissions).toEqual([{ ...rule, destination: 'session' }]);
  expect(decision(false)).toEqual({ behavior: 'allow' });
  for (const other of [
    { type: 'setMode', mode: 'acceptEdits' },
    { type: 'addDirectories' },
    { ...rule, behavior: 'deny' },
  ])
    expect(offered(rule, other)?.always).toBeNull();
});

test('the diff that is shown is what the edit or the write would do', () => {
  const file_path = scratchFile('a.txt');
  const text = fc
    .array(fc.constantFrom('a', 'b', '$&', '@@ -1', ''), { maxLength: 500, size: 'max' })
    .map((lines) => lines.map((line) => `${line}\n`).join(''));
  const result = (request: ReturnType<typeof read>) => {
    const [passage] = request?.content ?? [];
    return passage?.type === 'diff' && applyPatch(readFileSync(file_path, 'utf8'), passage.patch);
  };
  const property = fc.property(text, text, fc.boolean(), (start, content, replace_all) => {
    const before = `a\n${start}`;
    writeFileSync(file_path, before);
    expect(result(read('Write', { file_path, content: `b\n${content}` }))).toBe(`b\n${content}`);
    const edit = read('Edit', { file_path, old_string: 'a', new_string: '$&!', replace_all });
    expect(result(edit)).toBe(replace_all ? before.split('a').join('$&!') : `$&!${before.slice(1)}`);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
  expect(shown(read('Edit', { file_path, old_string: 'absent', new_string: 'new' })).join('\n')).toMatch(
    /Only the text[\s\S]*- absent\n.*\+ new/,
  );
});

test('nothing in a request is hidden or cut', () => {
  const long = `${'x'.repeat(9000)}END`;
  expect(
    shown(read('Write', { file_path: '/none/a.js', content: long }))
      .join('')
      .replace(/\s/g, ''),
  ).toContain(long);
  expect(shown(read('Bash', { command: 'ls\r\u202e \x1b[8mrm' }))).toEqual(['│ ls␍<U+202E> ␛[8mrm']);
});

test('a request that comes under the cursor as the list shifts takes no answer until it could be seen', () => {
  let now = 0;
  const cursor = new Cursor(() => now);
  const list = (...ids: string[]) => cursor.update(ids.map((id) => entry({ id, since: id.charCodeAt(0) })));
  list('b', 'c', 'd', 'e');
  list('a', 'b', 'd', 'e');
  expect([cursor.current?.key, cursor.admit()]).toEqual(['b', true]);
  // The person meant to move to c.
  cursor.move(1);
  expect([cursor.current?.key, cursor.admit()]).toEqual(['d', false]);
  now += SETTLE_MS;
  expect(cursor.admit()).toBe(true);

  cursor.answered('d');
  for (let repeat = 0; repeat < 100; repeat++, now += 30) expect(cursor.admit()).toBe(false);
  list('a', 'b');
  now += 10 * SETTLE_MS;
  expect(cursor.current).toMatchObject({ key: 'e', isGone: true });
  cursor.move(1);
  expect([cursor.current?.key, cursor.selection.items.length]).toEqual(['b', 2]);
});
