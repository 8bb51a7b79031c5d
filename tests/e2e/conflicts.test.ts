import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { createWorld, Puppet } from '../support/index.ts';
import { sh } from '../support/work.ts';

test('marks appear as turns end, and follow the base, a rebase, a removal and a restart', async () => {
  const world = await createWorld();
  const [cart, tax] = [await Puppet.start(world, 'Cart'), await Puppet.start(world, 'Tax')];
  const stored = () => sh(world, world.repo, 'git count-objects -v; git for-each-ref');
  const before = await stored();
  for (const puppet of [cart, tax]) {
    await world.write(`${puppet.worktree}/README.md`, `# ${puppet.task.title}\n`);
    await puppet.finishes();
  }
  await cart.reaches({ conflicts: { base: false, tasks: [2] } });
  expect(await stored()).toBe(before);

  await world.json(['rm', '--force', tax.id]);
  expect((await cart.show()).conflicts).toBeNull();
  await world.json(['undo']);
  await cart.reaches({ conflicts: { base: false, tasks: [2] } });

  await sh(world, tax.worktree, 'git commit -qam Tax; git pack-refs --all; git -C "$HOME/shop" merge -q tax');
  await cart.reaches({ conflicts: { base: true, tasks: [] } });
  await tax.reaches({ conflicts: null });
  await world.bough(['daemon', 'stop']);
  await cart.reaches({ conflicts: { base: true, tasks: [] } });

  await sh(world, cart.worktree, 'git commit -qam Cart; git rebase -q -X theirs main');
  await cart.reaches({ conflicts: null });
  await sh(world, cart.worktree, 'git clone -q "$HOME/shop" "$HOME/origin"; git remote add origin "$HOME/origin"');
  await sh(world, `${world.home}/origin`, 'echo theirs >README.md; git commit -qam Theirs');
  await world.git(['fetch', '-q', 'origin']);
  await cart.reaches({ conflicts: { base: true, tasks: [] } });
  expect(await world.json(['conflicts'])).toMatchObject([{ tasks: [1], files: ['README.md'], base: 'origin/main' }]);
  expect(await readFile(`${world.env.BOUGH_HOME}/state/bough.log`, 'utf8')).not.toContain('Looking for conflicts');
});

test('asking reads the files as they are now, and one key tells the agent', async () => {
  const world = await createWorld({ tmuxConfig: 'set -s escape-time 0' });
  await world.bough(['init', 'tmux']);
  expect((await world.bough(['conflicts'])).stdout).toBe('No conflicts.');
  const first = await world.git(['rev-parse', 'HEAD']);
  await sh(world, world.repo, 'git branch release; echo 1 >one; git add one; git commit -qm One');
  const cart = await Puppet.start(world, 'Cart');
  const tax = await Puppet.start(world, 'Tax', '--base', first);
  const backport = await Puppet.start(world, 'Backport', '--base', 'release');
  const stranger = await Puppet.start(world, 'Post', '--project', await world.makeRepo('blog'));
  for (const { worktree, id } of [cart, tax, backport]) await world.write(`${worktree}/odd\n\x1b[2Jname`, id);
  await world.write(`${tax.worktree}/one`, 'another');

  const entries = [
    { tasks: [2], files: ['one'], base: 'main', project: 'shop', titles: ['Tax'] },
    { tasks: [1, 2], files: ['odd\n\x1b[2Jname'], base: null, project: 'shop', titles: ['Cart', 'Tax'] },
  ];
  expect(await world.json(['conflicts'])).toEqual(entries);
  expect(await world.json(['rewind', cart.id])).toEqual([]);
  expect((await world.bough(['conflicts'])).stdout).toMatch(
    /with main\n +one\n.*task 1 \(Cart\) with task 2 \(Tax\)\n +"odd\\n\\u001b\[2Jname"\nSuggested order: 1, then 2 after/,
  );

  const as = async (puppet: Puppet) => ({ env: { BOUGH_TASK: puppet.id, BOUGH_RUN: (await puppet.launch()).run } });
  expect(await world.json(['conflicts'], await as(cart))).toMatchObject([{ tasks: [1, 2] }]);
  expect(await world.json(['conflicts'], await as(stranger))).toEqual([]);
  expect((await world.bough(['conflicts', '--project', 'shop'], await as(stranger))).stderr).toContain('own project');
  expect((await world.bough(['warn', backport.id])).stderr).toContain('has no conflicts');

  const client = await world.attach();
  await tax.showPromptBox();
  await client.prefix('a');
  await client.sees(/Cart .*⇄1[\s\S]*Tax .*≠ ⇄1/);
  await client.type('Tax');
  await client.keys('M-c');
  await client.sees(
    /≠ main[\s\S]*one[\s\S]*⇄ task 1 \(Cart\)[\s\S]*"odd[\s\S]*Ask its agent to rebase onto main, and tell/,
  );
  await client.keys('y');
  await tax.sees('rebase onto main');
  await tax.sees('- task 1 (Cart): "odd\\n\\u001b[2Jname"');

  await sh(world, tax.worktree, 'rm one odd*');
  expect(await world.json(['conflicts', cart.id])).toEqual([]);
  expect((await tax.show()).conflicts).toBeNull();
});

test('in a bare repository too, a landing turns a clash between tasks into one with the base, until undone', async () => {
  const world = await createWorld();
  await world.git(['clone', '-q', '--bare', '.', '../bare.git']);
  const start = (title: string) => Puppet.start(world, title, '--project', '../bare.git');
  const [cart, tax] = [await start('Cart'), await start('Tax')];
  for (const puppet of [cart, tax]) {
    await world.write(`${puppet.worktree}/README.md`, `# ${puppet.task.title}\n`);
    await puppet.finishes();
  }
  await tax.reaches({ conflicts: { base: false, tasks: [1] } });
  await world.json(['land', cart.id, '--keep']);
  await tax.reaches({ conflicts: { base: true, tasks: [] } });
  await cart.reaches({ conflicts: null });
  await world.json(['undo'], { cwd: cart.worktree });
  await tax.reaches({ conflicts: { base: false, tasks: [1] } });
});
