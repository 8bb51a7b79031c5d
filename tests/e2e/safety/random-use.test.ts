import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createWorld, type World } from '../../support/index.ts';
import { collectGarbage, configure, filesIn, restingTask, sh, stateOf } from '../../support/work.ts';

const file = fc.constantFrom('README.md', 'a', 'd/b', 'd/e/c', '.env', 'two words');
const steps = fc.array(
  fc.oneof(
    { weight: 4, arbitrary: fc.record({ type: fc.constant('edit'), file, bytes: fc.uint8Array({ maxLength: 12 }) }) },
    fc.record({ type: fc.constant('delete'), file }),
    fc.record({ type: fc.constantFrom('stage', 'commit', 'detach', 'gc') }),
    { weight: 2, arbitrary: fc.record({ type: fc.constant('snapshot') }) },
    { weight: 2, arbitrary: fc.record({ type: fc.constantFrom('rm', 'archive'), force: fc.boolean() }) },
    { weight: 2, arbitrary: fc.record({ type: fc.constant('rewind'), pick: fc.nat() }) },
    { weight: 2, arbitrary: fc.record({ type: fc.constant('undo') }) },
  ),
  { minLength: 14, maxLength: 20 },
);

type Steps = typeof steps extends fc.Arbitrary<infer T> ? T : never;
type Files = Record<string, string>;

const GIT_STEPS: Record<string, string> = {
  stage: 'git add -A',
  commit: 'git add -A; git commit -q --allow-empty -m Work',
  detach: 'git switch -q --detach',
};

/** Plays the steps on one task beside a model of what it must hold, and at the end fetches every state back. */
async function play(world: World, name: string, sequence: Steps) {
  const project = await world.makeRepo(name);
  await sh(world, project, 'echo .env >.gitignore; git add .; git commit -qm Ignore');
  const { id, worktree } = await restingTask(world, name, '--project', project);
  const tracked = (): Files =>
    Object.fromEntries(Object.entries(filesIn(worktree)).filter(([path]) => path !== '.env'));
  /** Every set of files that bough has been asked to keep, or has overwritten. */
  const promised: Files[] = [];
  const snapshots = new Map<number, Files>();
  /** For each rewind not yet undone, what it changed and what was there before. */
  const rewinds: Record<string, string | undefined>[] = [];
  let away: Awaited<ReturnType<typeof stateOf>> | null = null;

  const undo = async () => {
    const changed = away ? undefined : rewinds.pop();
    if (changed) promised.push(tracked());
    const expected = changed && { ...filesIn(worktree), ...changed };
    expect((await world.bough(['undo'], { cwd: project })).exitCode).toBe(away || changed ? 0 : 1);
    if (away) expect(await stateOf(world, worktree)).toEqual(away);
    if (expected) expect(filesIn(worktree)).toEqual(expected);
    away = null;
  };

  for (const step of sequence) {
    if (step.type === 'gc') {
      await collectGarbage(world, project);
      continue;
    }
    if (away || step.type === 'undo') await undo();
    if (step.type in GIT_STEPS) await sh(world, worktree, GIT_STEPS[step.type] ?? '');
    else if ('bytes' in step) await world.write(`${worktree}/${step.file}`, step.bytes);
    else if ('file' in step) await sh(world, worktree, `rm -f '${step.file}'`);
    else if (step.type === 'snapshot') snapshots.set((await world.json(['snapshot', id])).id, tracked());
    else if ('force' in step) {
      const before = await stateOf(world, worktree);
      const isSafe = !(await sh(world, worktree, `git status --short; git rev-list HEAD ${name} --not main`));
      const { exitCode } = await world.bough([step.type, id, ...(step.force ? ['--force'] : [])]);
      expect([exitCode === 0, existsSync(worktree)]).toEqual([step.force || isSafe, exitCode !== 0]);
      if (exitCode === 0) away = before;
    } else if ('pick' in step && snapshots.size) {
      const [to, target] = [...snapshots][step.pick % snapshots.size] as [number, Files];
      const [before, secret] = [tracked(), filesIn(worktree)['.env']];
      await world.json(['rewind', id, '--to', String(to)]);
      expect(filesIn(worktree)).toEqual({ ...target, '.env': secret });
      const differing = Object.keys({ ...before, ...target }).filter((path) => before[path] !== target[path]);
      if (differing.length) rewinds.push(Object.fromEntries(differing.map((path) => [path, before[path]])));
      promised.push(before);
    }
  }

  await collectGarbage(world, project);
  if (away) await undo();
  const restorable: Files[] = [];
  for (const snapshot of await world.json(['rewind', id])) {
    await world.json(['rewind', id, '--to', String(snapshot.id)]);
    restorable.push(tracked());
  }
  for (const files of [...promised, ...snapshots.values()]) expect(restorable).toContainEqual(files);
  await world.git(['fsck', '--no-dangling'], project);
}

test('after any sequence of edits, commits, removals, rewinds and undos, all work is there', {
  timeout: 240_000,
}, async () => {
  const world = await createWorld();
  await configure(world, 'worktrees: { spare: false }');
  let round = 0;
  const property = fc.asyncProperty(steps, (sequence) => play(world, `round-${++round}`, sequence));
  const { SEED = '20270103', RUNS = '6' } = process.env;
  await fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true });
});
