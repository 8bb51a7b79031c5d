import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld, Puppet, TaskAgent, type World } from '../support/index.ts';
import { linesOf } from '../support/notices.ts';

const SENT = { exitCode: 0, stdout: 'Sent.' };
const refusal = (reason: string) => ({ exitCode: 1, stdout: '', stderr: expect.stringContaining(reason) });

async function idleClaude() {
  const world = await createWorld({ claude: true });
  const claude = await TaskAgent.create(world, 'Chat');
  await claude.reaches({ activity: 'idle' });
  const heard = () => world.api.prompts().map((prompt) => prompt.replaceAll('\u2800', '').trim());
  return { world, claude, heard };
}

/** Starts a `send --wait`, and returns once it has said what it is waiting for. */
async function sendPatiently(world: World, agent: TaskAgent, word: string, reason: string) {
  const waiting = world.run('sh', ['-c', `bough send ${agent.id} ${word} --wait 40 2>~/progress`]);
  await expect.poll(linesOf(`${world.home}/progress`)).toEqual([expect.stringContaining(reason)]);
  return { waiting };
}

test('any text arrives once, as a message and never as a command, also in copy mode', async () => {
  const { world, claude, heard } = await idleClaude();
  const messages = ['One\n"two" $(three) 🚀', '!touch ran', '/clear', 'exit', '-x ends in \\', 'Same', 'Same', '@READ'];
  for (const [index, message] of messages.entries()) {
    if (index === 0) await world.tmux('copy-mode', '-t', claude.pane);
    expect(await claude.send(message)).toMatchObject(SENT);
    await expect.poll(heard).toEqual(messages.slice(0, index + 1));
    await claude.reaches({ activity: 'idle', sessionId: claude.task.sessionId });
  }
  expect(existsSync(`${claude.worktree}/ran`)).toBe(false);

  const long = Array.from({ length: 400 }, (_, line) => `Line ${line} of a long message, with "quotes";`).join('\n');
  expect(await claude.send(long)).toMatchObject(SENT);
  await expect.poll(heard).toEqual([...messages, expect.stringContaining(long)]);
});

test('messages sent together while the agent works each arrive once', async () => {
  const { world, claude, heard } = await idleClaude();
  await claude.send('Go [[hold work]]');
  await world.api.holding('work');
  const messages = ['Alpha', 'Beta', 'Gamma'];
  expect(await Promise.all(messages.map((message) => claude.send(message)))).toMatchObject([SENT, SENT, SENT]);
  expect((await claude.show()).activity).toBe('working');

  world.api.release('work');
  await claude.reaches({ activity: 'idle', detail: 'Done.' });
  expect(heard().slice(1).join('\n').split(/\s+/).sort()).toEqual(messages);
});

test('a dialog is never answered: the message is refused, or waits for the answer', async () => {
  const { world, claude, heard } = await idleClaude();
  const prompt = 'Go [[bash touch made]] [[pause next]] [[ask]]';
  await claude.send(prompt);
  await claude.reaches({ waitingFor: 'permission' });
  expect(await claude.send('1')).toMatchObject(refusal('waiting for an answer (Allow Bash: touch made?)'));
  expect(existsSync(`${claude.worktree}/made`)).toBe(false);
  await claude.choose('1. Yes');

  world.api.release('next');
  await claude.reaches({ waitingFor: 'question' });
  const { waiting } = await sendPatiently(world, claude, 'Later', 'Which size?');
  expect(await claude.send('Large')).toMatchObject(refusal('waiting for an answer (Which size?)'));
  await claude.choose('1. Small');
  expect(await waiting).toMatchObject(SENT);
  await claude.sees('Which size? → Small');
  await expect.poll(heard).toEqual([prompt, 'Later']);

  await claude.reaches({ activity: 'idle' });
  await claude.keys('/model');
  await claude.sees('/model');
  await claude.keys('Enter');
  await claude.reaches({ waitingFor: 'dialog' });
  expect(await claude.send('2')).toMatchObject(refusal('A dialog is open'));
});

test('a half-typed draft is left as it is', async () => {
  const { world, claude, heard } = await idleClaude();
  await claude.keys('half a thought');
  await claude.sees('half a thought');
  expect(await claude.send('Hasty')).toMatchObject(refusal('unsent draft'));
  const { waiting } = await sendPatiently(world, claude, 'Patient', 'unsent draft');
  expect(await claude.send('Behind')).toMatchObject(refusal('an earlier message is still waiting'));
  await claude.keys('Enter');
  expect(await waiting).toMatchObject(SENT);
  await expect.poll(heard).toEqual(['half a thought', 'Patient']);
});

test('a message waits for a slow start, and follows the first prompt', async () => {
  const world = await createWorld({ claude: true });
  const wrapper = await world.write(
    `${world.home}/slow/claude`,
    '#!/bin/sh\nread -r _ <~/gate; exec claude "$@"',
    0o755,
  );
  await world.run('mkfifo', [`${world.home}/gate`]);
  const claude = await TaskAgent.create(world, '--prompt', 'First', '--agent', wrapper);
  const { waiting } = await sendPatiently(world, claude, 'Second', 'still starting');

  await world.write(`${world.home}/gate`, '\n');
  expect(await waiting).toMatchObject(SENT);
  await expect.poll(() => world.api.prompts().map((prompt) => prompt.trim())).toEqual(['First', 'Second']);
});

test('nothing is typed into the shell that an agent leaves, or into a screen with no prompt box', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Chat');
  expect(await puppet.send(' \n')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('empty') });
  expect(await puppet.send('touch ran')).toMatchObject(refusal('prompt box is not showing'));
  await puppet.keys('C-d');
  await puppet.reaches({ activity: 'stopped' });
  expect(await puppet.send('touch ran')).toMatchObject(refusal('bough wake'));
  expect(await world.paneText(puppet.pane)).not.toContain('touch ran');
});

test('until a message is confirmed, tools are held back; if it never is, that is reported', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Chat');
  await puppet.showPromptBox();
  const sending = puppet.send('Hello');
  await puppet.sees('Hello');
  await puppet.hook('UserPromptSubmit', { prompt: 'Something else' });
  const heldAt = Date.now();
  await puppet.report(await puppet.payload('PreToolUse', { tool_name: 'AskUserQuestion' }), 'tool');
  expect(Date.now() - heldAt).toBeGreaterThanOrEqual(2000);
  await puppet.hook('SessionEnd', { reason: 'other' });
  const endedAt = Date.now();
  expect(await sending).toMatchObject(refusal('did not confirm'));
  expect(Date.now() - endedAt, 'an agent that has ended is not waited for').toBeLessThan(10_000);
});

test('any other command gets the text as typed, with no claim that it arrived', async () => {
  const world = await createWorld();
  const agent = await TaskAgent.create(world, 'Plain', '--agent', 'cat >typed');
  expect(await world.json(['send', agent.id, '/one\ntwo'])).toEqual({ id: 1, confirmed: false });
  await expect.poll(linesOf(`${agent.worktree}/typed`)).toEqual(['/one', 'two']);
});
