import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld, TaskAgent, until } from '../../support/index.ts';
import { filesIn, sh } from '../../support/work.ts';
import { numbered, replace, reviewing } from './support.ts';

const THREE_EDITS = [
  replace('cart.txt', 'cart 5', 'cart five'),
  replace('cart.txt', 'cart 30', 'thirty'),
  replace('src/tax.txt', 'tax 20', 'duty'),
].join('\n');

test('a diff is read unified or side by side, with more context, searched, and kept live', async () => {
  const { world, inTask, open } = await reviewing();
  await world.program('vi', 'echo "$@" >"$HOME/edited"');
  await inTask(THREE_EDITS);
  const client = await open(/2 files +\+3 -3[\s\S]*5 - cart 5[\s\S]*5 \+ cart five[\s\S]*⋯ 18 lines/);
  // Only the word that changed is picked out.
  await until(
    async () => /cart (\x1b\[[\d;]*m)*\x1b\[7m(\x1b\[[\d;]*m)*five/.test(await client.ansi()),
    'the changed word',
  );

  await client.keys('|');
  await client.sees(/5 - cart 5 +│ 5 \+ cart five/);
  await client.keys('|', '+');
  await client.sees('⋯ 12 lines');
  await client.keys('w');
  await client.sees('17   cart 17');
  await client.type('w/DUTY\r');
  await client.sees('Nothing in these changes matches "DUTY"');
  await client.type('/duty\r');
  await client.sees('▌20 + duty');
  await client.keys('e');
  await expect.poll(() => readFile(join(world.home, 'edited'), 'utf8').catch(() => '')).toMatch(/^\+20 .*src\/tax.txt/);
  await client.sees('▌20 + duty');
  await client.keys('[', '[');
  await client.sees('▌30 - cart 30');

  await inTask(`${replace('cart.txt', 'cart 31', 'live')}; echo new >a.txt`);
  await client.sees(/A a.txt[\s\S]*▌30 - cart 30[\s\S]*31 \+ live/);
  await client.keys('2');
  await client.sees('README.md');
  await client.keys('3');
  await client.sees('Start');
  await client.keys('G', 'Enter');
  await client.sees('+ # shop');
  await client.keys('q', '1');
  await client.sees('▌30 - cart 30');
});

test('a viewed file comes back with just its new part, and not for a rebase', async () => {
  const { world, inTask, changed, open } = await reviewing();
  await inTask(THREE_EDITS);
  const client = await open('cart five');
  await client.keys('Space', 'Space');
  await client.sees(/2\/2 viewed[\s\S]*All viewed/);
  expect(await changed('--scope', 'unseen')).toEqual([]);

  await sh(world, world.repo, `${replace('cart.txt', 'cart 15', 'from main')}; git commit -qam Main`);
  await inTask('git commit -qam Work; git rebase -q main');
  expect(await changed('--scope', 'unseen')).toEqual([]);
  await inTask(`${replace('cart.txt', 'cart 40', 'forty')}; git checkout -q main src/tax.txt`);
  expect(await changed('--scope', 'unseen')).toEqual(['-cart 40', '+forty', '-duty', '+tax 20']);
  await client.sees(/2 files +\+2 -2/);
  await client.type('fcart\r');
  expect(await client.sees(/new since viewed[\s\S]*\+ forty/)).not.toContain('thirty');

  await client.keys('V');
  await client.sees('1/1 viewed');
  await client.keys('Space');
  await client.sees(/1 file +\+3 -3/);

  // A viewed file is gone once its directory is a link, whatever the link leads to.
  await inTask('mkdir lib; echo mine >lib/new.txt');
  await client.sees('new.txt');
  await client.keys('V');
  await client.sees('2/2 viewed');
  await inTask('mkdir ~/other; echo theirs >~/other/new.txt; rm -r lib; ln -s ~/other lib');
  const unseen = await changed('--scope', 'unseen');
  expect(unseen).toContain('-mine');
  expect(unseen).not.toContain('+theirs');
});

test('hunks, lines and files are staged, discarded and committed, and a discard is undone', async () => {
  const { agent, inTask, open } = await reviewing();
  await inTask(`${THREE_EDITS}; printf 'a\\nb\\nc' >new.txt`);
  const staged = async () => (await inTask('git diff --cached -U0')).split('\n').filter((line) => /^[+-]\w/.test(line));
  const client = await open('cart five');
  await client.keys('U', 's');
  await client.sees(/Staged 1[\s\S]*Unstaged 2[\s\S]*Untracked 1/);
  expect(await staged()).toEqual(['-cart 5', '+cart five']);
  await client.type('fnew\rvjs');
  await expect.poll(staged).toEqual(['-cart 5', '+cart five', '+a', '+b']);
  await client.keys('A');
  await client.sees('Staged 3');
  await client.type('fcart\rs');
  await expect.poll(staged).toEqual(['-cart 30', '+thirty', '+a', '+b', '+c', '-tax 20', '+duty']);
  await client.keys('R');
  await client.stopsSeeing('Staged');

  const before = filesIn(agent.worktree);
  await client.type('fcart\rg]]dy');
  await client.sees('Discarded.');
  expect(filesIn(agent.worktree)['cart.txt']).toBe(numbered('cart', 40).replace('cart 5', 'cart five'));
  await client.type('fnew\rDy');
  await client.stopsSeeing('new.txt');
  for (const what of ['new.txt', '2 lines of cart.txt']) {
    await client.keys('u');
    await client.sees(`Undo the discard of ${what}`);
    await client.keys('y');
    await client.sees(`Undid the discard of ${what}`);
  }
  expect(filesIn(agent.worktree)).toEqual(before);

  // A yes is never applied to lines that the person has not seen.
  await client.type('ftax\rd');
  await client.sees('Discard 2 changed lines of src/tax.txt?');
  await inTask('echo more >>src/tax.txt');
  await client.keys('y');
  await client.sees('has changed since it was shown');

  await client.type('ftax\raCTax rates\r');
  await client.sees('Committed 1 file.');
  expect(await inTask('git show --stat --format=%s')).toMatch(/^Tax rates\s+src\/tax.txt \| 3/);
  await inTask('echo KEY=1 >.env');
  await client.keys('C');
  await client.sees('.env is named like a file of secrets. Commit anyway?');
});

test('outside a task the checkout is reviewed, and its line ends survive a discard and its undo', async () => {
  const world = await createWorld();
  const original = numbered('line', 30).replaceAll('\n', '\r\n');
  await world.write('dos.txt', original);
  await sh(world, world.repo, 'git config core.autocrlf true; git add -A; git commit -qm Dos');
  const edited = original.replace('line 2\r', 'two\r').replace('line 25', 'late');
  const file = await world.write('dos.txt', edited);
  const client = await world.attach();
  await client.type('bough review\r');
  await client.sees(/Uncommitted +1 file +\+2 -2/);
  await client.type('dy');
  await client.sees('Discarded.');
  expect(await readFile(file, 'utf8')).toBe(original.replace('line 25', 'late'));
  expect((await world.bough(['undo'])).stdout).toContain('Undid the discard of 2 lines of dos.txt');
  expect(await readFile(file, 'utf8')).toBe(edited);
});

test('comments follow their lines, outlive the daemon, and reach Claude as one message', async () => {
  const world = await createWorld({ claude: true, cols: 140, rows: 40 });
  await world.write('cart.txt', numbered('cart', 40));
  await sh(world, world.repo, 'git add -A; git commit -qm Files');
  const agent = await TaskAgent.create(world, 'Cart totals');
  const inTask = (script: string) => sh(world, agent.worktree, script);
  await inTask(`${replace('cart.txt', 'cart 5', 'cart five')}; ${replace('cart.txt', 'cart 30', 'thirty')}`);
  const client = await world.attach();
  await client.type(`bough review ${agent.id}\r`);
  await client.sees('cart five');
  await client.type('vjjcUse `digits`\r');
  await client.sees(/Unsent, on lines 5-6[\s\S]*Use `digits`/);
  await client.type(']]jcWhy?\r');
  await client.sees('2 unsent comments');

  await world.bough(['daemon', 'stop']);
  await inTask(`{ echo top; cat cart.txt; } >.new; mv .new cart.txt; ${replace('cart.txt', 'thirty', 'XXX')}`);
  expect(await world.json(['comment', 'ls', agent.id])).toMatchObject([
    { file: 'cart.txt', start: 6, end: 7, hasChanged: false, isSent: false },
    { start: 31, end: 31, hasChanged: true, text: 'Why?' },
  ]);
  await client.sees(/Unsent, on lines 6-7[\s\S]*on line 31, changed since/);
  expect((await world.bough(['comment', 'add', 'cart.txt:99', 'No', '--task', agent.id])).stderr).toContain(
    'has lines 1 to 41',
  );
  await world.json(['comment', 'add', 'cart.txt:1', 'Drop this'], { cwd: agent.worktree });

  await agent.reaches({ activity: 'idle' });
  await client.keys('S');
  await client.sees('Sent 3 comments.');
  const message = [
    '1. cart.txt:1\n```diff\n top\n```\nDrop this',
    '2. cart.txt:6-7\n```diff\n-cart 5\n+cart five\n cart 6\n```\nUse `digits`',
    '3. cart.txt:31 (changed since I read it)\n```diff\n+thirty\n```\nWhy?',
  ].join('\n\n');
  await expect.poll(() => world.api.prompts()).toEqual([expect.stringContaining(message)]);
  expect((await world.bough(['comment', 'send', agent.id])).stderr).toContain('There are no unsent comments');
});
