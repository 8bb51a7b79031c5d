import type { Git } from '../../drivers/git/git.ts';
import { planRestoration } from '../../drivers/git/restore-files.ts';
import type { Captured } from '../../drivers/git/snapshot-store.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';
import { storeOf } from './snapshots.ts';

/** Lays a snapshot's uncommitted files over a clean checkout of the commit that it was taken on. */
export async function overlaySnapshot(app: App, owner: number, files: Captured, git: Git): Promise<void> {
  if (!files.head || files.commit === files.head) return;
  const checkedOut = { commit: files.head, head: files.head };
  await (await planRestoration(git, storeOf(app, owner), checkedOut, files)).apply();
}

export async function copyOriginFiles(app: App, { origin }: Task, git: Git): Promise<void> {
  if (origin) await overlaySnapshot(app, origin.task, origin.files, git);
}
