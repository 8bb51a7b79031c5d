import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { durationMs } from '../../core/config/schema.ts';
import { messageOf } from '../../core/errors.ts';
import { plural, someOf } from '../../core/text.ts';
import { entryAt } from '../../drivers/files.ts';
import { MAX_FILE_BYTES } from '../../drivers/git/snapshot-store.ts';
import type { App } from '../app.ts';
import { checkoutOf, projectOf } from '../projects/project.ts';
import { snapshotsOf } from '../snapshots/snapshots.ts';
import { forgetBelongings } from '../tasks/create.ts';
import { gitOf } from '../tasks/task.ts';
import type { Held, TrashEntry } from './entry.ts';
import { inspectWork } from './guard.ts';
import { heldIgnoredPaths } from './regenerable.ts';
import { shred } from './shredder.ts';

const BUILD_OUTPUT =
  /^(dist|build|out|target|coverage|\.cache|\.DS_Store|\.eslintcache|.*\.(log|pyc|o|class|tsbuildinfo))$/;

function isAlsoAt(path: string, other: string): boolean {
  const [own, theirs] = [entryAt(path), entryAt(other)];
  if (own?.isDirectory()) return readdirSync(path).every((name) => isAlsoAt(join(path, name), join(other, name)));
  if (own && !own.isFile()) return true;
  const isComparable = !!own && !!theirs?.isFile() && own.size === theirs.size && own.size <= MAX_FILE_BYTES;
  return isComparable && readFileSync(path).equals(readFileSync(other));
}

async function inspectHeld(app: App, entry: TrashEntry, held: Held): Promise<string[]> {
  const { task } = entry;
  const project = projectOf(app, task);
  const place = { files: held.files, admin: held.admin?.hidden ?? null, pinned: held };
  const { findings } = await inspectWork(gitOf(app, task).at(project.path), project, task, place);
  const ignored = (await heldIgnoredPaths(app, entry, held)).filter(
    (path) => !BUILD_OUTPUT.test(basename(path)) && !isAlsoAt(join(held.files, path), join(checkoutOf(project), path)),
  );
  // Drafts of work that went on to land are no loss; all other uncommitted files in a snapshot would be.
  const hasLanded = !!held.tip && held.tip !== task.startCommit;
  const all = snapshotsOf(app, task);
  const isOnlyCopy = (index: number): boolean => !hasLanded || (index === all.length - 1 && !entryAt(held.files));
  const snapshots = all.filter(({ files, wasOverwritten }, index) => files && (wasOverwritten || isOnlyCopy(index)));
  return [
    ...findings,
    ...(held.dirtySubmodules.length ? [`uncommitted changes in submodule ${someOf(held.dirtySubmodules)}`] : []),
    ...(ignored.length ? [`ignored files found nowhere else: ${someOf(ignored)}`] : []),
    ...(snapshots.length && !findings.length
      ? [`${plural(snapshots.length, 'snapshot')} of work that never landed`]
      : []),
  ];
}

/** What would be lost with an entry. If that cannot be told, it says so: unknown is not nothing. */
export async function onlyCopiesIn(app: App, entry: TrashEntry): Promise<string[]> {
  if (!entry.held) return [];
  return inspectHeld(app, entry, entry.held).catch((error) => [`work that could not be checked (${messageOf(error)})`]);
}

/** Deletes an entry for good, unless it holds an only copy. Returns what it was kept for. */
export function emptyEntry(app: App, entry: TrashEntry, force: boolean): Promise<string[]> {
  return app.taskQueue.run(entry.task.uid, async () => {
    if (!app.trash.get(entry.id)) return [];
    const keptFor =
      entry.state !== 'held' ? ['a restore that has yet to finish'] : force ? [] : await onlyCopiesIn(app, entry);
    if (keptFor.length) {
      app.trash.update(entry, { keptFor });
      return keptFor;
    }
    const { held } = entry;
    // The entry goes first: half of one must never look restorable.
    app.durably(() => app.trash.delete(entry));
    if (held)
      for (const path of [held.directory, held.files, ...(held.admin ? [held.admin.hidden] : [])]) shred(app, path);
    forgetBelongings(app, entry.task);
    return [];
  });
}

export function expiresAt(app: App, { at }: TrashEntry): number {
  return at + durationMs(app.settings.user().keepTrash);
}

export function removedEntries(app: App, projectId?: number): TrashEntry[] {
  const entries = app.trash.all().filter(({ kind, state }) => kind === 'removed' && state !== 'removing');
  return entries.filter((entry) => projectId === undefined || entry.projectId === projectId);
}

export async function expireTrash(app: App): Promise<void> {
  for (const entry of removedEntries(app)) if (expiresAt(app, entry) < Date.now()) await emptyEntry(app, entry, false);
}
