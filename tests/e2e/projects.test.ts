import { existsSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld, type World } from '../support/index.ts';

const names = async (world: World, ...flags: string[]) =>
  (await world.json(['project', 'ls', ...flags])).map((project: { name: string }) => project.name);

test('a repository is one project, however it is reached, and two with one basename get two names', async () => {
  const world = await createWorld();
  expect((await world.bough(['project', 'ls'])).stdout).toContain('No projects yet');
  const task = await world.json(['new', 'First use', '--agent', 'cat']);
  await mkdir(join(world.repo, 'src'));
  await symlink(world.repo, join(world.home, 'link'));
  for (const source of ['src', '../link', '~/shop', task.worktree]) {
    expect(await world.json(['project', 'add', source])).toMatchObject({ name: 'shop', path: world.repo, tasks: 1 });
  }

  const twin = await world.json(['new', 'First use', '--agent', 'cat', '--project', await world.makeRepo('old/shop')]);
  expect(twin).toMatchObject({ project: 'old-shop', branch: task.branch });
  expect(twin.worktree).not.toBe(task.worktree);
  expect(await world.json(['ls', '--project', 'old-shop'])).toMatchObject([{ id: twin.id }]);
  expect((await world.bough(['project', 'ls'])).stdout).toMatch(
    /^shop +1 task +~\/shop\nold-shop +1 task +~\/old\/shop$/,
  );
  expect(await world.bough(['project', 'add', 'nowhere'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('use one of shop, old-shop'),
  });
});

test('a URL is cloned once, and a clone that fails leaves nothing', async () => {
  const world = await createWorld({ tmux: false });
  await world.git(['clone', '-q', '--bare', world.repo, join(world.scratch, 'store.git')]);
  const url = `file://${world.scratch}/store.git`;
  const project = await world.json(['project', 'add', url]);
  expect(project.name).toBe('store');
  expect(await world.git(['remote', 'get-url', 'origin'], project.path)).toBe(url);
  expect(await world.json(['project', 'add', url])).toMatchObject({ name: project.name, path: project.path });
  expect(await world.json(['project', 'add', url, '--into', '../mine'])).toMatchObject({ path: `${world.home}/mine` });

  const failed = await world.bough(['project', 'add', `file://${world.scratch}/missing.git`, '--into', '../missing']);
  expect(failed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('missing.git') });
  expect(existsSync(join(world.home, 'missing'))).toBe(false);
  expect(await names(world)).toEqual(['store', 'mine']);
});

test('projects keep the order they are moved into, and their tasks follow', async () => {
  const world = await createWorld({ tmux: false });
  for (const repo of [world.repo, await world.makeRepo('blog'), await world.makeRepo('docs')]) {
    await world.json(['new', 'Later', '--backlog', '--project', repo]);
  }
  await world.json(['project', 'move', 'docs', 'top']);
  await world.json(['project', 'move', 'shop', 'down']);
  await world.json(['project', 'move', 'docs', 'up']);
  expect(await names(world)).toEqual(['docs', 'blog', 'shop']);
  expect(await world.json(['ls'])).toMatchObject([{ project: 'docs' }, { project: 'blog' }, { project: 'shop' }]);
});

test('archiving hides a project until it is added again, and never hides a running agent', async () => {
  const world = await createWorld();
  await world.json(['new', 'Busy', '--agent', 'cat']);
  const refused = await world.bough(['project', 'archive', 'shop']);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('1 running agent') });

  await world.json(['stop', 'busy']);
  await world.json(['project', 'archive', 'shop']);
  expect([await names(world), await world.json(['ls'])]).toEqual([[], []]);
  expect(await names(world, '--all')).toEqual(['shop']);
  await world.json(['project', 'add', 'shop']);
  expect(await world.json(['ls'])).toMatchObject([{ title: 'Busy' }]);
});

test('rm forgets only a project with no tasks, and leaves its repository', async () => {
  const world = await createWorld({ tmux: false });
  await world.json(['new', 'Later', '--backlog']);
  const blog = await world.makeRepo('blog');
  await world.json(['project', 'add', blog]);
  const refused = await world.bough(['project', 'rm', 'shop']);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('still has 1 task') });

  await world.json(['project', 'rm', 'blog']);
  expect(await names(world, '--all')).toEqual(['shop']);
  expect(await world.git(['log', '--format=%s'], blog)).toBe('Start');
  expect((await world.bough(['project', 'rm', blog])).stderr).toContain("not one of bough's projects");
});
