import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { poll } from '../../core/async.ts';
import { BoughError } from '../../core/errors.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { excerpt, someOf } from '../../core/text.ts';
import { readIfExists } from '../files.ts';
import { commonDirectoryOf, isCheckout, linkedWorktrees, operationInProgress } from './directories.ts';
import { type Git, gitError, RAW, readable, SLOW } from './git.ts';
import { differences, isBlocked } from './restore-files.ts';

/** Editors and prompts take the index's lock for a moment, all the time. */
const LOCK_PATIENCE_MS = 3000;

export interface BranchMove {
  branch: string;
  /** Null makes the branch. */
  from: string | null;
  to: string;
  /** For the reflog. */
  reason: string;
}

/** Runs a command that writes the index. */
export async function writeIndex(git: Git, args: string[]): Promise<void> {
  const hasRun = async (): Promise<boolean> => {
    result = await git.attempt(args, SLOW);
    return !/index\.lock/.test(result.stderr);
  };
  let result = { exitCode: 0, stdout: '', stderr: '' };
  await poll(hasRun, LOCK_PATIENCE_MS, 100);
  if (result.exitCode) throw gitError(result);
}

/** Every checkout that is on a branch. It throws if one is in the middle of a merge or a rebase of it. */
export function checkoutsOf(repository: Git, branch: string): Git[] {
  const { directory } = repository;
  const main = { path: directory, admin: commonDirectoryOf(directory) };
  return [main, ...linkedWorktrees(directory)].flatMap(({ path, admin }) => {
    const names = (file: string): boolean =>
      readIfExists(join(admin, file))
        ?.trim()
        .replace(/^(ref: )?(refs\/heads\/)?/, '') === branch;
    const files = ['HEAD', 'rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];
    if (!isCheckout(path) || !files.some(names)) return [];
    const operation = operationInProgress(admin);
    if (!operation) return [repository.at(path)];
    throw new BoughError(`A ${operation} is in progress on ${branch} in ${abbreviateHome(path)}; finish it first.`);
  });
}

/** Throws if turning a checkout from one tree into another would overwrite anything, ignored files included. */
export async function requireRoom(git: Git, from: string, to: string): Promise<void> {
  const named = async (...args: string[]): Promise<Set<string>> =>
    new Set(await git.entries([...args, '--name-only', '-z', '--ignore-submodules=all', '--'], RAW));
  await writeIndex(git, ['update-index', '-q', '--ignore-submodules', '--unmerged', '--refresh']).catch(() => {});
  const [changes, behind, staged, edited] = await Promise.all([
    differences(git, from, to),
    named('diff-index', '--cached', to),
    named('diff-index', '--cached', from),
    named('diff-files'),
  ]);
  // What the index has already was written by a move that was cut short.
  const due = changes.filter(({ path }) => behind.has(path));
  const deletions = new Set(due.filter(({ isGone }) => isGone).map(({ path }) => path));
  const inTheWay = due.filter(
    ({ path, isNew }) => staged.has(path) || edited.has(path) || (isNew && isBlocked(git.directory, path, deletions)),
  );
  if (!inTheWay.length) return;
  const files = someOf(inTheWay.map(({ path }) => excerpt(readable(path), 80)));
  throw new BoughError(
    `It would overwrite uncommitted ${files} in ${abbreviateHome(git.directory)}; commit that or move it away.`,
  );
}

/** Changes the files that differ between two trees, and keeps all other edits, staged or not. It is safe to repeat. */
export async function moveFiles(git: Git, from: string, to: string): Promise<void> {
  await requireRoom(git, from, to);
  await writeIndex(git, ['read-tree', '-m', '-u', '--no-recurse-submodules', from, to]);
}

/** Moves a branch once `job` has succeeded. git holds its lock meanwhile, so nobody can commit to it. */
export async function withBranchMove(git: Git, move: BranchMove, job: () => Promise<void>): Promise<void> {
  const { branch, from, to, reason } = move;
  const input = new PassThrough();
  let [output, onLocked] = ['', (): void => {}];
  const locked = new Promise<void>((resolve) => {
    onLocked = resolve;
  });
  const onOutput = (text: string): void => {
    output += text;
    if (output.includes('prepare: ok')) onLocked();
  };
  const ended = git.run(['update-ref', '-m', reason, '--stdin'], { ...SLOW, input, onOutput });
  input.write(`start\nupdate refs/heads/${branch} ${to} ${from ?? '0'.repeat(to.length)}\nprepare\n`);
  try {
    await Promise.race([locked, ended]);
    await job();
  } catch (error) {
    input.end();
    await ended.catch(() => {});
    throw error;
  }
  input.end('commit\n');
  await ended;
}

/** Moves a branch, and with it the files and index of wherever it is checked out. It throws unless it is at `from`. */
export async function moveBranch(repository: Git, move: BranchMove): Promise<void> {
  const { branch, from, to } = move;
  // From inside a checkout of the branch, git also locks that HEAD and writes its reflog.
  const [first = repository] = checkoutsOf(repository, branch);
  await withBranchMove(first, move, async () => {
    if (!from) return;
    const checkouts = checkoutsOf(repository, branch);
    for (const checkout of checkouts.slice(1)) await requireRoom(checkout, from, to);
    for (const checkout of checkouts) await moveFiles(checkout, from, to);
  });
}
