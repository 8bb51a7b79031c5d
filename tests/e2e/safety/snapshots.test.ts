import { readdirSync, statSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld, Puppet, until } from '../../support/index.ts';
import { collectGarbage, configure, filesIn, restingTask, sh } from '../../support/work.ts';

test("each turn's end is a snapshot that the repository never sees, taken while the agent holds git's lock", async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Cart');
  await sh(world, puppet.worktree, 'echo one >cart.ts; echo more >>README.md');
  const index = await world.git(['rev-parse', '--path-format=absolute', '--git-path', 'index'], puppet.worktree);
  await world.write(`${index}.lock`, '');
  const traces = async () => [
    statSync(index).ctimeMs,
    await sh(world, world.repo, 'git for-each-ref; git count-objects -v'),
  ];
  const before = await traces();

  await puppet.finishes('Added the cart');
  await expect.poll(() => world.json(['rewind', puppet.id])).toMatchObject([{ id: 1, files: 2 }]);
  await puppet.works();
  await world.write(`${puppet.worktree}/cart.ts`, 'two');
  expect((await world.bough(['rewind', puppet.id, '--to', '1'])).stderr).toContain('in the middle of a turn');
  await puppet.hook('Stop', { last_assistant_message: 'Rounded the totals', background_tasks: [] });
  await until(
    async () => /^2 +just now/m.test((await world.bough(['rewind', puppet.id])).stdout),
    'the second snapshot',
  );
  expect(await traces()).toEqual(before);

  await world.json(['rewind', puppet.id, '--to', '1']);
  expect(filesIn(puppet.worktree)['cart.ts']).toBe('one\n');
  expect(await traces()).toEqual(before);
  expect((await world.bough(['rewind', puppet.id, '--to', '9'])).stderr).toContain('has no snapshot 9');
});

test('a rewind is exact to the byte, outlives a gc, and can be undone', async () => {
  const world = await createWorld();
  await sh(
    world,
    world.repo,
    "echo '*.txt text eol=crlf' >.gitattributes; mkdir d; echo 1 >d/kept.txt; git add .; git commit -qm CRLF",
  );
  const task = await restingTask(world, 'Odd');
  const run = (script: string) => sh(world, task.worktree, script);
  await run(`echo committed >c; git add c; git commit -qm C; printf 'mixed\\r\\nends\\n' >mixed.txt
    printf '\\0\\377' >"$(printf 'caf\\351 "q"\\n')"; echo run >tool; chmod +x tool; ln -s tool link; mkdir a; echo 1 >a/b; : >empty
    git update-index --assume-unchanged README.md; echo hidden >README.md; bough snapshot`);
  const first = filesIn(task.worktree);
  await run(`git update-index --no-assume-unchanged README.md; git reset -q --hard main; git clean -qfd
    echo file >a; rm -r d; ln -s / d; mkdir tool; echo x >tool/x; git reflog expire --expire=now --all`);
  await collectGarbage(world);
  const second = filesIn(task.worktree);

  await world.json(['rewind', task.id, '--to', '2']);
  expect(filesIn(task.worktree)).toEqual(first);
  expect((await world.bough(['undo'])).stdout).toMatch(/^Undid the rewind of task 1 \(Odd\) to snapshot 2/);
  expect(filesIn(task.worktree)).toEqual(second);
});

test('what a snapshot leaves out, a rewind leaves alone', async () => {
  const world = await createWorld();
  const task = await restingTask(world, 'Big');
  const run = (script: string) => sh(world, task.worktree, script);
  await run('echo small >grows; echo early >secret; echo file >cache; echo 1 >plain; bough snapshot');
  await run(`printf 'secret\\ncache/\\n' >.gitignore; echo precious >secret; rm cache; mkdir cache; echo precious >cache/db
    git init -q nested; echo precious >nested/file; echo 2 >plain`);
  truncateSync(`${task.worktree}/grows`, 21 * 1024 * 1024);

  const result = await world.json(['rewind', task.id, '--to', '2']);
  expect(result.left.sort()).toEqual(['cache', 'grows', 'secret']);
  expect(await run('cat secret cache/db nested/file plain; wc -c <grows | xargs')).toBe(
    'precious\nprecious\nprecious\n1\n22020096',
  );
  await world.json(['undo']);
  expect(await run('cat secret plain .gitignore')).toBe('precious\n2\nsecret\ncache/');
});

test('an old snapshot is dropped only when a later one holds all of it', async () => {
  const world = await createWorld();
  const task = await restingTask(world, 'Long');
  await sh(
    world,
    task.worktree,
    'echo only-here >idea; bough snapshot; rm idea; for n in $(seq 2 23); do echo $n >file-$n; bough snapshot; done',
  );
  await configure(world, 'keepSnapshots: 0s');
  await world.bough(['daemon', 'stop']);
  const ids = async () => (await world.json<{ id: number }[]>(['rewind', task.id])).map(({ id }) => id).slice(-3);
  await expect.poll(ids, { interval: 300 }).toEqual([6, 5, 2]);
  await expect
    .poll(() => readdirSync(`${world.env.BOUGH_HOME}/state/tasks/1/snapshots.git/objects/pack`).length)
    .toBeLessThan(4);
  await world.json(['rewind', task.id, '--to', '2']);
  expect(filesIn(task.worktree)).toEqual({ 'README.md': '# shop\n', idea: 'only-here\n' });
});
