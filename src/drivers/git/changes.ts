import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Changes } from '../../core/model.ts';
import type { Git } from './git.ts';

const MAX_COUNTED_FILES = 2000;
const MAX_COUNTED_BYTES = 1024 * 1024;

/** Lines that differ between the working files and `commit`, untracked ones included. */
export async function countChanges(git: Git, commit: string): Promise<Changes> {
  // Plumbing: `git diff` would refresh the index, and so take the lock that the agent needs.
  const [numstat, untracked] = await Promise.all([
    git.run(['diff-index', '--numstat', '--find-renames', commit, '--']),
    git.entries(['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const changes = { files: untracked.length, added: 0, removed: 0 };
  for (const [, added, removed] of numstat.matchAll(/^(\S+)\t(\S+)\t/gm)) {
    changes.files++;
    changes.added += Number(added) || 0;
    changes.removed += Number(removed) || 0;
  }
  for (const file of untracked.slice(0, MAX_COUNTED_FILES)) {
    // The agent may delete a file while it is being counted.
    changes.added += await countLines(join(git.directory, file)).catch(() => 0);
  }
  return changes;
}

async function countLines(file: string): Promise<number> {
  const stat = await lstat(file);
  if (!stat.isFile() || stat.size > MAX_COUNTED_BYTES) return 0;
  const content = await readFile(file);
  return content.includes(0) ? 0 : linesIn(content);
}

export function linesIn(content: Buffer): number {
  let lines = content.length && content.at(-1) !== 10 ? 1 : 0;
  for (let at = content.indexOf(10); at !== -1; at = content.indexOf(10, at + 1)) lines++;
  return lines;
}
