import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld, isAlive, Puppet, type World } from '../support/index.ts';
import { linesOf } from '../support/notices.ts';

const SILENT = { exitCode: 0, stdout: '', stderr: '' };
/** Far above a hook's few milliseconds, and far below any wait for the daemon. */
const QUICK_MS = 1500;

const stateOf = (world: World) => `${world.home}/bough/state`;
const spoolOf = (world: World) => readdir(`${stateOf(world)}/spool`);
const daemonOf = async (world: World) => Number(await readFile(`${stateOf(world)}/run/daemon.pid`, 'utf8'));

async function firesQuietly(puppet: Puppet, name: string, fields = {}) {
  const payload = await puppet.payload(name, fields);
  const start = performance.now();
  expect(await puppet.report(payload, name === 'PreToolUse' ? 'tool' : 'hook')).toEqual(SILENT);
  expect(performance.now() - start).toBeLessThan(QUICK_MS);
}

async function withPuppet() {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'One');
  await puppet.reaches({ activity: 'idle' });
  return { world, puppet };
}

test('with the daemon stopped, hooks pile up quietly and are applied in order at its start', async () => {
  const { world, puppet } = await withPuppet();
  await world.bough(['daemon', 'stop']);
  for (let turn = 1; turn <= 12; turn++) {
    await firesQuietly(puppet, 'UserPromptSubmit', { prompt_id: `p${turn}` });
    await firesQuietly(puppet, 'Stop', { last_assistant_message: `Reply ${turn}` });
  }
  expect(await spoolOf(world)).toHaveLength(24);
  expect(await puppet.show()).toMatchObject({ activity: 'idle', detail: 'Reply 12', stage: 'review', unseen: true });
  expect(await spoolOf(world)).toEqual([]);
});

test('a hung daemon holds up no hook, and catches up afterwards', async () => {
  const { world, puppet } = await withPuppet();
  const daemon = await daemonOf(world);
  process.kill(daemon, 'SIGSTOP');
  onTestFinished(() => void process.kill(daemon, 'SIGCONT'));
  await firesQuietly(puppet, 'UserPromptSubmit');
  await firesQuietly(puppet, 'PreToolUse', { tool_name: 'Write', tool_input: { content: 'x'.repeat(1_000_000) } });
  await firesQuietly(puppet, 'PermissionRequest', { tool_name: 'Write' });
  process.kill(daemon, 'SIGCONT');
  await puppet.reaches({ activity: 'waiting', detail: 'Allow Write?' });
});

test('a hook brings back a daemon that crashed, without waiting for it', async () => {
  const { world, puppet } = await withPuppet();
  // A sidebar would bring it back too.
  await world.json(['sidebar'], { env: { TMUX_PANE: puppet.pane } });
  const daemon = await daemonOf(world);
  process.kill(daemon, 'SIGKILL');
  await expect.poll(() => isAlive(daemon)).toBe(false);
  await firesQuietly(puppet, 'UserPromptSubmit');
  await expect.poll(() => spoolOf(world)).toEqual([]);
  await expect.poll(() => daemonOf(world)).not.toBe(daemon);
  expect((await puppet.show()).activity).toBe('working');
});

test('a hook that cannot write its event, or is run outside bough, still takes its input and exits 0', async () => {
  const { world, puppet } = await withPuppet();
  await world.bough(['daemon', 'stop']);
  const feed = `{ head -c 1000000 /dev/zero || echo "broken pipe" >&2; } | ${stateOf(world)}/hooks/report hook`;
  expect(await world.run('sh', ['-c', feed])).toEqual(SILENT);
  expect(await spoolOf(world)).toEqual([]);
  await rm(`${stateOf(world)}/spool`, { recursive: true });
  expect(await world.run('sh', ['-c', feed], { env: { BOUGH_TASK: puppet.id, BOUGH_RUN: 'run' } })).toEqual(SILENT);
});

test('a malformed or huge event is logged and skipped, and the next one counts', async () => {
  const { world, puppet } = await withPuppet();
  const huge = await puppet.payload('UserPromptSubmit', { prompt: 'x'.repeat(17 * 1024 * 1024) });
  for (const input of ['', 'secret-token {', '[]', '{"hook_event_name":"Stop"}', huge]) {
    expect(await puppet.report(input)).toEqual(SILENT);
  }
  await writeFile(`${stateOf(world)}/spool/stray`, Buffer.from([0, 255, 254]));
  await puppet.hook('SomeFutureEvent');
  await expect.poll(() => spoolOf(world)).toEqual([]);
  expect((await puppet.show()).activity).toBe('idle');

  const log = await linesOf(`${stateOf(world)}/bough.log`)();
  expect(log.filter((line) => line.includes('Skipped a hook event'))).toHaveLength(6);
  expect(log.join('\n')).toMatch(/not valid JSON[\s\S]*session_id[\s\S]*over the limit/);
  expect(log.join('\n')).not.toContain('secret');
  await puppet.hook('PermissionRequest', { tool_name: 'Bash', tool_input: 'not an object', cwd: 7 });
  await puppet.reaches({ activity: 'waiting', detail: 'Allow Bash?' });
});

test('the hooks of a nested agent, and those from before a restart, change nothing', async () => {
  const { world, puppet } = await withPuppet();
  await puppet.works();
  await puppet.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'claude -p hi' } });
  const before = await puppet.reaches({ detail: 'Bash claude -p hi' });
  for (const name of ['SessionStart', 'UserPromptSubmit', 'PermissionRequest', 'Stop', 'SessionEnd']) {
    await puppet.hook(name, { session_id: 'nested', source: 'resume' });
  }
  const input = await puppet.payload('SessionEnd');
  await world.run(`${stateOf(world)}/hooks/report`, ['hook'], {
    input,
    env: { BOUGH_TASK: '1', BOUGH_RUN: 'earlier' },
  });
  await expect.poll(() => spoolOf(world)).toEqual([]);
  const { activity, since, detail, sessionId } = before;
  expect(await puppet.show()).toMatchObject({ activity, since, detail, sessionId });
});
