import { readdir, readFile } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld, Puppet, type World } from '../../support/index.ts';
import { decisionOf, entryFor, hooksOf, inboxOf, noHookIsLeft, SILENT } from './support.ts';

const daemonOf = async (world: World): Promise<number> => (await world.json(['daemon', 'status'])).pid;
const bash = (puppet: Puppet, command: string, fields = {}) => puppet.requests('Bash', { command }, fields);
const refusal = (text: string, exitCode = 1) => ({ exitCode, stdout: '', stderr: expect.stringContaining(text) });

async function atWork() {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'One');
  await puppet.works();
  return { world, puppet };
}

test('requests are listed oldest first, and each answer reaches its own hook alone', async () => {
  const { world, puppet } = await atWork();
  const other = await Puppet.start(world, 'Two');
  await other.works();
  const command = `echo "$(touch pwned)" \\n %s\n${'x'.repeat(300)} \x1b[2J end`;
  const oldest = bash(other, command);
  const first = await entryFor(world, 'pwned');
  for (const side of ['left', 'right'])
    await puppet.hook('PreToolUse', { tool_name: 'mcp__db__drop', tool_use_id: side });
  const [left, right] = ['left', 'right'].map((side) => puppet.requests('mcp__db__drop', { side }));
  await expect.poll(() => inboxOf(world)).toHaveLength(3);

  const entries = await inboxOf(world);
  expect(entries.map(({ task }) => task)).toEqual([2, 1, 1]);
  expect(first).toMatchObject({ kind: 'permission', title: 'Two', content: [{ text: command }] });
  expect((await world.bough(['inbox'])).stdout.split('\n')[0]).toMatch(
    `${first.id}  2 Two  permission  now  Allow Bash`,
  );
  expect((await world.bough(['inbox', first.id])).stdout).toContain(`${'x'.repeat(300)} ␛[2J end`);

  const env = { BOUGH_TASK: other.id, BOUGH_RUN: (await other.launch()).run };
  expect(await world.bough(['answer', first.id, 'allow'], { env })).toEqual(refusal('An agent may not'));
  expect(await world.bough(['inbox'], { env })).toEqual(refusal('An agent may not'));
  expect(await world.bough(['answer', other.id, 'allow'])).toEqual(refusal('No request "2" is waiting'));
  expect(await world.bough(['answer', first.id, 'allow', '--always'])).toEqual(refusal('offers no rule'));
  expect(await world.bough(['answer', first.id, ' '])).toEqual(refusal('must not be empty', 2));

  // Of two tools that run side by side, one is approved in the pane.
  await puppet.hook('PostToolUse', { tool_name: 'mcp__db__drop', tool_use_id: 'left', tool_input: { side: 'left' } });
  expect(await left).toEqual(SILENT);
  const rest = (await inboxOf(world)).filter(({ task, elsewhere }) => task === 1 && !elsewhere);
  expect(rest).toMatchObject([{ content: [{}, { text: expect.stringContaining('right') }] }]);

  const racing = await Promise.all([1, 2].map(() => world.bough(['answer', rest[0]?.id ?? '', 'allow'])));
  expect(racing.map(({ exitCode }) => exitCode).sort()).toEqual([0, 1]);
  expect(await decisionOf(right)).toEqual({ behavior: 'allow' });

  // Larger than a pipe's buffer.
  const reason = `No: "%s" \\n $HOME\n${'é'.repeat(50_000)}`;
  await world.json(['answer', first.id, '-'], { input: reason });
  expect(await decisionOf(oldest)).toEqual({ behavior: 'deny', message: expect.stringContaining(reason) });
  expect((await other.show()).activity).toBe('working');
  expect(await inboxOf(world)).toEqual([]);
});

test('a hook ends with no decision when its request cannot be held, or is over', async () => {
  const { world, puppet } = await atWork();
  expect(await bash(puppet, 'nested', { session_id: 'other' })).toEqual(SILENT);
  expect(await bash(puppet, 'late field', { agent_id: 'a1' })).toEqual(SILENT);
  expect(await puppet.requests('AskUserQuestion', { questions: 'garbled' })).toEqual(SILENT);
  expect(await bash(puppet, 'x'.repeat(2_100_000))).toEqual(SILENT);
  await entryFor(world, 'xxx', false);
  const ask = `${world.home}/bough/state/hooks/ask`;
  const env = { BOUGH_TASK: puppet.id, BOUGH_RUN: (await puppet.launch()).run };
  expect(await world.run(ask, [], { input: '{ not JSON', env })).toEqual(SILENT);
  expect(await world.run(ask, [], { input: '{}', env: { ...env, BOUGH_RUN: 'earlier' } })).toEqual(SILENT);
  expect(await world.run(ask, [], { input: '{}' })).toEqual(SILENT);

  for (const event of ['PostToolBatch', 'Interrupt', 'Stop']) {
    await puppet.works();
    const hook = bash(puppet, `until ${event}`);
    await entryFor(world, event);
    await puppet.hook(event);
    expect(await hook).toEqual(SILENT);
  }

  const timedOut = bash(puppet, 'times out');
  const { id } = await entryFor(world, 'times out');
  process.kill(Number((await hooksOf(world))[0]), 'SIGTERM');
  expect(await timedOut).toEqual(SILENT);
  expect(await world.bough(['answer', id, 'allow'])).toEqual(refusal('no longer takes an answer'));
  await entryFor(world, 'times out', false);

  const orphan = bash(puppet, 'agent dies');
  await entryFor(world, 'agent dies');
  process.kill(await puppet.pid(), 'SIGKILL');
  expect(await orphan).toEqual(SILENT);
  expect((await readdir(`${world.home}/bough/state/run`)).filter((name) => name.startsWith('request'))).toEqual([]);
});

test('a hook waits without working, brings back a killed daemon, and ends with a stopped one', async () => {
  const { world, puppet } = await atWork();
  // A sidebar would bring the daemon back too.
  await world.json(['sidebar'], { env: { TMUX_PANE: puppet.pane } });
  const hook = bash(puppet, 'make');
  const { id } = await entryFor(world, 'make');
  await expect.poll(() => hooksOf(world)).toHaveLength(1);
  const [pid = ''] = await hooksOf(world);
  if (process.platform === 'linux') {
    const wakeUps = async () => (await readFile(`/proc/${pid}/status`, 'utf8')).match(/ctxt_switches:.*/g);
    await inboxOf(world);
    const before = await wakeUps();
    for (let round = 0; round < 3; round++) await inboxOf(world);
    expect(await wakeUps()).toEqual(before);
  }
  expect((await world.run('pgrep', ['-P', pid])).stdout).toBe('');

  const killed = await daemonOf(world);
  process.kill(killed, 'SIGKILL');
  const pidFile = `${world.home}/bough/state/run/daemon.pid`;
  await expect.poll(() => readFile(pidFile, 'utf8'), { timeout: 30_000 }).not.toBe(`${killed}\n`);
  expect((await entryFor(world, 'make')).id).toBe(id);

  // A subagent is not held up even by a daemon that hangs.
  const hung = await daemonOf(world);
  process.kill(hung, 'SIGSTOP');
  onTestFinished(async () => void (await world.run('kill', ['-CONT', String(hung)])));
  const subagent = await puppet.payload('PermissionRequest', { agent_id: 'a1', tool_name: 'Bash', tool_input: {} });
  const env = { BOUGH_TASK: puppet.id, BOUGH_RUN: (await puppet.launch()).run };
  expect(await world.run(`${world.home}/bough/state/hooks/ask`, [], { input: subagent, env })).toEqual(SILENT);
  process.kill(hung, 'SIGCONT');

  await world.bough(['daemon', 'stop']);
  expect(await hook).toEqual(SILENT);
  expect(await bash(puppet, 'while down')).toEqual(SILENT);
  await noHookIsLeft(world);
  const down = await entryFor(world, 'while down', false);
  expect(await world.bough(['answer', down.id, 'allow'])).toEqual(refusal('bough open 1'));

  const stranded = bash(puppet, 'no way back');
  await entryFor(world, 'no way back');
  const last = await daemonOf(world);
  await world.write(`${world.home}/bough/state/bin/bough`, '#!/bin/sh\nexit 1\n');
  process.kill(last, 'SIGKILL');
  expect(await stranded).toEqual(SILENT);
  expect(await bash(puppet, 'still down')).toEqual(SILENT);
});
