import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld, Puppet, until, type World } from '../../support/index.ts';
import { restingTask, sh } from '../../support/work.ts';

async function expectRefusal(world: World, task: { id: string; worktree: string }, words: string | RegExp) {
  for (const command of ['rm', 'archive']) {
    const { exitCode, stderr } = await world.bough([command, task.id]);
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringMatching(words) });
  }
  expect(existsSync(`${task.worktree}/.git`)).toBe(true);
}

const branches = (world: World) => sh(world, world.repo, "git branch --format='%(refname:short)' | xargs");

test('uncommitted and unlanded work is refused by name, however git has been told to hide it', async () => {
  const world = await createWorld();
  const task = await restingTask(world, 'Cart');
  const run = (script: string) => sh(world, task.worktree, script);

  await run('git config status.showUntrackedFiles no; echo x >notes.txt');
  await expectRefusal(world, task, '1 untracked file: notes.txt');
  await run('rm notes.txt; git update-index --assume-unchanged README.md; echo hidden >>README.md');
  await expectRefusal(world, task, 'uncommitted changes in README.md');
  await run('git update-index --no-assume-unchanged README.md; git commit -qam Edit');
  await expectRefusal(world, task, '1 unlanded commit on cart, not in main');
  await run('git switch -q --detach; git branch -f cart main');
  await expectRefusal(world, task, '1 unlanded commit on a detached HEAD');
  await run('git switch -q cart; git worktree lock --reason "on a stick" .');
  await expectRefusal(world, task, 'a git lock on the worktree: on a stick');

  await run('git worktree unlock .');
  expect((await world.bough(['rm', task.id])).stdout).toBe('Removed task 1 (Cart). bough undo brings it back.');
  expect([existsSync(task.worktree), await branches(world)]).toEqual([false, 'main']);
  expect(await world.git(['worktree', 'list'])).not.toContain('cart');
  expect(await world.tmux('list-panes', '-a', '-F', '#{pane_id}')).not.toContain(task.pane);
});

test('a working agent or a process inside is refused, an idle agent or the asking shell is not', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Busy');
  await puppet.works();
  await expectRefusal(world, puppet, 'an agent that is working');
  await puppet.finishes();

  // Through a link, and from a directory further in.
  await sh(world, world.home, `mkdir '${puppet.worktree}/deep'; ln -s '${puppet.worktree}/deep' way-in`);
  const pane = await world.tmux(
    'new-window',
    '-d',
    '-P',
    '-F',
    '#{pane_id}',
    `cd ${world.home}/way-in; exec sleep 300`,
  );
  await until(
    async () => (await world.tmux('display', '-p', '-t', pane, '#{pane_current_command}')) === 'sleep',
    'sleep',
  );
  await expectRefusal(world, puppet, /a process inside: sleep \(pid \d+\)/);
  await world.tmux('kill-pane', '-t', pane);

  // The shell that asks has followed the worktree into the trash, and can still undo.
  expect(await sh(world, puppet.worktree, 'bough rm; bough undo')).toMatch(
    /^Removed task 1.*\nUndid the removal of task 1/,
  );
});

test('a main checkout is refused even by force, in a bare layout too', async () => {
  const world = await createWorld();
  await sh(world, world.home, 'git clone -q --bare shop bare/.bare; git -C bare/.bare worktree add -q ../main main');
  await world.write(`${world.home}/bare/main/.env`, 'KEY=1');
  await world.write(`${world.home}/bare/.bare/info/exclude`, '.env');
  const task = await restingTask(world, 'A first', '--project', `${world.home}/bare/main`);
  expect(await sh(world, task.worktree, 'cat .env')).toBe('KEY=1');
  expect((await world.bough(['rm'], { cwd: task.worktree })).exitCode).toBe(0);

  await sh(world, world.home, 'git -C bare/.bare worktree remove --force ../main');
  const onMain = await restingTask(world, 'On main', '--project', 'bare', '--branch', 'main');
  const forced = await world.bough(['rm', onMain.id, '--force']);
  expect(forced).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('is a main checkout') });
  await world.json(['rm', onMain.id, '--keep-worktree']);
  expect(existsSync(`${onMain.worktree}/README.md`)).toBe(true);

  await sh(world, world.repo, 'git switch -qc feature; echo mine >mine.txt');
  expect((await world.bough(['adopt'])).stderr).toContain("is shop's main checkout");
  await world.json(['rm', (await restingTask(world, 'In place', '--no-worktree')).id, '--force']);
  expect(await world.git(['status', '--short', '--branch'])).toBe('## feature\n?? mine.txt');
});

test('prune takes merged and squashed branches in one undoable step, and leaves the rest', async () => {
  const world = await createWorld();
  const names = ['merged', 'squashed', 'continued', 'dirty', 'untouched', 'cancelled'];
  const tasks = await Promise.all(names.map((name) => restingTask(world, name)));
  const at = (name: string) => tasks.find((task) => task.branch === name)?.worktree ?? '';
  for (const name of names.slice(0, 4)) {
    await sh(world, at(name), `for n in 1 2; do echo $n >${name}.txt; git add .; git commit -qm $n; done`);
  }
  await sh(world, at('cancelled'), 'echo 1 >x; git add x; git commit -qm Add; git rm -q x; git commit -qm Drop');
  await sh(
    world,
    world.repo,
    `git merge -q merged; git merge -q --no-edit dirty
    for name in squashed continued; do git merge -q --squash $name; git commit -qm $name; done
    echo "changed since" >squashed.txt; git commit -qam "Change the same lines"`,
  );
  await sh(world, at('continued'), 'echo 3 >continued.txt; git commit -qam 3');
  await sh(world, at('dirty'), 'echo more >>dirty.txt');
  const all = await branches(world);

  const { stdout } = await world.bough(['prune']);
  expect(stdout).toMatch(/Kept task \d \(dirty\): uncommitted changes in dirty.txt/);
  expect(await branches(world)).toBe('cancelled continued dirty main untouched');
  expect(await world.json(['ls'])).toHaveLength(4);
  expect((await world.bough(['undo'])).stdout).toBe('Undid the removal of 2 tasks.');
  expect(await branches(world)).toBe(all);
  expect(await world.json(['ls'])).toHaveLength(6);
});

test('a submodule comes without the network; work in it is refused, and a clean one is not', async () => {
  const world = await createWorld();
  await world.makeRepo('lib');
  await sh(
    world,
    world.repo,
    'git -c protocol.file.allow=always submodule -q add ../lib vendor/lib; git commit -qm Lib',
  );
  await sh(world, world.home, 'mv lib lib-offline');
  const task = await restingTask(world, 'Upgrade');
  const lib = `${task.worktree}/vendor/lib`;
  expect(await sh(world, lib, 'cat README.md; git remote get-url origin')).toBe(`# lib\n${world.home}/lib`);

  await sh(world, lib, 'echo edit >>README.md');
  await expectRefusal(world, task, 'uncommitted changes in vendor/lib');
  const commit = await sh(
    world,
    lib,
    'git switch -qc fix; git commit -qam Fix; git rev-parse HEAD; git switch -q -d HEAD~',
  );
  await expectRefusal(world, task, 'unpushed commits in submodule vendor/lib');
  await world.json(['rm', task.id, '--force']);
  expect((await world.bough(['trash', 'empty'])).stdout).toContain('unpushed commits in submodule');
  await world.json(['undo']);
  expect(await sh(world, lib, 'git rev-parse fix; git branch -qD fix')).toBe(commit);

  await world.json(['rm', task.id]);
  expect(await sh(world, world.repo, 'git submodule status; git status --short')).toMatch(/^ \w+ vendor\/lib .*$/);
});
