import { hash } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import { taskDirectory } from '../../core/paths.ts';
import { BlobStore } from '../../drivers/git/blob-store.ts';
import { Git } from '../../drivers/git/git.ts';
import { SnapshotStore } from '../../drivers/git/snapshot-store.ts';
import type { App } from '../app.ts';
import { fields } from '../fields.ts';
import { type Place, resolveCheckout } from '../projects/place.ts';
import { type Project, projectOf } from '../projects/project.ts';
import { requireFiles, storeOf } from '../snapshots/snapshots.ts';
import { gitOf, type Task } from '../tasks/task.ts';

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

export async function resolveSubject(app: App, place: Place, caller: Caller): Promise<Subject> {
  const { project, task, directory } = await resolveCheckout(app, place, caller);
  return task ? taskSubject(app, task, caller) : checkoutSubject(app, project, directory, caller);
}
