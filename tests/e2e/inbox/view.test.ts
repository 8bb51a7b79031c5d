import { expect, test } from 'vitest';
import { createWorld, Puppet } from '../../support/index.ts';
import { decisionOf, entryFor, inboxOf } from './support.ts';

test('requests are read in full and answered by key or click, and a shifting list misdirects nothing', async () => {
  const world = await createWorld({ cols: 100, rows: 30 });
  await world.bough(['init', 'tmux']);
  const [shell, editor] = [
    await Puppet.start(world, 'Deploy'),
    await Puppet.start(world, 'Totals', '--permission-mode', 'bypassPermissions'),
  ];
  for (const puppet of [shell, editor]) await puppet.works();
  const client = await world.attach();

  const script = [...Array.from({ length: 25 }, (_, step) => `step ${step}`), 'rm -rf last'].join('\n');
  const deploy = shell.requests('Bash', { command: script, dangerouslyDisableSandbox: true });
  const { id } = await entryFor(world, 'step 0');
  const file_path = await world.write(`${editor.worktree}/cart.ts`, `${'// note\n'.repeat(40)}const total = 1;\n`);
  const edit = editor.requests('Edit', { file_path, old_string: '= 1', new_string: '= 2' });
  await entryFor(world, 'cart.ts');

  // The picker opens it at the selected task's request.
  await client.prefix('a');
  await client.sees('Totals');
  await client.type('Totals');
  await client.sees('1/2');
  await client.keys('M-i');
  await client.sees(/▌! Totals[\s\S]*41 - const total = 1;.*\n.*41 \+ const total = 2;/);
  await client.keys('k');
  expect(await client.sees('↓ more')).not.toContain('rm -rf last');
  await client.keys('Space');
  await client.sees(/rm -rf last[\s\S]*"dangerouslyDisableSandbox": true/);

  // It is answered elsewhere while a reason is being typed.
  await client.keys('r');
  await client.type('Too risky');
  await client.sees('Too risky');
  await world.json(['answer', id, 'deny']);
  expect(await decisionOf(deploy)).toMatchObject({ behavior: 'deny' });
  await client.sees('No longer waiting');
  await client.keys('Enter');
  await client.sees('may have been answered');
  await client.keys('Escape');
  await client.stopsSeeing('Too risky');
  await client.keys('y');
  await client.sees('no longer waiting, so nothing was sent');
  expect(await inboxOf(world)).toMatchObject([{ task: editor.task.id }]);

  // A key that is pressed twice answers once.
  const questions = [{ question: 'Which region?', options: [{ label: 'North' }, { label: 'South' }] }];
  const question = shell.requests('AskUserQuestion', { questions });
  await client.sees('2 waiting');
  await client.keys('j');
  await client.sees(/▌! Totals[\s\S]*y allow/);
  await client.keys('n', 'n');
  await client.sees('only just appeared');
  expect(await decisionOf(edit)).toMatchObject({ behavior: 'deny' });
  const lines = (await client.sees('1-2 choose')).split('\n');
  await client.click(
    20,
    lines.findIndex((line) => line.includes('South')),
  );
  expect((await decisionOf(question)).updatedInput).toEqual({ questions, answers: { 'Which region?': 'South' } });
  await client.sees('Nothing is waiting for you.');
  await client.keys('q');
  await client.stopsSeeing('Nothing is waiting');

  // Typed in a shell, it runs there, unless JSON is asked for.
  const plan = shell.requests('ExitPlanMode', { plan: '# Roll out\n\n- **Back up** first\n' });
  await entryFor(world, 'plan');
  await client.type('bough inbox --json; bough inbox\n');
  expect(await client.sees(/Roll out[\s\S]*Back up first[\s\S]*y approve/)).not.toContain('**');
  await client.keys('q');
  await client.sees('"kind": "plan"');

  // The sidebar opens it in a popup.
  await client.prefix('b');
  await client.sees(/^▌! Deploy/m);
  await client.prefix('Left');
  await expect.poll(() => client.activePane()).not.toBe(world.pane);
  await client.keys('i');
  await client.sees('y approve');
  await client.keys('y');
  expect(await decisionOf(plan)).toMatchObject({ behavior: 'allow', updatedInput: { plan: expect.any(String) } });

  // A message to an agent that bypasses permissions waits here too.
  const maker = { BOUGH_TASK: editor.id, BOUGH_RUN: (await editor.launch()).run };
  const child = await world.json(['new', 'Helper', '--backlog'], { env: maker });
  const env = { BOUGH_TASK: String(child.id), BOUGH_RUN: 'run' };
  const { held } = await world.json(['send', editor.id, 'Drop the table'], { env });
  expect(await inboxOf(world)).toMatchObject([{ id: held, kind: 'message', task: editor.task.id }]);
  await client.sees(/message[\s\S]*Drop the table[\s\S]*y allow/);
  await client.keys('n');
  await client.sees('Totals: Denied.');
  expect(await inboxOf(world)).toEqual([]);
});
