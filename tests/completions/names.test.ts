import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld, type World } from '../support/index.ts';

async function offers(world: World, ...words: string[]): Promise<string[]> {
  const { stdout, stderr } = await world.bough(['--complete', ...words]);
  expect(stderr).toBe('');
  return stdout.split('\n').flatMap((line) => line.split('\t')[0] || []);
}

test('every command in help completes, with its flags, before any daemon has run', async () => {
  const world = await createWorld({ tmux: false });
  const listed = async (...words: string[]) => (await world.bough([...words, '--help'])).stdout;
  const commandsIn = (help: string) => help.split('Commands:')[1]?.match(/(?<=^ {2})(?!help)[a-z][\w-]*/gm);

  expect(await offers(world, '')).toEqual(commandsIn(await listed()));
  expect(await offers(world, 'project', '')).toEqual(commandsIn(await listed('project')));
  expect(await offers(world, 'new', '-')).toEqual((await listed('new')).match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm));
  expect(await offers(world, 'new', '--base', '')).toEqual(['main']);
  expect(await offers(world, 'show', '')).toEqual([]);
  expect(await offers(world, 'nonsense', '')).toEqual([]);
  expect(existsSync(join(world.home, 'bough/state'))).toBe(false);
});

test('a Tab never starts Node, even with no bundle', async () => {
  const world = await createWorld({ tmux: false });
  const node = await world.program('node', 'touch "$HOME/started"');
  const env = { XDG_CACHE_HOME: join(world.home, 'empty'), BOUGH_NODE: node };

  expect(await world.bough(['--complete', ''], { env })).toEqual({ exitCode: 0, stdout: '', stderr: '' });
  expect(existsSync(join(world.home, 'started'))).toBe(false);
});

test('names follow the tasks, and the file is rewritten only when they change', async () => {
  const world = await createWorld();
  const blog = await world.makeRepo('blog');
  const start = (...args: string[]) => world.json(['new', 'Fix', '--agent', 'cat', '--no-focus', ...args]);
  await start('--branch', 'fix');
  await expect.poll(() => offers(world, 'show', '')).toEqual(['fix']);
  expect(await offers(world, 'show', '1')).toContain('1');

  const file = join(world.home, 'bough/state/completions');
  const before = statSync(file, { bigint: true }).mtimeNs;
  await world.json(['stop', '1']);
  await world.json(['daemon', 'stop']);
  await world.json(['daemon', 'start']);
  await world.bough(['wait', '1', '--until', 'done', '--timeout', '0.5']);
  expect(statSync(file, { bigint: true }).mtimeNs).toBe(before);

  await start('--branch', 'fix', '--project', blog);
  await expect.poll(() => offers(world, 'show', '')).toEqual(['1', '2']);
  await world.json(['project', 'archive', 'shop']);
  await expect.poll(() => offers(world, 'ls', '--project', '')).toEqual(['blog']);
  expect(await offers(world, 'ls', '--project', 'sh')).toContain('shop');
  expect(await offers(world, 'show', '')).toEqual(['2']);
});

test.for([undefined, 'xdg state'])('names are found without BOUGH_HOME, with XDG_STATE_HOME %s', async (state) => {
  const world = await createWorld({ tmux: false, env: { BOUGH_HOME: undefined } });
  world.env.XDG_STATE_HOME = state && join(world.home, state);
  try {
    await world.json(['project', 'add']);
    await expect.poll(() => offers(world, 'ls', '--project', '')).toEqual(['shop']);
  } finally {
    await world.bough(['daemon', 'stop']);
  }
});
