import { join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { taskDirectory } from '../../core/paths.ts';
import { excerpt, plural } from '../../core/text.ts';
import { makeDirectory } from '../../drivers/files.ts';
import type { Git } from '../../drivers/git/git.ts';
import { moveBranch, moveFiles, requireRoom, withBranchMove } from '../../drivers/git/move-branch.ts';
import { packCommits, withScratchObjects } from '../../drivers/git/objects.ts';
import { carrierOf, isStaged, stageTree, withIndexCopy } from '../../drivers/git/pending.ts';
import { isAncestor, resolveCommit } from '../../drivers/git/repository.ts';
import { viewersOf } from '../../drivers/mux/layout.ts';
import { showMessage } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import { projectOf, tasksOf } from '../projects/project.ts';
import { takeSnapshot } from '../snapshots/snapshots.ts';
import { gitOf, labelOf, type Task } from '../tasks/task.ts';
import { inspectRemoval } from '../trash/guard.ts';
import { removeHeldTask } from '../trash/remove.ts';
import { recordAction } from '../undo/actions.ts';
import { making } from '../workspace/workers.ts';
import { type Delivery, endLanding, type Landing } from './landing.ts';

/** Holds the objects that undoing a landing needs, which `git gc` would otherwise take. */
export function undoPacksOf(app: App, { task, work }: Delivery): string {
  return join(taskDirectory(app.paths, task), 'landed', work.tip);
}

/** git in the task's project, marked so that the next daemon can wait for a move that this one began. */
export function moverOf(app: App, task: Task, delivery: Delivery, { caller }: Call): Git {
  return making(undoPacksOf(app, delivery), gitOf(app, task, caller), projectOf(app, task).path);
}

export async function refsHolding(git: Git, commit: string): Promise<string[]> {
  return (await git.run(['for-each-ref', '--format=%(refname)', '--contains', commit])).split('\n').filter(Boolean);
}

/** Checks that the task can follow the base, and keeps what an undo needs. The caller holds the task's turn. */
export async function prepareDelivery(app: App, task: Task, delivery: Delivery, call: Call): Promise<void> {
  const { work, to } = delivery;
  const git = gitOf(app, task, call.caller);
  await withIndexCopy(git, async (copy) => {
    await stageTree(copy, work.tree);
    await requireRoom(copy, work.tree, to);
  });
  await takeSnapshot(app, task, { kind: 'edits', note: 'Before landing', git });
  const packs = undoPacksOf(app, delivery);
  makeDirectory(packs, 0o700);
  const tips = [work.tip, await carrierOf(git, work.staged, work.head)];
  await withScratchObjects(git, { parent: packs }, (scratch) => packCommits(scratch, packs, tips, [to]));
}

/**
 * Moves the base, then brings the task up to it. Every step is safe to repeat, so this also finishes what a crash
 * cut short. False if the base has moved elsewhere meanwhile. The caller holds the task's turn.
 */
export async function deliver(app: App, task: Task, landing: Landing, call: Call): Promise<boolean> {
  const delivery = landing.delivery as Delivery;
  const { base, onto, to } = delivery;
  const repository = moverOf(app, task, delivery, call);
  if (to !== onto && !(await moveBase(repository, task, delivery))) return false;

  if (!landing.landedAs) {
    app.durably(() => {
      recordAction(app, task.projectId, `the landing of ${labelOf(task)}`, { type: 'landing', delivery });
      app.landings.update(landing, { landedAs: to, detail: 'Tidying up' });
    });
  }
  const here = app.servers.agentPane(task);
  const viewers = here ? viewersOf(here.server.layout, here.pane.id) : [];
  // It has landed, whatever becomes of the rest.
  const remark = await settleTask(app, task, landing, repository, call).catch(
    (error) => `Its worktree stays: ${messageOf(error)}`,
  );
  for (const other of tasksOf(app, projectOf(app, task)))
    if (other === task || other.branch === base) app.changeCounter.soon(other);
  const count = Number(await repository.run(['rev-list', '--count', `${onto}..${to}`]));
  const news = count
    ? `Landed on ${base} as ${to.slice(0, 7)}${count > 1 ? ` (${plural(count, 'commit')})` : ''}.`
    : `Nothing to land: ${base} has it all.`;
  endLanding(app, landing, 'landed', `${news} ${remark}`.trim());
  // Their window has just closed, with whatever would have told them.
  for (const { name } of task.archived ? viewers : []) {
    const message = showMessage(name, `${excerpt(task.title, 40)}: ${news} bough undo takes it back.`);
    if (here) app.background('Showing a message', here.server.tmux.run(message));
  }
  return true;
}

async function moveBase(repository: Git, task: Task, { base, from, to }: Delivery): Promise<boolean> {
  const position = (): Promise<string | null> => resolveCommit(repository, `refs/heads/${base}`);
  try {
    await moveBranch(repository, { branch: base, from, to, reason: `bough land: ${task.branch}` });
    return true;
  } catch (error) {
    const now = await position();
    if (now === from) throw error;
    return !!now && isAncestor(repository, to, now);
  }
}

/** Returns what there is to say about the worktree. */
async function settleTask(app: App, task: Task, landing: Landing, repository: Git, call: Call): Promise<string> {
  const { branch, base, work, to } = landing.delivery as Delivery;
  if (task.archived) return '';
  app.tasks.update(task, { stage: 'done', unseen: false, base: landing.options.onto ? base : undefined });
  const git = repository.at(task.worktree as string);
  if (work.head !== to && (await resolveCommit(git, `refs/heads/${branch}`)) !== to) {
    await withBranchMove(git, { branch, from: work.head, to, reason: `bough land: onto ${base}` }, async () => {
      if (await isStaged(git, to)) return;
      await stageTree(git, work.tree);
      await moveFiles(git, work.tree, to);
    });
  }
  if (landing.options.keep) return '';
  const { findings } = await inspectRemoval(app, task, false, call);
  if (findings.length) return `Its worktree stays, for ${findings.join('; ')}.`;
  await removeHeldTask(app, task, { kind: 'archived', action: null }, call);
  return '';
}
