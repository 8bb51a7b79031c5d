import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld, Puppet, until } from '../../support/index.ts';
import { collectGarbage, configure, filesIn, restingTask, sh, stateOf } from '../../support/work.ts';

const IGNORE = "printf '.env\\nnode_modules/\\ndist/\\n' >.gitignore; git add .; git commit -qm Ignore";

test('undo brings back every kind of work, mid-conflict and after the repository has been scrubbed', async () => {
  const world = await createWorld();
  await sh(world, world.repo, `${IGNORE}; echo KEY=main >.env`);
  const task = await restingTask(world, 'Everything', '--prompt', 'Do it all');
  const dropped = await sh(
    world,
    task.worktree,
    `echo dropped >dropped.txt; git add .; git commit -qm Dropped; git rev-parse HEAD; git reset -q --hard HEAD~
    git switch -q --detach; echo theirs >README.md; git commit -qam Theirs; theirs=$(git rev-parse HEAD)
    git switch -q everything; echo ours >README.md; git commit -qam Ours; git merge $theirs >/dev/null || true
    echo staged >both.txt; git add both.txt; echo unstaged >both.txt
    echo intended >intended.txt; git add -N intended.txt
    echo KEY=edited >.env; echo raw >"$(printf 'caf\\351\\nline')"; ln -s nowhere link`,
  );
  const before = await stateOf(world, task.worktree);

  const removal = await world.json(['rm', task.id, '--force']);
  expect(removal).toMatchObject({
    keptBranch: 'everything',
    findings: expect.arrayContaining(['a merge in progress']),
  });
  await sh(world, world.repo, 'git branch -qD everything');
  await collectGarbage(world);
  expect((await world.run('git', ['cat-file', '-e', dropped])).exitCode).not.toBe(0);
  expect(await world.json(['trash', 'ls'])).toMatchObject([{ id: 1, title: 'Everything' }]);

  expect((await world.bough(['undo'])).stdout).toMatch(/^Undid the removal of task 1 \(Everything\)/);
  expect(await stateOf(world, task.worktree)).toEqual(before);
  await sh(world, task.worktree, `git fsck --no-dangling; git cat-file -e ${dropped}; git gc -q`);
  expect(await world.json(['show', task.id])).toMatchObject({ prompt: 'Do it all', branch: 'everything' });
  expect(await world.bough(['undo'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('nothing to undo in shop'),
  });
});

test('undo is per project, older removals are in the trash, and a branch that moved is not moved back', async () => {
  const world = await createWorld();
  const other = await world.makeRepo('blog');
  const [first, second, elsewhere] = [
    await restingTask(world, 'First'),
    await restingTask(world, 'Second'),
    await restingTask(world, 'Elsewhere', '--project', other),
  ];
  await sh(world, first.worktree, 'echo 1 >a; git add a; git commit -qm A; echo 2 >a');
  for (const task of [first, second, elsewhere]) await world.json(['rm', task.id, '-f']);
  expect(await world.json(['undo', '--dry-run'])).toMatchObject({
    label: 'the removal of task 2 (Second)',
    undone: false,
  });

  await sh(world, world.repo, `git branch -f first main; mkdir '${first.worktree}'`);
  expect((await world.bough(['trash', 'restore', 'first'])).stderr).toContain('Something else is now at');
  await sh(world, world.repo, `rmdir '${first.worktree}'`);
  expect(await world.json(['trash', 'restore', 'first'])).toMatchObject({ branch: 'first-restored' });
  expect(await sh(world, first.worktree, 'git status -sb; git log -1 --format=%s')).toBe('## first-restored\n M a\nA');
  expect(await world.git(['rev-parse', 'first'])).toBe(await world.git(['rev-parse', 'main']));
});

test('an archived task leaves the lists and the disk, never expires, and comes back whole', async () => {
  const world = await createWorld();
  await configure(world, 'keepTrash: 0s');
  const task = await restingTask(world, 'Later');
  await sh(world, task.worktree, 'git switch -q --detach; echo 1 >a; git add a; git commit -qm Detached; echo 2 >b');
  const before = await stateOf(world, task.worktree);
  await world.json(['archive', task.id, '--force']);
  expect([await world.json(['ls']), await world.json(['trash', 'ls']), existsSync(task.worktree)]).toEqual([
    [],
    [],
    false,
  ]);
  expect(await world.json(['ls', '--all'])).toMatchObject([{ archived: true, worktree: null }]);
  expect((await world.bough(['start', task.id])).stderr).toContain('is archived; run bough restore 1 first');

  await world.json(['rm', task.id]);
  await world.json(['undo']);
  expect(await world.json(['ls', '--all'])).toMatchObject([{ archived: true }]);
  await world.json(['trash', 'empty', '--force']);
  await collectGarbage(world);
  expect(await world.json(['restore', 'later'])).toMatchObject({ archived: false, worktree: task.worktree });
  expect(await stateOf(world, task.worktree)).toEqual(before);
});

test('regenerable directories go at once, links only as links, and expiry spares each only copy', async () => {
  const world = await createWorld();
  await sh(world, world.repo, `${IGNORE}; echo KEY=main >.env; mkdir node_modules; echo shared >node_modules/pkg`);
  const work = {
    plain: 'mkdir -p dist web/node_modules/a; echo x >dist/out.js; echo x >web/node_modules/a/index.js',
    secret: 'echo KEY=only-here >.env',
    commits: 'echo 1 >a; git add a; git commit -qm A',
    discarded: 'echo draft >draft; bough snapshot; rm draft',
    linked: '',
  };
  for (const [title, script] of Object.entries(work)) {
    if (title === 'linked') await world.write('.bough.local.yaml', 'link: node_modules');
    const task = await restingTask(world, title);
    if (title === 'linked')
      expect(await sh(world, task.worktree, 'git status -s; cat node_modules/pkg')).toBe('shared');
    await sh(world, task.worktree, script);
    await world.json(['rm', task.id, '--force']);
  }
  const { files } = (await world.json(['trash', 'ls'])).at(-1);
  await until(() => !existsSync(`${files}/web/node_modules`), 'node_modules to go');
  expect(Object.keys(filesIn(files))).toEqual(['.env', '.gitignore', 'README.md', 'dist/out.js']);

  await configure(world, 'keepTrash: 0s');
  await world.bough(['daemon', 'stop']);
  const kept = async () =>
    (await world.json<{ title: string; keptFor: string[] }[]>(['trash', 'ls'])).map(
      (entry) => `${entry.title}: ${entry.keptFor}`,
    );
  await expect
    .poll(kept, { interval: 300 })
    .toEqual([
      'discarded: 1 snapshot of work that never landed',
      'commits: 1 unlanded commit on commits, not in main',
      'secret: ignored files found nowhere else: .env',
    ]);
  expect(filesIn(`${world.repo}/node_modules`)).toEqual({ pkg: 'shared\n' });

  await world.git(['merge', '-q', 'commits']);
  expect((await world.bough(['trash', 'empty'])).stdout).toMatch(/^Deleted 1 task for good.\nKept task 4/);
  await world.json(['trash', 'empty', '--force']);
  const leftovers = () =>
    [`${world.env.BOUGH_HOME}/trash`, `${world.env.BOUGH_HOME}/state/tasks`].flatMap((path) => readdirSync(path));
  await expect.poll(leftovers).toEqual([]);
  expect((await world.bough(['undo'])).stderr).toContain('too late to undo the removal of task 5');
});

test('a worktree made by hand is adopted, and one deleted by hand is noticed and rebuilt', async () => {
  const world = await createWorld();
  const worktree = `${world.home}/by hand`;
  await sh(
    world,
    world.repo,
    `git worktree add -q -b mine '${worktree}'; cd '${worktree}'; echo 1 >a; git add a; git commit -qm A`,
  );
  expect((await world.bough(['new', '--branch', 'mine', '--agent', 'true'])).stderr).toContain('bough adopt');
  const [task] = await world.json(['adopt', '--all']);
  expect(task).toMatchObject({ title: 'mine', branch: 'mine', worktree, base: 'main', changes: { files: 1 } });
  expect((await world.bough(['adopt', worktree])).stderr).toContain('already belongs to');
  const id = String(task.id);

  await sh(world, worktree, 'echo 2 >a; echo new >b; rm README.md; bough snapshot');
  const files = filesIn(worktree);
  for (const damage of ['', 'git branch -qD mine; git reflog expire --expire=now --all; git gc -q --prune=now']) {
    await sh(world, world.repo, `rm -rf '${worktree}'; ${damage && `git worktree prune; ${damage}`}`);
    expect(await world.json(['ls'])).toMatchObject([{ missing: true, detail: 'Its worktree is gone', branch: 'mine' }]);
    expect((await world.bough(['start', id])).stderr).toContain(`run bough restore ${id}`);
    expect(await world.json(['restore', id])).toMatchObject({ missing: false });
    expect(filesIn(worktree)).toEqual(files);
    expect(await sh(world, worktree, 'git status -sb; git log -1 --format=%s')).toBe(
      '## mine\n D README.md\n M a\n?? b\nA',
    );
  }
  await sh(world, world.repo, `rm -rf '${worktree}'`);
  expect(await world.json(['rm', id, '--force'])).toMatchObject({ keptBranch: 'mine' });
});

test('the sidebar says what would be lost, removes, undoes and rewinds by keys', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Cart totals');
  await world.write(`${puppet.worktree}/cart.ts`, 'first');
  await puppet.finishes('Added the cart');
  await until(async () => (await world.json(['rewind', puppet.id]))[0]?.files, 'a snapshot');
  await world.write(`${puppet.worktree}/cart.ts`, 'second');
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('b');
  await client.sees('Added the cart');
  await client.prefix('Left');

  await client.keys('d');
  await client.sees(/1 untracked file: cart.ts.*\n.*Remove it anyway\?/);
  await client.keys('y');
  await client.sees('Removed. Press u to undo.');
  await client.keys('u');
  await client.sees('Undo the removal of task 1');
  await client.keys('y');
  await client.sees('Undid the removal');
  await client.keys('j', 'w');
  await client.sees('Before removal');
  await client.keys('Down', 'Enter');
  await client.sees('Changed 1 file.');
  expect(filesIn(puppet.worktree)['cart.ts']).toBe('first');
});
