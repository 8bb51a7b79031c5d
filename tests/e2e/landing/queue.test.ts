import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type DoomedDaemon, startDoomedDaemon } from '../../support/crashes.ts';
import { isAlive, TaskAgent, until } from '../../support/index.ts';
import { linesOf } from '../../support/notices.ts';
import { configure, filesIn, sh, stateOf } from '../../support/work.ts';
import { GATE, gateOf, reconfigure, refusal, shop, subjects, taskWith } from './story.ts';

/** There are some forty steps, and each takes three daemons. `CRASH_STRIDE=1` tries them all. */
const STRIDE = Number(process.env.CRASH_STRIDE ?? 5);

test('a base that moves during verify is verified again, and later edits stay in the task', async () => {
  const world = await shop(`verify: ['git log -1 --format=%T >>~/trees; echo $$ >~/pid', '${GATE}']`);
  const gate = gateOf(world);
  const task = await taskWith(world, 'Slow', 'echo 1 >slow');
  const landing = world.bough(['land', 'slow']);
  await gate.reached();
  expect(await world.json(['ls'])).toMatchObject([{ detail: expect.stringMatching(/^Landing: Verify: /) }]);
  expect(await refusal(world, 'land', 'slow')).toContain('in the queue already');
  await sh(world, world.repo, 'echo 1 >moved; git add .; git commit -qm Moved');
  gate.open();
  expect((await landing).exitCode).toBe(0);
  expect(await subjects(world)).toEqual(['Slow', 'Moved', 'Files', 'Start']);
  expect(await linesOf(`${world.home}/trees`)()).toEqual([
    expect.any(String),
    await world.git(['rev-parse', 'main^{tree}']),
  ]);

  await world.json(['undo']);
  gate.close();
  const again = world.bough(['land', 'slow']);
  await gate.reached();
  await world.write(`${task.worktree}/late`, 'half done');
  gate.open();
  expect((await again).stdout).toContain('Its worktree stays, for 1 untracked file: late');
  expect([existsSync(`${world.repo}/late`), await world.git(['status', '-s'], task.worktree)]).toEqual([
    false,
    '?? late',
  ]);

  // Cancelling and running out of time both end what verify started.
  const before = await stateOf(world, task.worktree);
  const stuck = `verify: 'sleep 300 & echo $! >~/pid; ${GATE}'`;
  const hasEnded = async () => !(await isAlive(Number(readFileSync(`${world.home}/pid`, 'utf8'))));
  await reconfigure(world, stuck);
  gate.close();
  const cancelled = refusal(world, 'land', 'slow');
  await gate.reached();
  await world.json(['landing', 'cancel', 'slow']);
  expect(await cancelled).toContain('Cancelled');
  await until(hasEnded, 'verify to end');
  await reconfigure(world, `${stuck}\nlanding: { timeout: 1s }`);
  expect(await refusal(world, 'land', 'slow')).toContain('did not finish within 1 s');
  await until(hasEnded, 'verify to end');
  expect(await stateOf(world, task.worktree)).toEqual(before);

  // With no set-up, the packages that the agent installed are there, and no other ignored file.
  await sh(
    world,
    task.worktree,
    'printf "node_modules\\nout\\n" >>.gitignore; mkdir node_modules; touch node_modules/a out',
  );
  await reconfigure(world, 'verify: [grep done late, test -e node_modules/a, test ! -e out]');
  expect(await world.json(['verify', 'slow'])).toMatchObject({ passed: true });
  await world.write(`${task.worktree}/late`, 'not yet');
  expect(await refusal(world, 'verify', 'slow')).toContain('Verify failed');
});

test('a working agent is waited for, and is handed its failures a bounded number of times', async () => {
  const notify = `notifications: { desktop: false, when: error, command: 'echo "$BOUGH_MESSAGE" >>~/notices' }`;
  const verify = `verify: 'grep -q good result || ! cat ~/advice'`;
  const world = await shop(`${verify}\nlanding: { fixes: 1 }\n${notify}`, { claude: true });
  const notices = linesOf(`${world.home}/notices`);
  const agent = await TaskAgent.create(world, 'Busy', '--prompt', 'Go [[hold work]]', '--', '--allowedTools', 'Bash');
  await world.api.holding('work');
  await taskWith(world, 'Quick', 'echo good >result');
  await world.json(['land', 'busy', '--no-wait']);
  await world.json(['land', 'quick']);
  await agent.reaches({ detail: 'Lands when its agent is done' });
  await world.write(`${agent.worktree}/result`, 'bad');
  world.api.release('work');
  await expect.poll(notices).toEqual(['Not landed: It conflicts with main in result.']);

  // It is told, does nothing about it, and is not told again.
  expect(await refusal(world, 'land', 'busy', '--fix')).toContain('Not landed. It conflicts');
  expect(world.api.prompts().filter((prompt) => prompt.includes('conflicts with main in result'))).toHaveLength(1);

  // The mock model follows directives, which here reach it in the output of verify.
  await sh(world, agent.worktree, 'rm result; git merge -q main; echo bad >result');
  await world.write('../advice', '[[bash echo very good >result]]\n');
  await world.json(['stop', 'busy']);
  expect(await world.json(['land', 'busy', '--fix'])).toMatchObject([{ state: 'landed', fixes: 1 }]);
  expect(await world.git(['show', 'main:result'])).toBe('very good');
  expect(await notices()).toHaveLength(1);
});

test('a kill at any step of a landing, or of its undo, is seen through by the next daemon', {
  timeout: 600_000,
}, async () => {
  const world = await shop();
  const task = await taskWith(
    world,
    'Precious',
    'echo 1 >a; git add a; git commit -qm A; echo 2 >b; git add b; echo 3 >b',
  );
  await sh(world, world.repo, 'echo 11 >>list; git commit -qam Eleven; echo mine >>notes');
  const state = async () => ({
    files: [filesIn(world.repo), filesIn(task.worktree)],
    git: await sh(world, task.worktree, `for d in . ${world.repo}; do git -C $d status --porcelain=v2 -b; done`),
  });
  const before = await state();
  const summary = 'git log -3 --format=%s; git status -s; cat b; git branch; git worktree list | wc -l | xargs';
  const hasDied = async ({ exit }: DoomedDaemon) => {
    await world.bough(['daemon', 'stop']);
    return (await exit)[1] === 'SIGKILL';
  };
  await world.bough(['daemon', 'stop']);
  const crashes = { land: 0, undo: 0 };
  let daemon = await startDoomedDaemon(world, STRIDE);
  for (let step = STRIDE, hasCrashed = true; hasCrashed; step += STRIDE) {
    // The command starts the next daemon, and waits on.
    expect(await daemon.whileArmed(['land', task.id])).toMatchObject({ exitCode: 0 });
    expect(await sh(world, world.repo, summary)).toBe('Precious\nA\nEleven\n M notes\n3\n* main\n1');
    const landDied = await hasDied(daemon);
    const undoing = await startDoomedDaemon(world, step);
    await undoing.whileArmed(['undo']);
    const undoDied = await hasDied(undoing);
    daemon = await startDoomedDaemon(world, step + STRIDE);
    // An undo that had yet to change anything is not begun again.
    if (step <= 2) await world.json(['undo']);
    expect(await state()).toEqual(before);
    crashes.land += +landDied;
    crashes.undo += +undoDied;
    hasCrashed = landDied || undoDied;
  }
  expect(Math.min(crashes.land, crashes.undo) * STRIDE).toBeGreaterThan(10);
});

test('a task is landed, read about and undone by keys, and closing the popup cancels nothing', async () => {
  const world = await shop();
  await configure(world, `verify: ['${GATE}', '! grep broken list']`);
  const gate = gateOf(world);
  const task = await taskWith(world, 'Cart totals', 'echo broken >>list; echo 1 >cart');
  await world.json(['init', 'tmux']);
  const client = await world.attach({ cols: 80, rows: 24 });
  await client.prefix('a');
  await client.sees('Cart totals');
  await client.keys('M-l');
  expect(await client.sees('New: cart')).toContain('Rebase 2 uncommitted files onto main');
  await client.keys('Enter');
  await client.sees('Landing: Verify');
  await client.keys('Escape');
  await client.stopsSeeing('Landing');
  gate.open();

  await client.prefix('b');
  await client.sees('Not landed: Verify');
  await client.prefix('Left');
  await client.keys('L');
  expect(await client.sees('try again')).toMatch(/ broken +│/);
  await sh(world, task.worktree, 'git checkout list');
  await client.keys('Escape');
  await client.stopsSeeing('try again');

  // A popup opened over the task's own window is no reason to keep its worktree.
  await world.json(['open', task.id]);
  await client.prefix('a');
  await client.sees('Find a task');
  await client.keys('M-l');
  await client.sees('try again');
  await client.keys('Enter');
  await client.sees('› Cart totals');
  await client.keys('Tab', 'C-u');
  await client.type('Add up the cart');
  await client.sees('squash');
  await client.keys('Enter');
  await client.sees('Landed on main');
  expect(existsSync(task.worktree)).toBe(false);
  expect((await subjects(world))[0]).toBe('Add up the cart');
  await client.keys('M-u');
  await client.sees('Undo the landing');
  await client.keys('y');
  await client.sees('Undid');
  expect((await subjects(world))[0]).toBe('Files');
});
