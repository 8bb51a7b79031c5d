import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { TaskSummary } from '../../../src/core/model.ts';
import { NO_SIDEBAR, startDoomedDaemon } from '../../support/crashes.ts';
import { createWorld, Puppet, until } from '../../support/index.ts';
import { comesDue, FAR_OFF, historyReaches, whileDown, workingAgent } from './story.ts';

const DAY = 86_400_000;

test("overlap is judged by the agent's state, and each run's outcome is recorded", async () => {
  const world = await createWorld();
  await Puppet.install(world);
  const prompt = 'Check "$HOME" #{pane_id}\nand `report`';
  await world.json(['auto', 'add', 'check', '--prompt', prompt, '--model', 'haiku']);
  const run = (...flags: string[]) => world.json(['auto', 'run', 'check', ...flags]);
  const first = await workingAgent(world, (await run()).task);
  expect(await first.launch()).toMatchObject({ prompt, args: expect.arrayContaining(['haiku']) });

  await first.asks('npm test');
  for (const _ of [1, 2])
    expect(await world.bough(['auto', 'run', 'check'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('Task 1 was still under way'),
    });
  await historyReaches(world, 'check', [
    { state: 'skipped', times: 2 },
    { state: 'running', activity: 'waiting' },
  ]);

  // Its window and its agent are still there, and no longer in the way.
  await first.finishes('All is well.');
  const second = await workingAgent(world, (await run()).task);
  await world.json(['auto', 'edit', 'check', '--overlap', 'queue']);
  expect(await run()).toMatchObject({ state: 'queued', task: null });
  expect((await world.bough(['auto', 'run', 'check'])).stderr).toContain('already queued');
  expect(await world.json(['ls'])).toHaveLength(2);
  await second.hook('StopFailure', { error: 'server_error', last_assistant_message: 'API Error: 500' });
  const [, queued] = await historyReaches(world, 'check', [
    { state: 'skipped' },
    { state: 'running', task: 3 },
    { state: 'failed', detail: expect.stringContaining('500') },
    { state: 'skipped' },
    { state: 'finished', detail: 'All is well.', cause: 'manual' },
  ]);

  const third = await workingAgent(world, queued?.task);
  await world.json(['auto', 'edit', 'check', '--overlap', 'parallel']);
  expect(await run()).toMatchObject({ state: 'running', task: 4 });
  await world.json(['stop', third.id]);
  await second.finishes('Now it worked.');
  await historyReaches(world, 'check', [{ state: 'running' }, {}, { state: 'stopped' }, { state: 'finished' }, {}, {}]);

  const asAgent = { env: { BOUGH_TASK: first.id, BOUGH_RUN: (await first.launch()).run } };
  for (const words of [
    ['add', '-p', 'x'],
    ['ls'],
    ['run', '1'],
    ['pause', '1'],
    ['resume', '1'],
    ['rm', '1'],
    ['edit', '1', '-p', 'x'],
  ])
    expect((await world.bough(['auto', ...words], asAgent)).exitCode, words[0]).toBe(1);

  await world.json(['auto', 'rm', 'check']);
  expect([await world.json(['auto', 'ls']), await world.json(['auto', 'history'])]).toEqual([[], []]);
  expect(await world.json(['ls'])).toHaveLength(4);
  await world.json(['undo']);
  expect(await world.json(['auto', 'ls'])).toMatchObject([{ name: 'check', prompt, overlap: 'parallel' }]);
  expect(await world.json(['auto', 'history'])).toHaveLength(6);
});

test('a schedule runs with no view open and no tmux up, and catches up once', async () => {
  const world = await createWorld({ tmux: false });
  const agent = `sh -c 'cat "$BOUGH_PROMPT_FILE" >>"$HOME/ran"'`;
  const add = (...args: string[]) => world.bough(['auto', 'add', 'nightly', '-p', 'x', '--agent', agent, ...args]);
  expect(await add('--cron', 'often')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('five fields') });
  expect((await add('--base', 'nowhere')).stderr).toContain('no branch or commit');
  expect((await add('--agent', 'no-such-agent')).stderr).toContain('not found');
  expect((await add(...FAR_OFF)).stdout).toMatch(/Next run .* UTC, in 1[12]h/);
  expect((await add()).stderr).toContain('already an automation');
  expect((await world.bough(['project', 'rm', 'shop'])).stderr).toContain('still has the automation');
  const [{ nextAt }] = await world.json(['auto', 'ls']);

  await comesDue(world, 'nightly', nextAt - 3 * DAY);
  await world.bough(['daemon', 'start']);
  await until(() => existsSync(join(world.home, 'ran')), 'the missed run');
  await historyReaches(world, 'nightly', [{ cause: 'catch-up', times: 3, state: 'finished' }]);
  expect(await world.tmux('list-windows', '-a', '-F', '#W')).toContain('nightly');

  const soon = Date.now() + 3000;
  await comesDue(world, 'nightly', soon);
  await world.bough(['daemon', 'start']);
  await until(() => readFileSync(join(world.home, 'ran'), 'utf8') === 'xx', 'the timer');
  const [timed] = await historyReaches(world, 'nightly', [{ cause: 'schedule', dueAt: soon, state: 'finished' }, {}]);
  expect(timed?.startedAt).toBeGreaterThanOrEqual(soon);

  expect(await world.json(['auto', 'pause', 'night'])).toMatchObject({ paused: true, nextAt: null });
  expect(await world.json(['auto', 'edit', 'night', '--model', 'opus'])).toMatchObject({ nextAt: null });
  expect(await world.json(['auto', 'resume', 'night'])).toMatchObject({ paused: false, nextAt });

  // A full history, and a start that fails.
  await whileDown(
    world,
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 300)
     INSERT INTO automationRuns (automationId, uid, cause, state, detail, dueAt, times) SELECT 1, i, 'schedule', 'finished', '', i, 1 FROM n;
     UPDATE automations SET base = 'deleted', nextAt = ${Date.now()}`,
  );
  const failed = { state: 'failed', detail: expect.stringContaining('"deleted"') };
  await expect.poll(() => world.json(['auto', 'history', '-n', '1']), { timeout: 20_000 }).toMatchObject([failed]);
  expect((await world.json(['auto', 'history', '-n', '1000'])).length).toBeLessThanOrEqual(202);
  expect(await world.json(['auto', 'edit', 'nightly', '--cron', ''])).toMatchObject({ cron: null, nextAt: null });
});

test('a crash between due and started neither doubles nor loses the run', async () => {
  const world = await createWorld({ tmux: false });
  await world.write(join(world.env.BOUGH_HOME ?? '', 'config.yaml'), `${NO_SIDEBAR}\nworktrees: { spare: false }`);
  await world.json([
    'auto',
    'add',
    'job',
    '-p',
    'x',
    '--agent',
    `sh -c 'echo "$BOUGH_TASK" >>"$HOME/ran"'`,
    ...FAR_OFF,
  ]);
  const expected: object[] = [];
  const ranOnceMore = async () => {
    expected.push({ state: 'finished' });
    await historyReaches(world, 'job', expected);
    expect(readFileSync(join(world.home, 'ran'), 'utf8')).toBe(expected.map((_, index) => `${index + 1}\n`).join(''));
  };
  const claim = (uid: string) =>
    `INSERT INTO automationRuns (automationId, uid, cause, state, detail, dueAt, times) VALUES (1, '${uid}', 'schedule', 'starting', '', 1, 1)`;

  // With the run recorded, and no task yet.
  await whileDown(world, claim('a'));
  await ranOnceMore();

  // With its task recorded too, and not yet queued.
  await world.json(['new', '--backlog', '-p', 'x', '--agent', `sh -c 'echo "$BOUGH_TASK" >>"$HOME/ran"'`]);
  await whileDown(world, `UPDATE tasks SET uid = 'b' WHERE id = 2; ${claim('b')}`);
  await ranOnceMore();

  // While its worktree is made, and once its window is.
  for (const step of [2, 8]) {
    await comesDue(world, 'job', Date.now());
    await world.write(join(world.scratch, 'armed'), '');
    const { exit } = await startDoomedDaemon(world, step);
    expect(await exit).toEqual([null, 'SIGKILL']);
    await ranOnceMore();
  }
});

test('old runs that changed nothing are tidied away, and those with work stay', async () => {
  const world = await createWorld();
  await world.write('.gitignore', 'notes\n');
  await world.git(['add', '.']);
  await world.git(['commit', '-qm', 'Ignore notes']);
  await world.program(
    'job',
    'case $BOUGH_TASK in 1) echo x >new ;; 2) git commit -q --allow-empty -m x ;; 3) echo x >notes ;; esac',
  );
  await world.json(['auto', 'add', 'job', '-p', 'x', '--agent', 'job', '--overlap', 'parallel']);
  for (let count = 0; count < 7; count++) await world.json(['auto', 'run', 'job']);
  await historyReaches(world, 'job', Array(7).fill({ state: 'finished' }));
  const ids = async (...words: string[]) => (await world.json<TaskSummary[]>(words)).map(({ id }) => id).sort();
  await expect.poll(() => ids('ls'), { timeout: 20_000 }).toEqual([1, 2, 5, 6, 7]);
  expect(await ids('trash', 'ls')).toEqual([3, 4]);
  expect((await world.git(['worktree', 'list'])).match(/\[.*job/g)).toHaveLength(5);
  expect((await world.bough(['undo'])).stderr).toContain('nothing to undo');

  // Ten more have been tidied since.
  await whileDown(
    world,
    `WITH RECURSIVE n(i) AS (SELECT 100 UNION SELECT i + 1 FROM n WHERE i < 109)
     INSERT INTO automationRuns (automationId, uid, taskId, cause, state, detail, dueAt, times, fate)
     SELECT 1, i, i, 'schedule', 'finished', '', i, 1, 'removed' FROM n`,
  );
  await expect.poll(() => ids('trash', 'ls'), { timeout: 20_000 }).toEqual([3]);
  expect((await world.json(['trash', 'ls']))[0].keptFor).toEqual([expect.stringContaining('notes')]);
  expect(await ids('ls')).toEqual([1, 2]);
});
