import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Puppet } from '../../support/index.ts';
import { configure } from '../../support/work.ts';
import { boardWorld, counts } from './support.ts';

test('a card is written, edited and dispatched, crosses the board by itself, and lands', async () => {
  const { world, client } = await boardWorld({ env: { EDITOR: 'my-editor' } });
  await world.program('my-editor', 'printf "Cart totals\\n\\nRound half up\\n" >"$1"');
  await client.prefix('B');
  await client.sees('No tasks yet. Press n');
  await client.keys('n');
  await client.sees(/Title +from the prompt +Project +shop/);
  await client.type('Add it up\tTotals\tbu\x13');
  await client.sees(/▌· Totals.*\n.▌ +#1 bug/);

  await client.keys('e');
  await client.sees(/Add it up[\s\S]*Title +Totals[\s\S]*save/);
  await client.keys('Tab', 'Tab', 'C-u', 'Enter');
  await client.sees(/▌ +#1 +│/);
  await client.keys('C-g');
  await client.sees('▌· Cart totals');
  await client.keys('I');
  await client.sees(/#1 Cart totals[\s\S]*Round half up/);
  await client.keys('q', 's');
  await client.sees(counts(0, 1, 0, 0));
  const agent = new Puppet(world, await world.json(['show', '1']));
  expect((await agent.launch()).prompt).toBe('Round half up');
  await agent.hook('SessionStart', { source: 'startup' });
  await world.write(join(agent.worktree, 'cart.txt'), 'sum\n');
  await agent.finishes('Rounded.');
  await client.sees(counts(0, 0, 1, 0));

  // What cannot be saved from the editor is not lost.
  await world.program('my-editor', 'printf "Cart totals\\n\\nToo late\\n" >"$1"');
  await client.keys('C-g');
  await client.sees(/Too late[\s\S]*already has its prompt/);
  await client.keys('Escape');
  await client.sees(counts(0, 0, 1, 0));
  await client.keys('v');
  await client.sees('cart.txt');
  await client.keys('q');
  await client.sees(counts(0, 0, 1, 0));

  await client.keys('W', 'Enter');
  await client.sees('Land Cart totals');
  await client.keys('Enter');
  await client.sees(counts(0, 0, 0, 1));
  await client.sees('Landed on main');
  expect(await world.git(['show', 'main:cart.txt'])).toBe('sum');

  await client.keys('D');
  await client.stopsSeeing('Backlog');
  const quick = new Puppet(world, await world.json(['show', '2']));
  expect(await client.activePane()).toBe(quick.pane);
  await quick.hook('UserPromptSubmit', { prompt: 'Speed up the search', prompt_id: '1' });
  await quick.reaches({ title: 'Speed up the search' });
});

test('cards are reordered, filtered, searched, marked and acted on together', async () => {
  const { world, client, backlog } = await boardWorld();
  const blog = await world.makeRepo('blog');
  await backlog('Alpha', '--tag', 'bug');
  await backlog('Beta');
  await backlog('Gamma');
  await backlog('Post', '--project', blog);
  const asking = await Puppet.start(world, 'Asking');
  await asking.asks('npm test');
  await client.type('bough board\r');
  await client.sees(counts(4, 1, 0, 0));
  await client.keys('J');
  await client.sees(/Beta[\s\S]*▌· Alpha[\s\S]*Gamma/);

  await client.keys('!');
  await client.sees(counts(0, 1, 0, 0));
  await client.type('!Fbug\r');
  await client.sees(/\[bug\].*\n Backlog 1 +Running 0/);
  await client.type('Fevery\r/gam');
  await client.sees(/Backlog 1 [\s\S]*▌· Gamma/);
  await client.keys('Escape');
  await client.sees(counts(4, 1, 0, 0));
  await client.keys('D');
  await client.sees('2 projects');
  await client.keys('C-c');
  await client.type('Fshop\rg  ');
  await client.sees('[shop] [2 marked]');
  await client.type('Tchore\r');
  await client.sees(/#2 chore[\s\S]*#1 chore/);
  await client.stopsSeeing('marked');

  await client.keys('V', 'd');
  await client.sees('Remove 3 tasks?');
  await client.keys('y');
  await client.sees('Removed 3 tasks');
  await client.keys('u');
  await client.sees('Undo the removal of 3 tasks?');
  await client.keys('y');
  await client.sees(counts(3, 1, 0, 0));

  await client.type('g  >');
  await client.sees(counts(1, 3, 0, 0));
  await client.stopsSeeing('marked');
  // The running one is refused, and stays marked.
  await client.click(
    24,
    (await client.screen()).split('\n').findIndex((line) => line.includes('Asking')),
  );
  await client.type(' <');
  await client.sees(/1 marked[\s\S]*is running; end it/);
  await client.type('>');
  await client.sees(counts(1, 2, 1, 0));
  await client.keys('o');
  await expect.poll(() => client.activePane()).toBe(asking.pane);
});

test('epics nest, show their progress and what each subtask waits for; attempts are compared', async () => {
  const { world, client, backlog } = await boardWorld({ cols: 120, rows: 36 });
  await backlog('Checkout', '--tag', 'epic');
  await backlog('Schema', '--parent', '1');
  await backlog('Payments', '--parent', '1');
  await backlog('Cards', '--parent', '3');
  await client.prefix('B');
  await client.sees(/Backlog 1 [\s\S]*#1 0\/2/);
  await client.keys('Enter');
  await client.sees(/Tasks › Checkout 0\/2[\s\S]*Payments[\s\S]*After task 2/);
  await client.keys('n');
  await client.sees(/Project +shop[\s\S]*Epic +1 Checkout/);
  await client.type('\tReceipts\t\t\t\t2\x13');
  await client.sees('▌· Receipts');
  expect(await world.json(['show', '5'])).toMatchObject({ parent: 1, after: [2] });
  await client.keys('k', 'I');
  await client.sees(/Waits for\s.*\n.*#2 Schema[\s\S]*Subtasks.*\n.*#4 Cards/);
  await client.keys('q', 'Enter');
  await client.sees(/Checkout › Payments[\s\S]*▌· Cards/);
  await client.keys('Escape');
  await client.sees('▌· Payments');
  await client.keys('Escape');
  await client.sees('▌· Checkout');

  await client.keys('s');
  await client.sees(counts(0, 1, 0, 0));
  await expect.poll(async () => (await world.json(['show', '2'])).pane).toBeTruthy();
  const schema = new Puppet(world, await world.json(['show', '2']));
  await schema.asks('psql');
  await client.sees(/#1 0\/3.*\n.*! 1/);
  await client.keys('!');
  await client.sees(/▌! Schema[\s\S]*in Checkout/);
  await client.keys('Enter');
  await client.sees(/Checkout +0\/3[\s\S]*! └ Schema/);

  await configure(world, 'verify: test -e good\n');
  const { attempts } = await world.json([
    'new',
    'Sort',
    '-p',
    'Sort it',
    '--agent',
    'touch bad',
    '--agent',
    'touch good',
  ]);
  for (const { id } of attempts) await world.json(['wait', String(id), '--until', 'stopped']);
  await client.prefix('B');
  await client.sees('Backlog');
  await client.type('/sort\rc');
  await client.sees(/6 touch bad +failed[\s\S]*7 touch good +passed/);
  await client.keys('j', 'K', 'y');
  await client.sees('Kept task 7');
  expect(await world.json(['show', '7'])).toMatchObject({ title: 'Sort' });
  expect((await world.bough(['show', '6'])).exitCode).toBe(1);
});
