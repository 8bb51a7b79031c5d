import { join } from 'node:path';
import { entryAt } from '../../drivers/files.ts';
import { gitDirectoryOf } from '../../drivers/git/directories.ts';
import { type Git, RAW, type RawPath } from '../../drivers/git/git.ts';
import { readStatus, type StatusEntry } from '../../drivers/git/status.ts';
import { forkPoint } from '../workspace/base.ts';
import type { Checkout } from './checkout.ts';

/** Added, modified, deleted, in conflict, untracked. */
export type FileMark = 'A' | 'M' | 'D' | 'U' | '?';

export interface Listing {
  /** Changes whenever the tracked files may have. */
  stamp: string;
  /** Raw paths in byte order, each ended by NUL: far cheaper to carry than an array. Null if the stamp still holds. */
  tracked: string | null;
}

export async function listTracked(git: Git, knownStamp?: string): Promise<Listing> {
  const index = entryAt(join(gitDirectoryOf(git.directory), 'index'));
  const stamp = `${index?.ino} ${index?.size} ${index?.mtimeMs}`;
  return { stamp, tracked: stamp === knownStamp ? null : await git.run(['ls-files', '-z', '--deduplicate'], RAW) };
}

function markOf({ code, isConflicted }: Pick<StatusEntry, 'code' | 'isConflicted'>): FileMark {
  if (isConflicted) return 'U';
  return (['?', 'D', 'A'] as const).find((letter) => code.includes(letter)) ?? 'M';
}

async function committedMarks({ git, task }: Checkout): Promise<[RawPath, FileMark][]> {
  if (!task) return [];
  const range = [await forkPoint(git, task), 'HEAD', '--'];
  const output = await git.run(['diff-tree', '-r', '-z', '--name-status', '--no-renames', ...range], RAW);
  return [...output.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, code = '', path = '']) => [
    path,
    markOf({ code, isConflicted: false }),
  ]);
}

/** What is not committed, and for a task also what its branch has changed. */
export async function changedFiles(checkout: Checkout): Promise<[RawPath, FileMark][]> {
  const [committed, { entries }] = await Promise.all([committedMarks(checkout), readStatus(checkout.git, 'none')]);
  const marks = new Map(committed);
  for (const entry of entries) {
    const path = entry.path.replace(/\/$/, '');
    const mark = markOf(entry);
    if (mark !== 'M' || marks.get(path) !== 'A') marks.set(path, mark);
  }
  return [...marks];
}
