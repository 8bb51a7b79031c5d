import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';

/** Where a removed worktree's parts came from, and where they wait. */
export interface Held {
  path: string;
  /** Holds a pack of the git objects that only this worktree needs. */
  directory: string;
  /** The worktree itself; it does not exist if that had already gone. */
  files: string;
  admin: { usual: string; hidden: string } | null;
  /** Null if HEAD was detached. */
  headBranch: string | null;
  head: string | null;
  /** The commit of the task's own branch. */
  tip: string | null;
  /** bough made the branch and it has landed, so it goes with the worktree. */
  dropsBranch: boolean;
  /** Submodules with uncommitted files, which cannot be asked again from inside the trash. */
  dirtySubmodules: string[];
  /** Directories such as `node_modules` were deleted, so set-up has to run again. */
  wasStripped?: boolean;
  /** The branch to come back on, since the old one has moved. */
  newBranch?: string;
}

/** A removed or archived task. `removing` and `restoring` are intents, which the next start sees through. */
export interface TrashEntry {
  id: number;
  projectId: number;
  kind: 'removed' | 'archived';
  state: 'removing' | 'held' | 'restoring';
  at: number;
  task: Task;
  /** Null for a task that had no worktree, or whose worktree was left in place. */
  held: Held | null;
  /** Shared by the entries that one `undo` restores. */
  action: string | null;
  /** Why it has outlived the retention. */
  keptFor: string[] | null;
}

export function entryOf(app: App, task: Task): TrashEntry | undefined {
  return app.trash.all().find((entry) => entry.task.id === task.id);
}
