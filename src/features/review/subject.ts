import { hash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { type Caller, callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { expandHome, taskDirectory } from '../../core/paths.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { BlobStore } from '../../drivers/git/blob-store.ts';
import { Git } from '../../drivers/git/git.ts';
import { SnapshotStore } from '../../drivers/git/snapshot-store.ts';
import type { App } from '../app.ts';
import { fields } from '../fields.ts';
import { checkoutOf, type Project, projectOf, resolveProject } from '../projects/project.ts';
import { requireFiles, storeOf } from '../snapshots/snapshots.ts';
import { currentTask, gitOf, resolveTask, type Task } from '../tasks/task.ts';

export const placeInput = z.object({
  task: fields.task,
  project: fields.project.describe("A checkout instead of a task: a project's name, or a path").optional(),
});

/** What is being reviewed: a task's files, or a checkout that belongs to no task. */
export interface Subject {
  /** Names its stored review. */
  key: string;
  task: Task | undefined;
  project: Project;
  git: Git;
  blobs: BlobStore;
  snapshots: SnapshotStore;
}

export function taskSubject(app: App, task: Task, caller: Caller): Subject {
  requireFiles(task);
  const [git, snapshots] = [gitOf(app, task, caller), storeOf(app, task.id)];
  const blobs = new BlobStore(git, join(taskDirectory(app.paths, task.id), 'reviewed'), [snapshots.objects]);
  return { key: String(task.id), task, project: projectOf(app, task), git, blobs, snapshots };
}

export function checkoutSubject(app: App, project: Project, checkout: string, caller: Caller): Subject {
  const git = new Git(checkout, caller.env);
  const directory = join(app.paths.state, 'checkouts', hash('sha256', checkout).slice(0, 16));
  const blobs = new BlobStore(git, join(directory, 'reviewed'), []);
  const snapshots = new SnapshotStore(join(directory, 'snapshots.git'));
  return { key: checkout, task: undefined, project, git, blobs, snapshots };
}

export async function resolveSubject(app: App, place: z.output<typeof placeInput>, caller: Caller): Promise<Subject> {
  const task = place.task ? resolveTask(app, place.task, caller) : place.project ? undefined : currentTask(app, caller);
  if (task) return taskSubject(app, task, caller);
  if (callingAgent(caller) !== null) throw new BoughError('An agent reaches only its own task and those that it made.');
  const project = await resolveProject(app, place.project, caller);
  const directory = resolve(caller.cwd, expandHome(place.project ?? '.', caller.env.HOME));
  if (place.project === project.name || directory === project.path) {
    return checkoutSubject(app, project, checkoutOf(project), caller);
  }
  const top = await new Git(directory, caller.env).attempt(['rev-parse', '--show-toplevel']);
  return checkoutSubject(app, project, top.exitCode ? checkoutOf(project) : resolvedPath(top.stdout), caller);
}
