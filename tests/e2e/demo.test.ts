import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld, isAlive } from '../support/index.ts';
import { withDescendants } from '../support/processes.ts';

const OFFER = 'Try the demo';

/** A user in tmux, with a temporary directory of their own. */
async function sitDown(options = {}) {
  const world = await createWorld(options);
  const temporary = join(world.scratch, 'tmp');
  await mkdir(temporary);
  const client = await world.attach();
  await client.type(`export TMPDIR=${temporary}\r`);

  /** Reaches into the running demo. */
  async function findDemo() {
    await client.sees('Welcome to the bough demo');
    const home = join(temporary, readdirSync(temporary)[0]);
    const env = { BOUGH_HOME: join(home, 'bough'), TMUX_TMPDIR: home, TMUX: undefined, TMUX_PANE: undefined };
    const bough = (...args) => world.json(args, { env });
    const server = await world.run('tmux', ['display-message', '-p', '#{pid}'], { env });
    const processes = async () => [
      ...(await withDescendants(Number(server.stdout))),
      (await bough('daemon', 'status')).pid,
    ];
    const expectGone = async (pids) => {
      expect(pids.length).toBeGreaterThan(10);
      await expect.poll(() => readdirSync(temporary)).toEqual([]);
      expect(await Promise.all(pids.map(isAlive))).not.toContain(true);
      expect(existsSync(world.env.BOUGH_HOME)).toBe(false);
    };
    return { bough, processes, expectGone };
  }
  return { world, client, findDemo };
}

test('inside tmux, the demo plays its tasks, takes answers and messages, and leaves nothing behind', async () => {
  const { world, client, findDemo } = await sitDown();
  const bindings = await world.tmux('list-keys');
  await client.type('bough demo\r');
  const { bough, processes, expectGone } = await findDemo();
  const fileOf = async (task, name) => readFileSync(join((await bough('show', task)).worktree, name), 'utf8');
  await client.sees('Press Ctrl-a, then');
  for (const row of ['API error (scripted)', 'Which dark background?', '↳3', 'Allow Bash: npm test?'])
    await client.sees(row);

  await bough('open', 'login');
  await client.sees('Allow npm test?');
  await client.sees('a script, not Claude');
  await client.keys('Enter');
  await client.sees('● The login test passes.');

  await bough('open', 'dark');
  await client.sees('2. midnightblue');
  const asked = (await bough('inbox')).find(({ kind }) => kind === 'question');
  await bough('answer', asked.id, '2');
  await client.stopsSeeing('2. midnightblue');

  await client.keys('C-a', 'A');
  await client.sees('What should the agent do?');
  await client.type('Water the plants\r');
  await client.sees(/● Water the pl/);

  // One to an idle agent, and one to a busy one, which Escape then interrupts.
  expect(await bough('send', 'links', 'Try again')).toMatchObject({ confirmed: true });
  expect(await bough('send', 'audit', '/hurry')).toMatchObject({ confirmed: true });
  await bough('open', 'audit');
  await client.sees('/hurry');
  await client.keys('Escape');
  await expect.poll(() => bough('show', 'audit')).toMatchObject({ activity: 'idle', subagents: 0 });

  const cart = await bough('wait', 'cart', '--until', 'review');
  expect(cart).toMatchObject({ unseen: true, changes: { files: 2 }, contextUsed: expect.any(Number) });
  await bough('restart', 'cart');
  expect(await bough('wait', 'cart', '--until', 'idle')).toMatchObject({ sessionId: cart.sessionId });
  expect((await bough('output', 'cart')).output).toContain('Totals count quantities.');

  for (const task of ['plants', 'links']) await bough('wait', task, '--until', 'review');
  expect(await fileOf('cart', 'src/cart.js')).toContain('item.quantity');
  expect(await fileOf('dark', 'style.css')).toContain('midnightblue');
  expect(await fileOf('plants', 'DEMO.md')).toBe('- Water the plants\n');
  expect(await fileOf('links', 'DEMO.md')).toBe('- Try again\n');

  const pids = await processes();
  await client.keys('C-a', 'd');
  await client.sees('The demo is over');
  await expectGone(pids);
  expect(await world.tmux('list-keys')).toBe(bindings);
});

test('with no agent, bare bough offers the demo, which fits 80 by 24 and ends with its shell', async () => {
  const { client, findDemo } = await sitDown({ cols: 80, rows: 24, tmuxConfig: 'set -g status off' });
  await client.type('TMUX= bough\r');
  await client.sees(OFFER);
  await client.keys('Enter');
  const { processes, expectGone } = await findDemo();
  await client.sees(/│ Welcome to the bough demo[\s\S]*Press Ctrl-b, then/);
  await client.type('bough ls | grep -c shop\r');
  await client.sees(/│3\n/);
  const pids = await processes();
  await client.type('exit\r');
  await client.sees('The demo is over');
  await expectGone(pids);
});

test.for(['a closed terminal', 'SIGTERM'])('%s removes the demo', async (ending) => {
  const { world, client, findDemo } = await sitDown();
  await client.type('exec bough demo\r');
  const { processes, expectGone } = await findDemo();
  await client.type('nohup sleep 600 >/dev/null 2>&1 & echo "Started $((1 + 1))"\r');
  await client.sees('Started 2');
  const pids = await processes();
  if (ending === 'SIGTERM') process.kill(Number(await world.tmux('display-message', '-p', '#{pane_pid}')));
  else await world.tmux('kill-pane', '-t', world.pane);
  await expectGone(pids);
});

test.for(['claude is on PATH', 'the config names an agent', 'the offer is declined'])(
  'bare bough opens the sidebar when %s',
  async (reason) => {
    const { world, client } = await sitDown();
    if (reason.includes('PATH')) await world.program('claude', 'exit 1');
    if (reason.includes('config')) await world.write(`${world.env.BOUGH_HOME}/config.yaml`, 'defaults: { agent: cat }');
    await client.type('bough\r');
    if (reason.includes('declined')) {
      await client.sees(OFFER);
      await client.type('n\r');
    }
    const screen = await client.sees('No tasks yet');
    expect(screen.includes(OFFER)).toBe(reason.includes('declined'));
  },
);

test('without a terminal, the demo says so', async () => {
  const world = await createWorld({ tmux: false });
  const stderr = 'bough: The demo needs a terminal; run bough demo in one.';
  expect(await world.bough(['demo'])).toEqual({ exitCode: 1, stdout: '', stderr });
});
