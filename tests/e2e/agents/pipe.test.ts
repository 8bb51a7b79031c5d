import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld, Puppet, until, type World } from '../../support/index.ts';
import { agentEnv, McpClient } from '../../support/mcp.ts';

const pipes = (world: World) => join(world.home, 'bough/state/run/mcp');
const daemonPid = async (world: World): Promise<number> => (await world.json(['daemon', 'status'])).pid;
/** The requests that are still owed an answer. */
const owed = (world: World) =>
  readdirSync(pipes(world)).flatMap((pipe) => readdirSync(join(pipes(world), pipe)).filter((file) => /^\d/.test(file)));

test('as the first command on a machine it answers piped lines, bad ones too, and leaves nothing behind', async () => {
  const world = await createWorld({ tmux: false });
  const request = (id: number, method: string, params = {}) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
  const lines = [request(1, 'server/discover'), '{"half', '', request(2, 'tools/call', { name: 'list_tasks' })];
  const { stdout, exitCode } = await world.bough(['mcp'], { input: [...lines, request(3, 'tools/list')].join('\n') });
  const replies = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const replyTo = (id: number | null) => replies.find((reply) => reply.id === id);
  expect([exitCode, replies.length, replyTo(1).error.code, replyTo(null).error.code]).toEqual([0, 4, -32601, -32700]);
  expect(replyTo(2).result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('orchestrator on') }],
  });
  const names = replyTo(3).result.tools.map(({ name }: { name: string }) => name);
  expect(names).toEqual(
    expect.arrayContaining(['create_task', 'dispatch_next', 'wrap_up', 'service_start', 'conflicts']),
  );
  expect(readdirSync(pipes(world))).toEqual([]);
});

test('one connection outlives a killed, a stopped and a broken daemon, and repeats only what is safe', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Boss');
  const mcp = await McpClient.connect(world, await agentEnv(puppet));
  const prompt = `${'é\\n "$(x)" %s 😀\n'.repeat(2000)}`;
  await mcp.call('create_task', { title: 'Later', prompt, backlog: true });
  expect((await mcp.call('get_task', { task: 2 })).prompt).toBe(prompt);

  const [entered, gate] = [join(world.home, 'entered'), join(world.home, 'gate')];
  const hook = `#!/bin/sh\necho >>${entered}\nwhile [ -e ${gate} ]; do sleep 0.05; done\n`;
  await Promise.all([world.write(gate, ''), world.write('.git/hooks/post-checkout', hook, 0o755)]);
  const waiting = mcp.call('wait_for_task', { task: 2, until: 'done' });
  const creating = mcp.call('create_task', { title: 'Once' }).catch(String);
  await until(() => existsSync(entered), 'the task to be half made');
  process.kill(await daemonPid(world), 'SIGKILL');
  await world.run('rm', [gate]);
  expect(await creating).toContain('may or may not have taken effect');
  await mcp.call('update_task', { task: 2, stage: 'done' });
  expect(await waiting).toMatchObject({ id: 2, stage: 'done' });
  expect(await mcp.call('list_tasks')).toMatchObject([{ title: 'Boss' }, { title: 'Later' }, { title: 'Once' }]);

  await world.json(['daemon', 'stop']);
  expect(await world.json(['daemon', 'status'])).toMatchObject({ running: false });
  // With a directory where its database should be, no daemon can start.
  const database = join(world.home, 'bough/state/bough.db');
  await world.run('sh', ['-c', 'mv "$0" "$0.kept" && mkdir "$0"', database]);
  const giveUp = new AbortController();
  const abandoned = mcp.call('create_task', { title: 'Abandoned', backlog: true }, giveUp.signal).catch(String);
  const queued = mcp.call('create_task', { title: 'Queued', backlog: true });
  const hasFailed = async () => (await world.run('grep', ['could not start', join(database, '../bough.log')])).stdout;
  await until(hasFailed, 'a start to fail');
  giveUp.abort();
  await abandoned;
  await until(() => owed(world).length === 3, 'the cancellation to be queued');
  await world.run('sh', ['-c', 'rmdir "$0" && mv "$0.kept" "$0"', database]);
  expect(await queued).toMatchObject({ id: 4, title: 'Queued' });
  await until(() => !owed(world).length, 'nothing to be owed');
  await mcp.sdk.close();
  await until(() => !readdirSync(pipes(world)).length, 'the pipe to clear up');
});
