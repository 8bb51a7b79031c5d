import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { growHistory } from '../support/history.ts';
import { createWorld, Puppet } from '../support/index.ts';
import { sh } from '../support/work.ts';

const OPTIONS = { tmuxConfig: 'set -s escape-time 0', cols: 100, rows: 24 };

test('the overview shows where each task and the checkout stand, and acts on the selected task', async () => {
  const world = await createWorld(OPTIONS);
  const client = await world.attach();
  await client.type('bough view project\r');
  await client.sees(/main · clean · no upstream[\s\S]*No tasks yet\. Press n/);

  const [cart, tax] = [await Puppet.start(world, 'Cart'), await Puppet.start(world, 'Tax \x1b[2J修')];
  const gone = await Puppet.start(world, 'Gone');
  await world.json(['new', 'Later', '--backlog']);
  const commit = (name: string) => `echo ${name} >${name}; git add ${name}; git commit -qm ${name}`;
  await sh(
    world,
    world.repo,
    'git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main',
  );
  await sh(
    world,
    gone.worktree,
    'git remote set-url origin "$HOME/origin"; git push -qu origin gone; git push -q origin :gone',
  );
  await sh(world, cart.worktree, `${commit('a')}; git push -qu origin cart; ${commit('b')}`);
  await sh(world, world.repo, `${commit('m')}; ${commit('n')}; echo dirty >>README.md`);
  await sh(world, tax.worktree, `git merge -q main~1; ${commit('t')}; echo other >a`);
  await Promise.all([cart.finishes('Added the cart'), tax.finishes()]);

  await client.sees(
    /Cart +Added the cart +now +\+2 +↑2 ↓2 +↑1 +⇄1\n.*Tax 修 .*↑1 ↓1 +no upstream +⇄1\n.*Gone .*↓2 +gone/,
  );
  await client.sees('main · 1 uncommitted file · origin/main ↑2');
  await client.sees(/2 ahead of main, 2 behind · origin\/cart ↑1[\s\S]*⇄ task 2 \(Tax 修\): a/);

  const trace = `${world.home}/trace`;
  expect(await world.json(['project', 'show'], { env: { GIT_TRACE: trace } })).toMatchObject({
    checkout: { branch: 'main', uncommitted: 1, upstream: { name: 'origin/main', ahead: 2, behind: 0 } },
    tasks: [
      { againstBase: { name: 'main', ahead: 2, behind: 2 }, upstream: { name: 'origin/cart', ahead: 1, behind: 0 } },
      { againstBase: { ahead: 1, behind: 1 }, upstream: null },
      { upstream: { name: 'origin/gone', ahead: null, behind: null } },
      { againstBase: null, upstream: null },
    ],
  });
  expect((await readFile(trace, 'utf8')).match(/built-in: git/g)?.length).toBeLessThanOrEqual(6);
  expect((await world.bough(['project', 'show'])).stdout).toMatch(/Tax 修 .*↑1 ↓1 +no upstream/);

  await client.keys('G', 'e', 'C-u');
  await client.type('Someday\r');
  await client.sees(/▌· Someday[\s\S]*Not started/);
  await client.click(10, 6);
  await client.sees(/▌. Tax/);
  await client.keys('Enter');
  await expect.poll(() => client.activePane()).toBe(tax.pane);
});

test('the graph marks tasks, follows their branches, and searches history that it has not read yet', async () => {
  const world = await createWorld(OPTIONS);
  await growHistory(world, 3000);
  const cart = await Puppet.start(world, 'Cart');
  await world.write(`${world.home}/message`, 'Odd \x1b[2J\x1b]0;x\x07修 {bold}\rend');
  await sh(
    world,
    cart.worktree,
    `git commit -q --allow-empty -F "$HOME/message"; git tag -am Old v1 main~2000
    git config color.ui always; git config log.showSignature true; git config i18n.logOutputEncoding UTF-16`,
  );
  const client = await world.attach();
  await client.type('bough view graph\r');
  await client.sees(
    /▌\w{7} ╭─• \(○ Cart\) Odd 修 \{bold\}end.*\n \w{7} ◆─╮ \(main\) Commit 3000[\s\S]*shop {2}1\/200\+/,
  );

  await client.keys('j');
  await sh(world, cart.worktree, 'git commit -q --allow-empty -m Second');
  await cart.asks('npm test');
  await client.sees(/\(! Cart\) Second[\s\S]*▌.*Commit 3000/);
  await client.keys('Enter');
  await client.sees(/Commit 3000 +0 files/);
  await client.keys('q');

  await client.type('/commit 77\r');
  await client.sees(/▌.*Commit 779 /);
  await client.keys('n', 'n', 'N');
  await client.sees(/▌.*Commit 778 /);
  await client.type('/v1\r');
  await client.sees(/▌.*\(v1\) Commit \d+/);
  await client.type('/nowhere\r');
  await client.sees('No commit matches "nowhere"');
  await client.keys('G');
  await client.sees(/▌.*Start[\s\S]*3003\/3003 /);
  await client.keys(']');
  await client.sees(/▌.*Second/);
  await client.keys('q');
  await client.stopsSeeing('Second');

  await client.type('git init -q ../empty; bough view graph ../empty\r');
  await client.sees('empty has no commits yet');
});
