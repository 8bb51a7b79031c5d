import { renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { entryAt, makeDirectory, removeTree } from '../../drivers/files.ts';
import { isCheckout, pairWorktree } from '../../drivers/git/directories.ts';
import { Git } from '../../drivers/git/git.ts';
import { unpackAll } from '../../drivers/git/objects.ts';
import { listBranches, localBranch } from '../../drivers/git/repository.ts';
import type { App } from '../app.ts';
import { configOf, projectOf } from '../projects/project.ts';
import { firstFree } from '../tasks/naming.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { trashAction } from '../undo/actions.ts';
import type { Held, TrashEntry } from './entry.ts';

/** Brings a removed or archived task back, with its worktree as it was. */
export function restoreEntry(app: App, entry: TrashEntry, call: Call): Promise<Task> {
  return app.taskQueue.run(entry.task.uid, async () => {
    if (!app.trash.get(entry.id)) throw new BoughError(`${labelOf(entry.task)} is no longer in the trash.`);
    if (entry.kind === 'removed' && entry.task.archived) {
      return app.transaction(() => {
        app.trash.update(entry, { kind: 'archived', action: null });
        return app.tasks.insert(entry.task);
      });
    }
    const { held } = entry;
    if (held && entry.state === 'held' && entryAt(held.files) && entryAt(held.path)) {
      const files = abbreviateHome(held.files);
      throw new BoughError(
        `Something else is now at ${abbreviateHome(held.path)}; move it and try again. The files are safe in ${files}.`,
      );
    }
    app.durably(() => app.trash.update(entry, { state: 'restoring' }));
    const task = await finishRestoring(app, entry, new Git(projectOf(app, entry.task).path, call.caller.env));
    if (entry.held?.newBranch)
      call.notice(`${held?.headBranch} has moved on, so the worktree is on ${entry.held.newBranch}.`);
    return task;
  });
}

/** Every step is safe to repeat, so this also finishes a restore that a crash or a full disk cut short. */
export async function finishRestoring(app: App, entry: TrashEntry, git: Git): Promise<Task> {
  if (entry.held) {
    await unpackAll(git, entry.held.directory);
    await app.projectQueue.run(git.directory, async () => {
      await restoreBranches(app, entry, git);
      moveBack(app, entry);
    });
  }
  const { held } = entry;
  const renamed =
    held?.newBranch && held.headBranch === entry.task.branch ? { branch: held.newBranch, ownsBranch: true } : {};
  const setup =
    held?.wasStripped && configOf(app, entry.task).setup ? { setup: { state: 'pending' as const, detail: '' } } : {};
  const task = app.durably(() => {
    const restored = app.tasks.get(entry.task.id) ?? app.tasks.insert(entry.task);
    app.tasks.update(restored, { archived: false, ...renamed, ...setup });
    app.projects.update(projectOf(app, restored), { archived: false });
    app.trash.delete(entry);
    const action = trashAction(app, entry.action);
    if (action && !app.trash.all().some((other) => other.action === entry.action)) app.actions.delete(action);
    return restored;
  });
  if (held) await removeTree(held.directory);
  return task;
}

async function restoreBranches(app: App, entry: TrashEntry, git: Git): Promise<void> {
  const held = entry.held as Held;
  // Its admin directory is back already, and so were its branches before that.
  if (held.admin && !entryAt(held.admin.hidden)) return;
  const branches = await listBranches(git);
  const isTaken = (name: string): boolean =>
    branches.some((other) => !other.isRemote && `${other.name}/`.startsWith(`${name}/`));
  const create = (name: string, commit: string): Promise<string> =>
    git.run(['update-ref', `refs/heads/${name}`, commit, '']);

  const { branch } = entry.task;
  if (branch && held.tip && branch !== held.headBranch && !isTaken(branch)) await create(branch, held.tip);
  if (!held.headBranch || !held.head) return;
  const current = localBranch(branches, held.headBranch);
  const isUsable = current ? current.commit === held.head && !current.worktree : !isTaken(held.headBranch);
  const newBranch = held.newBranch ?? (isUsable ? undefined : firstFree(`${held.headBranch}-restored`, isTaken));
  if (newBranch) app.durably(() => app.trash.update(entry, { held: { ...held, newBranch } }));
  const name = newBranch ?? held.headBranch;
  if (!localBranch(branches, name)) await create(name, held.head);
  if (newBranch && held.admin)
    await git.with({ GIT_DIR: held.admin.hidden }).run(['symbolic-ref', 'HEAD', `refs/heads/${name}`]);
}

function moveBack(app: App, entry: TrashEntry): void {
  const held = entry.held as Held;
  if (entryAt(held.files)) {
    makeDirectory(dirname(held.path));
    renameSync(held.files, held.path);
  }
  if (!held.admin) return;
  const { hidden } = held.admin;
  let { usual } = held.admin;
  if (entryAt(hidden)) {
    // git reuses the ids of worktrees that it names itself.
    usual = firstFree(usual, (path) => !!entryAt(path));
    if (usual !== held.admin.usual)
      app.durably(() => app.trash.update(entry, { held: { ...held, admin: { hidden, usual } } }));
    makeDirectory(dirname(usual));
    renameSync(hidden, usual);
  }
  if (isCheckout(held.path) && entryAt(join(usual, 'HEAD'))) pairWorktree(held.path, usual);
}
