import { BoughError } from '../../core/errors.ts';
import { isLanding } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { someOf } from '../../core/text.ts';
import type { Git } from '../../drivers/git/git.ts';
import { checkoutsOf, moveBranch, moveFiles, requireRoom, withBranchMove } from '../../drivers/git/move-branch.ts';
import { unpackAll } from '../../drivers/git/objects.ts';
import { isStaged, stageTree } from '../../drivers/git/pending.ts';
import { listBranches, resolveCommit } from '../../drivers/git/repository.ts';
import type { App } from '../app.ts';
import { isMidTurn } from '../snapshots/rewind.ts';
import { requireFiles, takeSnapshot } from '../snapshots/snapshots.ts';
import { withTask } from '../tasks/lifecycle.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { entryOf } from '../trash/entry.ts';
import { restoreEntry } from '../trash/restore.ts';
import type { Action } from '../undo/actions.ts';
import { moverOf, refsHolding, undoPacksOf } from './deliver.ts';
import type { Delivery } from './landing.ts';
import { WORKBENCH_BRANCHES } from './workbench.ts';

/** Why the landing has to stay, if it does. */
async function objectionTo(
  git: Git,
  { base, branch, from, onto, to, work, holders }: Delivery,
): Promise<string | null> {
  const tip = await resolveCommit(git, `refs/heads/${branch}`);
  if (tip && tip !== to && tip !== work.head) return `${branch} has new commits on top of it`;
  if (to === onto) return null;
  for (const twin of (await listBranches(git, [base])).filter(({ isRemote }) => isRemote)) {
    const shared = await git.ask(['merge-base', twin.commit, to]);
    if (shared && (await git.run(['rev-list', '-1', shared, `^${onto}`]))) return `it has been pushed to ${twin.name}`;
  }
  const now = await resolveCommit(git, `refs/heads/${base}`);
  if (now !== to && now !== (from ?? onto)) return `${base} has moved on since`;
  const own = [...holders, `refs/heads/${base}`, `refs/heads/${branch}`, 'refs/stash'];
  const others = (await refsHolding(git, to)).filter(
    (ref) => !own.includes(ref) && !ref.startsWith(`refs/heads/${WORKBENCH_BRANCHES}`),
  );
  const names = someOf(others.map((ref) => ref.replace(/^refs\/\w+\//, '')));
  if (others.some((ref) => ref.startsWith('refs/remotes/'))) return `it has been pushed to ${names}`;
  return others.length ? `${names} ${others.length > 1 ? 'are' : 'is'} built on it` : null;
}

async function checkUndo(app: App, task: Task, git: Git, delivery: Delivery): Promise<void> {
  const { base, from, onto, to, work } = delivery;
  const objection = await objectionTo(git, delivery);
  if (objection) {
    throw new BoughError(
      `The landing of ${labelOf(task)} stays: ${objection}. Use git revert, or bough undo --skip to pass over it.`,
    );
  }
  if (to !== onto) for (const checkout of checkoutsOf(git, base)) await requireRoom(checkout, to, from ?? onto);
  if (entryOf(app, task)) return;
  app.drainSpool();
  const landing = app.landings.get(task.id);
  if (isMidTurn(task) || (landing && isLanding(landing)))
    throw new BoughError(`${labelOf(task)} is ${isMidTurn(task) ? 'at work' : 'landing'} again; stop that first.`);
  requireFiles(task);
  for (const checkout of checkoutsOf(git, delivery.branch)) await requireRoom(checkout, to, work.tree);
}

/** Puts the base back, and the task as it was: its own commits, index and uncommitted files. It is safe to repeat. */
export async function undoLanding(app: App, action: Action, delivery: Delivery, call: Call): Promise<string | null> {
  const { base, from, onto, to } = delivery;
  const known = app.tasks.get(delivery.task) ?? app.trash.all().find(({ task }) => task.id === delivery.task)?.task;
  if (!known) return null;
  const git = moverOf(app, known, delivery, call);
  const mark = (isUnderWay: boolean): void =>
    app.durably(() => app.actions.update(action, { reversal: { type: 'landing', delivery, isUnderWay } }));
  try {
    await app.taskQueue.run(known.uid, async () => {
      await unpackAll(git, undoPacksOf(app, delivery));
      await checkUndo(app, known, git, delivery);
      mark(true);
      if (to !== onto && (await resolveCommit(git, `refs/heads/${base}`)) === to)
        await moveBranch(git, { branch: base, from: to, to: from ?? onto, reason: 'bough undo' });
    });
    // A task that was archived and then removed comes back in two steps.
    for (let entry = entryOf(app, known); entry; entry = entryOf(app, known)) await restoreEntry(app, entry, call);
    const task = app.tasks.get(known.id) as Task;
    await withTask(app, task, () => restoreWork(app, task, git, delivery));
    return `${to === onto ? '' : `${base} is back at ${(from ?? onto).slice(0, 7)}. `}Jump to it with bough open ${task.id}.`;
  } finally {
    mark(false);
  }
}

async function restoreWork(app: App, task: Task, repository: Git, delivery: Delivery): Promise<void> {
  const { branch, to, work, formerBase } = delivery;
  const [git] = checkoutsOf(repository, branch);
  if (work.head !== to && (await resolveCommit(repository, `refs/heads/${branch}`)) === to) {
    if (git) await takeSnapshot(app, task, { kind: 'edits', note: 'Before undoing its landing' });
    await withBranchMove(git ?? repository, { branch, from: to, to: work.head, reason: 'bough undo' }, async () => {
      if (git) await moveFiles(git, to, work.tree);
    });
  }
  // Whatever has been staged since is left so.
  if (git && (await isStaged(git, work.tree))) await stageTree(git, work.staged);
  const landing = app.landings.get(task.id);
  app.transaction(() => {
    if (landing) app.landings.delete(landing);
    app.tasks.update(task, { stage: 'review', base: formerBase });
  });
  app.changeCounter.soon(task);
}
