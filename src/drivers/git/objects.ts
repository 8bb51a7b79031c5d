import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, namesIn, readIfExists, withScratch } from '../files.ts';
import { commonDirectoryOf } from './directories.ts';
import { type Git, lineList, RAW, SLOW } from './git.ts';

/** git that also reads the objects in these directories. */
export function alsoReading(git: Git, ...directories: string[]): Git {
  const quoted = directories.map((directory) => `"${directory.replace(/["\\]/g, '\\$&')}"`);
  return git.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(':') });
}

/** Runs git so that the objects it writes go to a scratch directory in `parent`, and never into the repository. */
export function withScratchObjects<T>(
  git: Git,
  options: { stores?: string[]; parent?: string },
  job: (git: Git) => Promise<T>,
): Promise<T> {
  const reader = alsoReading(git, ...(options.stores ?? []), join(commonDirectoryOf(git.directory), 'objects'));
  return withScratch((scratch) => job(reader.with({ GIT_OBJECT_DIRECTORY: scratch })), options.parent);
}

/** Writes a pack into `directory` with all that `tips` reach and `known` do not. */
export function packCommits(git: Git, directory: string, tips: string[], known: string[]): Promise<string> {
  const input = lineList([...tips, ...known.map((commit) => `^${commit}`)]);
  const options = ['-q', '--revs', '--non-empty', '--missing=allow-any', '--threads=1'];
  return git.run(['pack-objects', ...options, join(directory, 'pack')], { ...SLOW, ...input });
}

const MAX_STATE_FILE_BYTES = 8 * 1024 * 1024;

/** Every object id that a worktree's reflog, merge, rebase or bisect state mentions. */
function idsMentionedIn(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    if (/^(index|sharedindex\..*|modules|lfs)$/.test(entry.name)) return [];
    if (entry.isDirectory()) return idsMentionedIn(path);
    return entry.isFile() && (entryAt(path)?.size ?? 0) < MAX_STATE_FILE_BYTES
      ? idsIn(readFileSync(path, 'latin1'))
      : [];
  });
}

function idsIn(text: string): string[] {
  return text.match(/\b([\da-f]{40}|[\da-f]{64})\b/g) ?? [];
}

/**
 * Packs all that a worktree needs and that `git gc` could take once the worktree is gone: staged and conflicted
 * content, and whatever its HEAD, its branch and their reflogs reach, short of `anchors`.
 */
export async function packWorktree(
  repository: Git,
  worktree: { admin: string | null; branches: string[]; tips: string[] },
  anchors: string[],
  directory: string,
): Promise<void> {
  const { admin, branches, tips } = worktree;
  const logs = branches.map((branch) => join(commonDirectoryOf(repository.directory), 'logs/refs/heads', branch));
  const mentioned = [...(admin ? idsMentionedIn(admin) : []), ...logs.flatMap((log) => idsIn(readIfExists(log) ?? ''))];
  const known = anchors.flatMap((commit) => [`^${commit}`, `^${commit}^{tree}`]);
  const options = ['--objects', '--no-object-names', '--ignore-missing', '--missing=allow-any', '--single-worktree'];
  const objects = await (admin ? repository.with({ GIT_DIR: admin }) : repository).run(
    ['rev-list', ...options, ...(admin ? ['--indexed-objects'] : []), '--stdin'],
    { ...SLOW, ...RAW, ...lineList([...new Set([...tips, ...mentioned]), ...known]) },
  );
  if (!objects) return;
  // git makes a pack in its object directory and then renames it, which fails across file systems.
  await withScratchObjects(repository, { parent: directory }, (git) =>
    git.run(['pack-objects', '-q', join(directory, 'objects')], { ...SLOW, input: `${objects}\n` }),
  );
}

/** Puts back whatever the repository has since lost of the packs in a directory. */
export async function unpackAll(git: Git, directory: string): Promise<void> {
  for (const name of namesIn(directory).filter((name) => name.endsWith('.pack'))) {
    await git.run(['unpack-objects', '-q'], { ...SLOW, input: createReadStream(join(directory, name)) });
  }
}
