import type { Change } from '../../core/diff.ts';
import { BoughError } from '../../core/errors.ts';
import { listChanges } from '../../drivers/git/diff.ts';
import type { App } from '../app.ts';
import { type Snapshot, snapshotsOf } from '../snapshots/snapshots.ts';
import { isSame, rebased, recounted } from './changes.ts';
import type { Subject } from './subject.ts';

/** Snapshots hold uncommitted files with the line ends that they have on disk, and commits may not. */
export const TURN_FLAGS = ['--ignore-cr-at-eol'];

export function turnsOf(app: App, { task }: Subject): Snapshot[] {
  return task ? snapshotsOf(app, task).filter(({ kind }) => kind === 'turn') : [];
}

/** What one turn changed, by default the last, less whatever a rebase or merge in it brought from the base. */
export async function turnChanges(
  app: App,
  subject: Subject,
  id: number | undefined,
): Promise<{ title: string; files: Change[] }> {
  const { task, blobs } = subject;
  const end = turnsOf(app, subject).findLast((turn) => id === undefined || turn.id === id);
  if (!task || !end) {
    throw new BoughError(
      id ? `No turn ended with snapshot ${id}; see bough rewind.` : 'No turn has changed a file yet.',
    );
  }
  const start = snapshotsOf(app, task).findLast((other) => other.id < end.id && ['edits', 'turn'].includes(other.kind));
  const from = start?.commit ?? task.startCommit ?? end.head ?? end.commit;
  const forkOf = async (commit: string): Promise<string | null> =>
    end.bases.length ? (await blobs.reader.attempt(['merge-base', commit, ...end.bases])).stdout : null;
  const [own, oldFork, newFork] = await Promise.all([
    listChanges(blobs.reader, 'diff-tree', [...TURN_FLAGS, from, end.commit]),
    forkOf(from),
    forkOf(end.commit),
  ]);
  const changes = new Map(own.map((change) => [change.path, change]));
  const hasMoved = oldFork && newFork && oldFork !== newFork;
  for (const theirs of hasMoved
    ? await listChanges(blobs.reader, 'diff-tree', ['--no-renames', oldFork, newFork])
    : []) {
    const change = changes.get(theirs.path);
    if (!change) continue;
    const side = await rebased(subject, change.from, theirs.from?.blob ?? null, theirs.to);
    if (isSame(side, change.to)) changes.delete(change.path);
    else changes.set(change.path, await recounted(subject, { ...change, from: side }));
  }
  return { title: `Turn: ${end.note}`, files: [...changes.values()] };
}
