import { readFile } from 'node:fs/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asPlainMessage, isSameMessage } from '../../../../src/drivers/agents/claude/message.ts';
import { readInputBox } from '../../../../src/drivers/agents/claude/screen.ts';
import { createWorld, until, type World } from '../../../support/index.ts';

const AWKWARD = [
  '!touch ran',
  '/clear',
  ' \n/clear',
  '\u200b/clear',
  '/etc/hosts is wrong',
  '# heading',
  '& later',
  '?',
  'exit',
  ' quit\n',
  ':q',
  ':wq!',
  'in C:\\',
  'read @READ',
  'thanks :smi',
  'index a[I',
  'see logo.png',
  '"/tmp/a b.JPG"',
  'one\r\ntwo\tthree',
  'one\x1b[201~\rtwo\x03\x04 \x1b[31mred\x1b',
  'soft\u00adhyphen \u202eflipped',
  '❤️ 1️⃣ 👩🏽‍💻 e\u0301 日本語 می\u200cخواهم',
  'ا\u200cب د\u200cر ر\u200dو क\u200cख क\u200dख',
  '<pasted_content id="1">quoted</pasted_content>',
  Array.from({ length: 400 }, (_, line) => `/line ${line} <pasted_content>`).join('\n'),
];

async function inputBox(world: World): Promise<string> {
  const captured = await world.tmux(
    'display-message',
    '-p',
    '#{cursor_x} #{cursor_y}',
    ';',
    'capture-pane',
    '-p',
    '-e',
  );
  const [cursor = '', ...lines] = captured.split('\n');
  const [x = 0, y = 0] = cursor.split(' ').map(Number);
  return readInputBox({ lines, cursor: { x, y } });
}

test('Claude Code takes each awkward text as one ordinary message', async () => {
  const world = await createWorld({ claude: true });
  const log = await world.write('../hooks.log', '');
  const record = [{ hooks: [{ type: 'command', command: `{ cat; echo; } >> ${log}` }] }];
  const hooks = { SessionStart: record, UserPromptSubmit: record, Stop: record };
  const events = async (name: string): Promise<{ prompt: string }[]> => {
    const lines = (await readFile(log, 'utf8')).split('\n').slice(0, -1);
    return lines.filter((line) => line.includes(`"hook_event_name":"${name}"`)).map((line) => JSON.parse(line));
  };
  await world.tmux('new-window', '-c', world.repo, 'claude', '--settings', JSON.stringify({ hooks }));
  await until(async () => (await events('SessionStart')).length, 'Claude Code to start');

  for (const [turn, text] of AWKWARD.entries()) {
    await expect.poll(() => inputBox(world)).toBe('empty');
    await world.tmux('load-buffer', await world.write('../message', asPlainMessage(text)));
    await world.tmux('paste-buffer', '-p', '-d', ';', 'send-keys', 'Enter');
    await until(async () => (await events('Stop'))[turn], `an answer to ${JSON.stringify(text)}`);

    const submitted = (await events('UserPromptSubmit')).slice(turn);
    expect(
      submitted.map(({ prompt }) => isSameMessage(text, prompt)),
      JSON.stringify(submitted),
    ).toEqual([true]);
  }
  expect(world.api.prompts()).toHaveLength(AWKWARD.length);
});

test.each(['Fix the test', '  indented\n\tcode', 'a/b! exit', '❤️ 1️⃣ 👩🏽‍💻 می\u200cخواهم'])(
  'ordinary text only gains a space: %j',
  (text) => expect(asPlainMessage(text)).toBe(`${text} `),
);

test('coloured output loses its escapes and keeps its words', () => {
  expect(asPlainMessage('\x1b[1;31mFAIL\x1b[0m cart\r\ntotal\x07')).toBe('FAIL cart\ntotal ');
});

test('no text can press a key, start a command or come out empty', () => {
  const piece = fc.constantFrom('\x1b', '[201~', '\x9b', '\r', '\n', ' ', '\u200b', '/', '!', 'exit', 'a.png');
  const unit = fc.oneof(piece, fc.string({ unit: 'binary', maxLength: 1 }));
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const pasted = asPlainMessage(text);
      expect(pasted).not.toMatch(/(?![\n\t])\p{Cc}/u);
      expect(pasted.trim()).not.toMatch(/^[/!]|^(exit)?$|\.png$/);
      expect(isSameMessage(text, pasted)).toBe(true);
    }),
  );
});

test.each(['run the test', 'my draft run the tests', 'Run the tests', ''])('%j is not "run the tests"', (submitted) => {
  expect(isSameMessage('run the tests', submitted)).toBe(false);
});
