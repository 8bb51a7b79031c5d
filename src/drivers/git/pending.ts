import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { withScratch } from '../files.ts';
import { gitDirectoryOf } from './directories.ts';
import { type Git, RAW, type RawPath, rawList, SLOW } from './git.ts';
import { writeIndex } from './move-branch.ts';
import type { StatusEntry } from './status.ts';

/** Runs git on a copy of a worktree's index. */
export function withIndexCopy<T>(git: Git, job: (git: Git) => Promise<T>): Promise<T> {
  return withScratch(async (scratch) => {
    const copy = join(scratch, 'index');
    // The index's own time is how git spots a file that changed in the second it was added.
    await cp(join(gitDirectoryOf(git.directory), 'index'), copy, { preserveTimestamps: true });
    return job(git.with({ GIT_INDEX_FILE: copy }));
  });
}

/** The trees of the index as it is, and as it would be with all of `entries` staged but for `leftOut`. */
export function writeTrees(
  git: Git,
  entries: StatusEntry[],
  leftOut: RawPath[],
): Promise<{ staged: string; tree: string }> {
  return withIndexCopy(git, async (copy) => {
    const staged = await copy.run(['write-tree']);
    if (!entries.length) return { staged, tree: staged };
    const skipped = new Set(leftOut);
    const untracked = entries.filter(({ code, path }) => code === '??' && !skipped.has(path));
    const update = (options: string[], paths: RawPath[]): Promise<string> =>
      copy.run(['update-index', ...options, '-z', '--stdin'], { ...SLOW, ...rawList(paths) });
    if (leftOut.length) await update(['--force-remove'], leftOut);
    await copy.run(['add', '--update'], SLOW);
    await update(
      ['--add', '--remove', '--replace'],
      untracked.map(({ path }) => path.replace(/\/$/, '')),
    );
    return { staged, tree: await copy.run(['write-tree']) };
  });
}

/** Makes the index hold a tree, and leaves the files alone. */
export function stageTree(git: Git, tree: string): Promise<void> {
  return writeIndex(git, ['read-tree', '--reset', '--no-recurse-submodules', tree]);
}

export async function isStaged(git: Git, tree: string): Promise<boolean> {
  return (await git.ask(['diff-index', '--cached', '--quiet', '--ignore-submodules=none', tree, '--'])) !== null;
}

/** A commit that only carries a tree from one git command to another: it is unsigned, and no hook sees it. */
export function carrierOf(git: Git, tree: string, ...parents: string[]): Promise<string> {
  const identity = ['-c', 'user.name=bough', '-c', 'user.email=bough@localhost'];
  const lineage = parents.flatMap((parent) => ['-p', parent]);
  return git.run([...identity, 'commit-tree', '--no-gpg-sign', '-m', 'Uncommitted work', ...lineage, tree]);
}

export function conflictedFiles(git: Git): Promise<RawPath[]> {
  return git.entries(['diff-index', '--cached', '--name-only', '-z', '--diff-filter=U', 'HEAD', '--'], RAW);
}
