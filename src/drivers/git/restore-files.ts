import { readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, withScratch } from '../files.ts';
import { type Git, onDisk, RAW, type RawPath, rawList, SLOW } from './git.ts';
import type { Captured, SnapshotStore } from './snapshot-store.ts';

interface Difference {
  path: RawPath;
  /** As it is on the second side; zeros if it is not there. */
  mode: string;
  blob: string;
  isNew: boolean;
  isGone: boolean;
}

export async function differences(git: Git, from: string, to: string): Promise<Difference[]> {
  const output = await git.run(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=all', from, to], RAW);
  return [...output.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]*)\0/g)].map(
    ([, mode = '', blob = '', letter, path = '']) => ({
      path,
      mode,
      blob,
      isNew: letter === 'A',
      isGone: letter === 'D',
    }),
  );
}

/** `a/b/c` gives `a/b`, then `a`. */
export function parentsOf(path: RawPath): RawPath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)).reverse();
}

export interface Restoration {
  /** The files that it will write or delete. */
  paths: RawPath[];
  /** Returns the files that were left alone, because the snapshot of the present does not hold what is there. */
  apply(): Promise<RawPath[]>;
}

/**
 * Works out how to turn a worktree's files from `present`, which was just captured, into `target`. HEAD and the index
 * stay as they are. Nothing is overwritten or deleted that `present` does not hold.
 */
export async function planRestoration(
  git: Git,
  store: SnapshotStore,
  present: Captured,
  target: Captured,
  only?: RawPath[],
): Promise<Restoration> {
  const reader = store.reader(git);
  const [all, uncommitted, ...leftOut] = await Promise.all([
    differences(reader, present.commit, target.commit),
    target.head ? differences(reader, target.head, target.commit) : null,
    store.leftOut(git, present),
    store.leftOut(git, target),
  ]);
  const [wanted, unknown] = [only && new Set(only), new Set(leftOut.flat())];
  const asked = all.filter(({ path }) => wanted?.has(path) ?? true);
  const known = asked.filter(({ path }) => ![path, ...parentsOf(path)].some((part) => unknown.has(part)));
  const deletions = new Set(known.filter(({ isGone }) => isGone).map(({ path }) => path));
  const writes = known.filter(
    (change) => !change.isGone && !(change.isNew && isBlocked(git.directory, change.path, deletions)),
  );
  const paths = [...deletions, ...writes.map(({ path }) => path)];
  const storedRaw = uncommitted && new Set(uncommitted.map(({ path }) => path));
  const isRaw = ({ path }: Difference): boolean => storedRaw?.has(path) ?? true;

  return {
    paths,
    async apply() {
      for (const path of deletions) remove(git.directory, path);
      await write(git.with({ GIT_DIR: store.directory, GIT_WORK_TREE: git.directory }), writes.filter(isRaw));
      // What was committed needs the repository's filters, as in any checkout.
      await write(
        reader,
        writes.filter((change) => !isRaw(change)),
      );
      const done = new Set(paths);
      return asked.map(({ path }) => path).filter((path) => !done.has(path));
    },
  };
}

/** Whether something that will not be deleted, such as an ignored file, stands where this file or its directory goes. */
export function isBlocked(directory: string, path: RawPath, deletions: Set<RawPath>): boolean {
  const isFile = (part: RawPath): boolean => entryAt(onDisk(directory, part))?.isDirectory() === false;
  const fileAbove = parentsOf(path).findLast(isFile);
  if (fileAbove) return !deletions.has(fileAbove);
  const holdsMore = (part: RawPath): boolean =>
    isFile(part)
      ? !deletions.has(part)
      : readdirSync(onDisk(directory, part), 'latin1').some((name) => holdsMore(`${part}/${name}`));
  return !!entryAt(onDisk(directory, path)) && holdsMore(path);
}

export function remove(directory: string, path: RawPath): void {
  rmSync(onDisk(directory, path), { force: true });
  for (const parent of parentsOf(path).map((part) => onDisk(directory, part))) {
    if (!entryAt(parent) || readdirSync(parent).length) return;
    rmdirSync(parent);
  }
}

/** Checks blobs out, through git's filters, without touching the index. */
export async function write(git: Git, files: Pick<Difference, 'path' | 'mode' | 'blob'>[]): Promise<void> {
  if (!files.length) return;
  await withScratch(async (scratch) => {
    const aside = git.with({ GIT_INDEX_FILE: join(scratch, 'index') });
    const entries = files.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`);
    await aside.run(['-c', 'core.splitIndex=false', 'update-index', '-z', '--index-info'], rawList(entries));
    await aside.run(['checkout-index', '--all', '--force'], SLOW);
  });
}
