import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { TaskSummary } from '../../../src/core/model.ts';
import { NO_SIDEBAR, startDoomedDaemon } from '../../support/crashes.ts';
import { createWorld, until, type World } from '../../support/index.ts';
import { configure, filesIn, restingTask, sh, stateOf } from '../../support/work.ts';

const LONG = { timeout: 240_000 };

/**
 * Runs a command against a daemon that dies at its first step, then its second, and so on until one lives.
 * `settle` runs on the next daemon: it checks what is left, and prepares the next try.
 */
async function crashAtEveryStep(world: World, command: () => string[], settle: () => Promise<void>): Promise<number> {
  await world.bough(['daemon', 'stop']);
  for (let step = 1; ; step++) {
    const { pid, exit, whileArmed } = await startDoomedDaemon(world, step);
    await settle();
    const { exitCode } = await whileArmed(command());
    if (exitCode !== 0) {
      expect((await exit)[1]).toBe('SIGKILL');
      continue;
    }
    // It may have died of other work just before, and left the command to the next daemon.
    if ((await world.json(['daemon', 'status'])).pid !== pid) {
      await world.bough(['daemon', 'stop']);
      continue;
    }
    await settle();
    return step - 1;
  }
}

for (const spare of [false, true]) {
  test(
    `a kill at any step of making a task ${spare ? 'from a spare' : 'afresh'} leaves all of it or only its prompt`,
    LONG,
    async () => {
      const world = await createWorld();
      await configure(world, `worktrees: { spare: ${spare} }\n${NO_SIDEBAR}`);
      await sh(world, world.repo, 'echo .env >.gitignore; git add .; git commit -qm Ignore; echo KEY=1 >.env');
      let made = 0;
      const settle = async () => {
        await world.json(['project', 'add']);
        const hasSpare = async () =>
          readdirSync(`${world.repo}/.git/bough`).length && (await world.json(['project', 'ls']))[0].spare === 'ready';
        if (spare) await until(() => hasSpare().catch(() => false), 'a spare');
        const tasks = await world.json<TaskSummary[]>(['ls']);
        const started = tasks.filter((task) => task.worktree);
        expect(tasks).toHaveLength(made);
        const listed = await sh(
          world,
          world.repo,
          "git branch --format='%(refname:short) %(worktreepath)'; git worktree prune -nv 2>&1",
        );
        expect(listed.split('\n').sort()).toEqual(
          [`main ${world.repo}`, ...started.map((task) => `${task.branch} ${task.worktree}`)].sort(),
        );
        const admins = `${world.repo}/.git/worktrees`;
        expect(existsSync(admins) ? readdirSync(admins) : []).toHaveLength(started.length);
        const latest = tasks.at(-1);
        if (!latest) return;
        expect(
          readdirSync(`${world.env.BOUGH_HOME}/worktrees/shop`).filter((name) => !name.startsWith('.')),
        ).toHaveLength(started.length);
        const task = await world.json(['start', String(latest.id)]);
        expect(filesIn(task.worktree)).toEqual(filesIn(world.repo));
        const agents = await world.tmux('list-panes', '-a', '-F', '#{pane_start_command}');
        expect(agents.split('\n').filter((line) => line.includes(`/tasks/${task.id}/launch`))).toHaveLength(1);
        await expect.poll(() => world.paneText(task.pane)).toContain(`Prompt ${made}`);
        if (spare) await until(() => hasSpare().catch(() => false), 'a spare');
      };
      const command = () => ['new', '--prompt', `Prompt ${++made}`, '--agent', 'cat "$BOUGH_PROMPT_FILE" -'];
      expect(await crashAtEveryStep(world, command, settle)).toBeGreaterThan(5);
    },
  );
}

for (const step of ['removal', 'restore']) {
  test(`a kill at any step of a ${step} leaves the worktree whole, in place or in the trash`, LONG, async () => {
    const world = await createWorld();
    await configure(world, `worktrees: { spare: false }\n${NO_SIDEBAR}`);
    await sh(world, world.repo, 'echo .env >.gitignore; git add .; git commit -qm Ignore');
    const task = await restingTask(world, 'Precious');
    await sh(world, task.worktree, 'echo staged >a; git add a; echo unstaged >a; echo KEY=1 >.env; echo new >b');
    const before = await stateOf(world, task.worktree);
    const settle = async () => {
      const [listed, trashed] = await Promise.all([world.json(['ls']), world.json(['trash', 'ls'])]);
      expect([listed.length + trashed.length, existsSync(task.worktree)]).toEqual([1, listed.length === 1]);
      if (trashed.length) await world.json(['undo']);
      expect(await stateOf(world, task.worktree)).toEqual(before);
      await world.git(['fsck', '--no-dangling']);
      await world.json(step === 'removal' ? ['open', task.id] : ['rm', task.id, '--force']);
    };
    const command = () => (step === 'removal' ? ['rm', task.id, '--force'] : ['undo']);
    expect(await crashAtEveryStep(world, command, settle)).toBeGreaterThan(5);
  });
}

test("a checkout that was killed with git's lock on it is rolled back, its git ended first", async () => {
  const world = await createWorld();
  await sh(
    world,
    world.repo,
    `echo '*.md filter=slow' >.gitattributes; git add .; git commit -qm Slow
    git config filter.slow.smudge 'echo $$ >"$HOME/filter.pid"; exec sleep 300'`,
  );
  const { pid } = await world.json(['daemon', 'start']);
  const creating = world.bough(['new', 'Stuck', '--agent', 'true']);
  await until(() => existsSync(`${world.home}/filter.pid`), 'the checkout to begin');
  await world.write('.git/worktrees/stuck-1/locked', 'initializing');
  process.kill(pid, 'SIGKILL');
  await creating;

  expect(await world.json(['ls'])).toMatchObject([{ title: 'Stuck', stage: 'backlog', worktree: null }]);
  expect(await sh(world, world.repo, 'git worktree list | wc -l | xargs; git branch')).toBe('1\n* main');
  expect((await world.run('sh', ['-c', 'ps -o stat= -p "$(cat ../filter.pid)"'])).stdout).toMatch(/^(Z.*)?$/);
});
