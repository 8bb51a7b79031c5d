import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import type { App } from '../app.ts';
import { fields } from '../fields.ts';
import { currentTask, resolveTask, type Task } from '../tasks/task.ts';
import { type Project, projectOf, resolveProject } from './project.ts';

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
