import { resolve } from 'node:path';
import { z } from 'zod';
import { type Caller, callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { expandHome } from '../../core/paths.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { isCheckout } from '../../drivers/git/directories.ts';
import { Git } from '../../drivers/git/git.ts';
import type { App } from '../app.ts';
import { fields } from '../fields.ts';
import { currentTask, directoryOf, resolveTask, type Task } from '../tasks/task.ts';
import { checkoutOf, type Project, projectOf, resolveProject } from './project.ts';

export const placeInput = z.object({
  project: fields.project.describe('A name or a path; the current project if omitted').optional(),
  task: fields.task.meta({ hidden: true }),
});

export type Place = z.output<typeof placeInput>;

/** The project that was named, or that of the task that was, or else the one that the caller is in. */
export async function resolvePlace(app: App, place: Place, caller: Caller): Promise<{ project: Project; task?: Task }> {
  const task = place.task ? resolveTask(app, place.task, caller) : currentTask(app, caller);
  const project = task && !place.project ? projectOf(app, task) : await resolveProject(app, place.project, caller);
  return { project, task: task?.projectId === project.id ? task : undefined };
}

/** The files that a place stands for: a task's, or else the checkout around the given path or the caller. */
export async function resolveCheckout(
  app: App,
  place: Place,
  caller: Caller,
): Promise<{ project: Project; task?: Task; directory: string }> {
  const task = place.task ? resolveTask(app, place.task, caller) : place.project ? undefined : currentTask(app, caller);
  if (task) return { project: projectOf(app, task), task, directory: directoryOf(app, task) };
  if (callingAgent(caller) !== null) throw new BoughError('An agent reaches only its own task and those that it made.');
  const project = await resolveProject(app, place.project, caller);
  const path = resolve(caller.cwd, expandHome(place.project ?? '.', caller.env.HOME));
  const isMain = place.project === project.name || path === project.path;
  const top = isMain ? null : await new Git(path, caller.env).attempt(['rev-parse', '--show-toplevel']);
  const directory = top?.exitCode === 0 ? resolvedPath(top.stdout) : checkoutOf(project);
  if (!isCheckout(directory)) throw new BoughError(`${project.name} has no checkout; name one of its tasks.`);
  return { project, directory };
}
