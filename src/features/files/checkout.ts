import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { Git } from '../../drivers/git/git.ts';
import type { App } from '../app.ts';
import { type Place, resolveCheckout } from '../projects/place.ts';
import { isMissing, labelOf, type Task } from '../tasks/task.ts';

export interface Checkout {
  /** In a directory with no link in its path. */
  git: Git;
  /** Set when it is that task's own worktree. */
  task: Task | null;
  /** Names the same checkout wherever the caller goes next. */
  place: Place;
  title: string;
}

/** The task's worktree, or else the project's checkout. With neither named, those of the caller. */
export async function checkoutAt(app: App, place: Place, caller: Caller): Promise<Checkout> {
  const { project, task, directory } = await resolveCheckout(app, place, caller);
  if (task && (task.archived || isMissing(task))) {
    throw new BoughError(
      `The files of ${labelOf(task)} are not on disk; bring them back with bough restore ${task.id}.`,
    );
  }
  const git = new Git(resolvedPath(directory), caller.env);
  if (task?.worktree) return { git, task, place: { task: String(task.id) }, title: task.branch ?? task.title };
  return { git, task: null, place: { project: git.directory }, title: project.name };
}
