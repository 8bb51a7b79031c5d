import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { countUnlanded } from '../../drivers/git/landed.ts';
import { listBranches, localBranch } from '../../drivers/git/repository.ts';
import { scanWorktree } from '../../drivers/git/status.ts';
import type { App } from '../app.ts';
import { configOf, projectOf } from '../projects/project.ts';
import { hasFiles } from '../snapshots/snapshots.ts';
import { startTask, withTask } from '../tasks/lifecycle.ts';
import { gitOf, labelOf, type Task } from '../tasks/task.ts';
import { chooseStart } from '../workspace/base.ts';
import { provisionWorkspace } from '../workspace/provision.ts';
import { familyOf } from './family.ts';

/** A task's predecessor is done, but its work is not where the task would start from. */
export class MissingWork extends BoughError {}

export function hasBegun(task: Task): boolean {
  return !!task.run || !!task.worktree;
}

async function requireWorkInBase(app: App, task: Task, { caller }: Call): Promise<void> {
  const predecessors = familyOf(app)
    .predecessorsOf(task)
    .flatMap((id) => app.tasks.get(id) ?? []);
  if (!predecessors.some(({ worktree }) => worktree)) return;
  const git = gitOf(app, task, caller);
  const branches = await listBranches(git);
  const start = await chooseStart(git, projectOf(app, task), branches, task.usesWorktree ? task.base : 'HEAD');
  for (const earlier of predecessors.filter(({ worktree }) => worktree)) {
    const landed = app.landings.get(earlier.id)?.landedAs;
    const commit = landed ?? localBranch(branches, earlier.branch ?? '')?.commit;
    const isCommitted = !commit || !(await countUnlanded(git, commit, [start.commit]));
    const hasLooseWork = hasFiles(earlier)
      ? !landed && (await scanWorktree(git.at(earlier.worktree ?? ''))).entries.length > 0
      : !commit && !!earlier.changes?.files;
    if (!isCommitted || hasLooseWork) throw new MissingWork(`${start.base} lacks the work of ${labelOf(earlier)}`);
  }
}

/** Settles where a task starts from. A subtask starts from its epic's branch, which is made now if need be. */
async function readyBase(app: App, task: Task, call: Call, isForced: boolean): Promise<void> {
  const epic = familyOf(app).parentOf(task);
  if (epic && !epic.archived && !hasBegun(epic)) await withTask(app, epic, () => openEpic(app, epic, call, isForced));
  if (epic && task.usesWorktree && !task.base) {
    const base = epic.worktree && !epic.archived ? epic.branch : epic.base;
    app.tasks.update(task, { base: base ?? configOf(app, task).defaults.base });
  }
  if (!isForced) await requireWorkInBase(app, task, call);
}

/** An epic whose subtasks were written by hand needs its branch, and no agent. */
async function openEpic(app: App, epic: Task, call: Call, isForced: boolean): Promise<void> {
  if (hasBegun(epic)) return;
  await readyBase(app, epic, call, isForced);
  await provisionWorkspace(app, epic, call);
  app.tasks.update(epic, { stage: 'running', queued: null, problem: null });
}

/** Starts a task now. Unless it is forced, that is only from a base that holds the work of its predecessors. */
export function beginTask(app: App, task: Task, call: Call, isForced: boolean = false): Promise<void> {
  return withTask(app, task, async () => {
    if (!hasBegun(task) && familyOf(app).childrenOf(task).length) return openEpic(app, task, call, isForced);
    if (!hasBegun(task)) await readyBase(app, task, call, isForced);
    await startTask(app, task, call);
  });
}
