import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../drivers/files.ts';
import { gitDirectoryOf, operationInProgress } from '../../drivers/git/directories.ts';
import type { Git } from '../../drivers/git/git.ts';
import { type Captured, SnapshotStore } from '../../drivers/git/snapshot-store.ts';
import { scanWorktree } from '../../drivers/git/status.ts';

/** A task's files as a commit, uncommitted ones included. */
export interface Work extends Captured {
  /** The object directories that hold what the repository lacks of it. */
  stores: string[];
}

/**
 * Reads a worktree into a store of the radar's own, where it replaces `earlier`. A snapshot would do, but one taken
 * in the middle of a turn would split that turn in two.
 */
export async function readWork(git: Git, directory: string, tip: string | undefined, earlier?: Work): Promise<Work> {
  // Half-way through a rebase, the files are neither the old work nor the new.
  if (tip && isRebasing(git.directory)) return { commit: tip, head: tip, stores: [] };
  const store = new SnapshotStore(directory);
  const scan = await scanWorktree(git);
  const old = namesIn(store.packs);
  const captured = await store.capture(git, scan, scan.head ? [scan.head] : []);
  const hasNewPack = namesIn(store.packs).length > old.length;
  if (captured.commit === earlier?.commit && earlier.stores.includes(store.objects)) return earlier;
  if (hasNewPack) for (const name of old) rmSync(join(store.packs, name));
  return { ...captured, stores: [store.objects] };
}

export function isRebasing(worktree: string): boolean {
  return operationInProgress(gitDirectoryOf(worktree)) === 'rebase';
}
