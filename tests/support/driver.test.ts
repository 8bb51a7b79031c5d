import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld, isAlive, startWorld } from './index.ts';

test('a client sees popups, and can type, click and resize', async () => {
  const world = await createWorld({ tmuxConfig: 'set -g mouse on\nbind y display-popup -E "echo Name?; read name"' });
  const right = await world.tmux('split-window', '-d', '-h', '-P', '-F', '#{pane_id}');
  const client = await world.attach();

  await client.prefix('y');
  await client.sees('Name?');
  await client.type('Robin;\r');
  await client.stopsSeeing('Name?');
  await client.click(100, 5);
  await expect.poll(() => client.activePane()).toBe(right);
  await client.resize(80, 24);
  expect((await client.screen()).split('\n')).toHaveLength(24);
  await expect.poll(() => client.rawOutput()).toContain('Name?');
  await client.detach();
  expect(await world.tmux('list-clients')).toBe('');
});

test('a disposed world leaves no process or file behind', async () => {
  const world = await startWorld();
  const pid = Number(await world.tmux('new-window', '-P', '-F', '#{pane_pid}', 'trap "" HUP; exec sleep 600'));
  await world.dispose();
  expect(await isAlive(pid)).toBe(false);
  expect(existsSync(world.scratch)).toBe(false);
});

test('Claude Code follows the script in its prompt', async () => {
  const world = await createWorld({ claude: true });
  const client = await world.attach();
  const prompt = 'Go [[bash touch made]] [[hold work]]';

  await client.type(`claude --permission-mode manual '${prompt}'\r`);
  await client.sees('Do you want to proceed?');
  await client.keys('Enter');
  await world.api.holding('work');
  await client.sees('Holding work.');
  world.api.release('work');
  await client.sees('Released work.');

  expect(existsSync(`${world.repo}/made`)).toBe(true);
  expect(world.api.prompts()).toEqual([prompt]);
});
