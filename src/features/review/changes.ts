import type { Change, FileChange, Section, Side } from '../../core/diff.ts';
import { isReadable } from '../../drivers/git/blob-store.ts';
import { carryOver, countBetween, listChanges } from '../../drivers/git/diff.ts';
import { RAW, readable } from '../../drivers/git/git.ts';
import type { Subject } from './subject.ts';

/** A change with nothing but its two sides known. */
export function between(path: string, from: Side | null, to: Side | null): Change {
  return { path, oldPath: null, from, to, counts: null, isConflicted: false };
}

export function isSame(a: Side | null, b: Side | null): boolean {
  return a?.blob === b?.blob && a?.mode === b?.mode;
}

/** A directory's own files come before its subdirectories, so that each directory is listed once. */
export function sortedByPath<T extends Change>(changes: T[]): T[] {
  const keyed = changes.map((change) => ({
    change,
    key: change.path.replace(/[^/]*$/, '\0$&').replaceAll('/', '\x01'),
  }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ change }) => change);
}

export function describe({ blobs }: Subject, change: Change, section: Section): FileChange {
  const { path, oldPath, from, to } = change;
  const version = [from?.blob, to?.mode, to && (to.blob ?? blobs.look(path)?.stamp)].join();
  const names = { name: readable(path), oldName: oldPath && readable(oldPath) };
  return { ...change, ...names, section, version, base: from?.blob ?? null, viewed: 'no' };
}

/** The working file at a path, yet to be read. */
export function workingSide({ blobs }: Subject, path: string): Side | null {
  const file = blobs.isBeyondLink(path) ? null : blobs.look(path);
  return file && { mode: file.mode, blob: null };
}

/** Past this many, new files are listed without their line counts. */
const MAX_COUNTED = 2000;

export async function untrackedFiles({ git, blobs }: Subject): Promise<Change[]> {
  const changes: Change[] = [];
  for (const entry of await git.entries(['ls-files', '-z', '--others', '--exclude-standard'], RAW)) {
    const path = entry.replace(/\/$/, '');
    const file = blobs.look(path);
    if (!file) continue;
    const added = changes.length < MAX_COUNTED ? await blobs.countLines(path, file) : 0;
    const counts = added === null ? null : { added, removed: 0 };
    changes.push({ ...between(path, null, { mode: file.mode, blob: null }), counts });
  }
  return changes;
}

/** The working files against a commit, whether or not git tracks them. */
export async function workingChanges(subject: Subject, commit: string): Promise<Change[]> {
  const [tracked, untracked] = await Promise.all([
    listChanges(subject.git, 'diff-index', [commit]),
    untrackedFiles(subject),
  ]);
  const changes = new Map(tracked.map((change) => [change.path, change]));
  for (const added of untracked) {
    // A file that was only taken out of the index is listed by both.
    const from = changes.get(added.path)?.from ?? null;
    const change = from ? await recounted(subject, { ...added, from }) : added;
    if (from && isSame(from, change.to)) changes.delete(added.path);
    else changes.set(added.path, change);
  }
  return [...changes.values()];
}

/** For a change whose old side has been replaced. */
export async function recounted<T extends Change>({ blobs }: Subject, change: T): Promise<T> {
  const [to = null] = await blobs.resolve([change]);
  const isText = isReadable(change.from) && isReadable(to);
  const counts = isText ? await countBetween(blobs.reader, change.from?.blob ?? null, to?.blob ?? null) : null;
  return { ...change, to, counts };
}

/** What a version that was made on `base` would be on `newBase`. */
export async function rebased(
  { blobs }: Subject,
  side: Side | null,
  base: string | null,
  newBase: Side | null,
): Promise<Side | null> {
  if ((newBase?.blob ?? null) === base) return side;
  if ((side?.blob ?? null) === base) return newBase;
  if (!side?.blob || !newBase?.blob || !isReadable(side) || !isReadable(newBase)) return side;
  const content = await carryOver(blobs.reader, side.blob, base, newBase.blob);
  return content === null ? side : { ...side, blob: await blobs.write(content) };
}
