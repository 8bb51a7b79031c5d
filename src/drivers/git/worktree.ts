import { createHash } from 'node:crypto';
import { accessSync, constants } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { BoughError } from '../../core/errors.ts';
import { readIfExists, removeTree, withScratch } from '../files.ts';
import { attempt } from '../process.ts';
import { commonDirectoryOf, gitDirectoryOf, linkedWorktrees } from './directories.ts';
import { type Git, type GitOptions, SLOW } from './git.ts';

/** The post-checkout hook is run once, by `runCheckoutHook`, when the worktree is whole and in its place. */
const WITHOUT_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

/** Registers a worktree with a detached HEAD and no files. Two of these must not run at once in one repository. */
export async function addEmptyWorktree(source: Git, path: string, commit: string): Promise<void> {
  await source.run([...WITHOUT_HOOKS, 'worktree', 'add', '--quiet', '--no-checkout', '--detach', path, commit]);
}

/** Writes the files of HEAD, on every core. */
export async function fillWorktree(
  git: Git,
  options: GitOptions,
  onProgress?: (percent: string) => void,
): Promise<void> {
  const workers = ['-c', `checkout.workers=${Math.min(8, availableParallelism())}`];
  const onOutput = (text: string): void => {
    const percent = text.match(/\d+%/g)?.at(-1);
    if (percent) onProgress?.(percent);
  };
  const readTree = ['read-tree', '-v', '--reset', '-u', '--no-recurse-submodules', 'HEAD'];
  await git.run([...WITHOUT_HOOKS, ...workers, ...readTree], { ...SLOW, ...options, onOutput });
}

export async function switchWorktree(git: Git, args: string[]): Promise<void> {
  // Given no start for a new branch, git leaves the index and the files unread.
  const isThere = readIfExists(join(gitDirectoryOf(git.directory), 'HEAD'))?.trim() === args.at(-1);
  const target = isThere && args.includes('-c') ? args.slice(0, -1) : args;
  await git.run([...WITHOUT_HOOKS, 'switch', '--quiet', '--no-recurse-submodules', '--no-guess', ...target], SLOW);
}

/** Deletes a worktree that bough was still making, however far git had got with it. */
export async function discardUnfinishedWorktree(repository: string, path: string): Promise<void> {
  const linked = linkedWorktrees(repository).filter((worktree) => worktree.path === path);
  const namesake = join(commonDirectoryOf(repository), 'worktrees', basename(path));
  // git locks a new admin directory as "initializing" before it says whose it is.
  const unclaimed = readIfExists(join(namesake, 'gitdir')) ? [] : [namesake];
  for (const directory of [...linked.map(({ admin }) => admin), ...unclaimed, path]) await removeTree(directory);
}

/** The repository's post-checkout hook. It is looked up from the source checkout, where husky keeps it untracked. */
export async function findCheckoutHook(source: Git): Promise<string | null> {
  const hook = await source.run(['rev-parse', '--path-format=absolute', '--git-path', 'hooks/post-checkout']);
  try {
    accessSync(hook, constants.X_OK);
    return hook;
  } catch {
    return null;
  }
}

/** Calls the hook as `git worktree add` does. */
export function runCheckoutHook(git: Git, hook: string, commit: string, signal: AbortSignal): Promise<void> {
  return withScratch(async (scratch) => {
    // Through a pipe, whatever the hook left running in the background would be waited for.
    const log = join(scratch, 'log');
    const args = ['-c', 'log=$1; shift; "$@" >"$log" 2>&1', 'sh', log, hook, '0'.repeat(commit.length), commit, '1'];
    const { exitCode } = await attempt('/bin/sh', args, { ...SLOW, env: git.env, cwd: git.directory, signal });
    const output = readIfExists(log)?.trim().slice(-2000);
    if (exitCode)
      throw new BoughError(`The post-checkout hook failed with code ${exitCode}${output ? `:\n${output}` : '.'}`);
  });
}

/**
 * A digest of the settings that decide what a checkout writes. Null where it cannot be made ahead: a filter other
 * than LFS may depend on the path or the branch.
 */
export async function checkoutFingerprint(source: Git): Promise<string | null> {
  const names = '^(filter\\.|index\\.|core\\.(autocrlf|eol|symlinks|filemode|sparse|attributesfile))';
  const settings = (await source.ask(['config', '--get-regexp', names])) ?? '';
  if (/^filter\.(?!lfs\.).*\.(smudge|process) /m.test(settings)) return null;
  const files = [
    join(commonDirectoryOf(source.directory), 'info/attributes'),
    join(gitDirectoryOf(source.directory), 'info/sparse-checkout'),
    join(source.env.XDG_CONFIG_HOME || join(source.env.HOME ?? '/', '.config'), 'git/attributes'),
  ];
  const inputs = [settings, source.env.GIT_LFS_SKIP_SMUDGE, ...files.map(readIfExists)];
  return createHash('sha256').update(JSON.stringify(inputs)).digest('hex');
}

/** Whether any file with one of these names differs between two commits. */
export async function differsIn(git: Git, from: string, to: string, names: string[]): Promise<boolean> {
  const patterns = names.map((name) => `:(glob)**/${name}`);
  return from !== to && (await git.ask(['diff-tree', '-r', '--quiet', from, to, '--', ...patterns])) === null;
}

/** Updates one remote-tracking branch and nothing else, and asks for no password on any screen. */
export async function fetchBranch(git: Git, remote: string, branch: string): Promise<void> {
  const options = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
  await git.run(['fetch', ...options, '--', remote, `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`], {
    env: { GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' },
  });
}
