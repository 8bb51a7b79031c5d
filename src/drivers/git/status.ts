import { cp, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { entryAt, withScratch } from '../files.ts';
import { gitDirectoryOf } from './directories.ts';
import { type Git, onDisk, RAW, type RawPath, rawList } from './git.ts';

export interface StatusEntry {
  /** Ends in a slash for a repository nested in this one. */
  path: RawPath;
  /** git's two letters, for the index and the file; `??` if untracked. */
  code: string;
  isConflicted: boolean;
  isSubmodule: boolean;
}

export interface Scan {
  /** Null before the first commit. */
  head: string | null;
  /** Null when HEAD is detached. */
  branch: string | null;
  entries: StatusEntry[];
}

/** How many fields come before the path, in each kind of line. */
const LEADING_FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1 };

export async function readStatus(git: Git, submodules: 'none' | 'all'): Promise<Scan> {
  const options = ['--branch', '--no-ahead-behind', '--no-renames', '-uall', `--ignore-submodules=${submodules}`];
  const scan: Scan = { head: null, branch: null, entries: [] };
  for (const line of await git.entries(['status', '--porcelain=v2', '-z', ...options], RAW)) {
    const [kind = '', first = '', second = '', ...rest] = line.split(' ');
    if (first === 'branch.oid' && kind === '#' && second !== '(initial)') scan.head = second;
    if (first === 'branch.head' && kind === '#' && second !== '(detached)') {
      scan.branch = Buffer.from(second, 'latin1').toString();
    }
    if (!LEADING_FIELDS[kind]) continue;
    const path = (kind === '?' ? line.slice(2) : rest.slice(LEADING_FIELDS[kind] - 3).join(' ')) as RawPath;
    const isSubmodule = kind !== '?' && second.startsWith('S');
    scan.entries.push({ path, code: kind === '?' ? '??' : first, isConflicted: kind === 'u', isSubmodule });
  }
  return scan;
}

/** Past this many, skipped files are a sparse checkout's, whose flags git keeps true by itself. */
const MAX_SKIPPED_FILES = 2000;

/** By path, the state in which an index was last found to have no such flag. Listing a large one is slow. */
const unflagged = new Map<string, string>();

/** Files that someone has told git not to look at: `assume-unchanged` and `skip-worktree`. */
async function unwatchedFiles(git: Git, index: string): Promise<RawPath[]> {
  const stat = entryAt(index);
  const stamp = `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`;
  if (unflagged.get(index) === stamp) return [];
  const startedAt = Date.now();
  const listing = await git.run(['ls-files', '-v', '-z'], RAW);
  const tagged = (pattern: RegExp): RawPath[] => [...`\0${listing}`.matchAll(pattern)].map(([, path = '']) => path);
  const skipped = tagged(/\0[Ss] ([^\0]*)/g);
  const present =
    skipped.length > MAX_SKIPPED_FILES ? [] : skipped.filter((path) => entryAt(onDisk(git.directory, path)));
  const assumed = tagged(/\0h ([^\0]*)/g);
  // The file system's clock is coarse, so an index that is this new could change again and keep its stamp.
  const isSettled = !!stat && startedAt - stat.ctimeMs > 1000;
  if (isSettled && !skipped.length && !assumed.length) unflagged.set(index, stamp);
  return [...assumed, ...present];
}

/** Everything that differs from HEAD, whatever git has been told to overlook. It writes nothing in the repository. */
export function scanWorktree(git: Git): Promise<Scan> {
  return scanWith(git, join(gitDirectoryOf(git.directory), 'index'), 'none');
}

/** Scans a worktree that has been moved, with its admin directory, against `head`. Its submodules cannot be asked. */
export function scanMovedWorktree(git: Git, admin: string, head: string | null): Promise<Scan> {
  return withScratch(async (scratch) => {
    await writeFile(join(scratch, 'HEAD'), `${head ?? 'ref: refs/heads/bough/unborn'}\n`);
    await writeFile(join(scratch, 'commondir'), `${resolve(admin, '../..')}\n`);
    const index = join(admin, 'index');
    return scanWith(git.with({ GIT_DIR: scratch, GIT_WORK_TREE: git.directory, GIT_INDEX_FILE: index }), index, 'all');
  });
}

async function scanWith(git: Git, index: string, submodules: 'none' | 'all'): Promise<Scan> {
  const [scan, unwatched] = await Promise.all([readStatus(git, submodules), unwatchedFiles(git, index)]);
  if (!unwatched.length) return scan;
  return withScratch(async (scratch) => {
    // The index's own time is how git spots a file that changed in the second it was added.
    await cp(index, join(scratch, 'index'), { preserveTimestamps: true });
    const copy = git.with({ GIT_INDEX_FILE: join(scratch, 'index') });
    for (const flag of ['--no-assume-unchanged', '--no-skip-worktree']) {
      await copy.run(['-c', 'core.splitIndex=false', 'update-index', flag, '-z', '--stdin'], rawList(unwatched));
    }
    return readStatus(copy, submodules);
  });
}

/** Ignored files. A directory that is ignored whole stands for its content, and ends in a slash. */
export async function ignoredPaths(git: Git): Promise<RawPath[]> {
  const paths = await git.entries(
    ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'],
    RAW,
  );
  // A directory that only happens to hold nothing else is listed as well as its files.
  return paths.filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)));
}
