import type { Side } from '../../core/diff.ts';
import { type Git, type GitOptions, type RawPath, rawList, SLOW } from './git.ts';

/** Puts these versions in the index. A null side takes the path out. */
export async function setEntries(git: Git, entries: { path: RawPath; side: Side | null }[]): Promise<void> {
  const present = entries.flatMap(({ path, side }) => (side ? `${side.mode} ${side.blob}\t${path}` : []));
  const absent = entries.flatMap(({ path, side }) => (side ? [] : path));
  const update = (...args: string[]): string[] => ['-c', 'core.splitIndex=false', 'update-index', '-z', ...args];
  if (absent.length) await git.run(update('--force-remove', '--stdin'), rawList(absent));
  if (present.length) await git.run(update('--index-info'), rawList(present));
}

/** Stages these files as they are, or their deletion. */
export async function stagePaths(git: Git, paths: RawPath[]): Promise<void> {
  await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { ...SLOW, ...rawList(paths) });
}

/** `content` has one character per byte, and is stored as it is. */
export async function writeBlob(git: Git, content: string | Buffer): Promise<string> {
  const input: GitOptions = { input: typeof content === 'string' ? Buffer.from(content, 'latin1') : content };
  return (await git.run(['hash-object', '-w', '--no-filters', '--stdin'], input)).trim();
}
