import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { isCheckout } from '../../drivers/git/directories.ts';
import { Git } from '../../drivers/git/git.ts';
import type { App } from '../app.ts';
import { checkoutOf, projectOf, resolveProject } from '../projects/project.ts';
import { currentTask, isMissing, labelOf, resolveTask, type Task } from '../tasks/task.ts';

export interface Place {
  task?: string;
  project?: string;
}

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
  const named = place.task ? resolveTask(app, place.task, caller) : undefined;
  const task = named ?? (place.project ? undefined : currentTask(app, caller));
  const gitIn = (directory: string): Git => new Git(resolvedPath(directory), caller.env);
  if (task && (task.archived || isMissing(task))) {
    throw new BoughError(
      `The files of ${labelOf(task)} are not on disk; bring them back with bough restore ${task.id}.`,
    );
  }
  if (task?.worktree) {
    return { git: gitIn(task.worktree), task, place: { task: String(task.id) }, title: task.branch ?? task.title };
  }
  const project = task ? projectOf(app, task) : await resolveProject(app, place.project, caller);
  const directory = checkoutOf(project);
  if (!isCheckout(directory))
    throw new BoughError(`${project.name} has no checkout; open the files of one of its tasks.`);
  return { git: gitIn(directory), task: null, place: { project: project.name }, title: project.name };
}
