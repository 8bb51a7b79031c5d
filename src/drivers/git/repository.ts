import { basename, dirname, join } from 'node:path';
import { entryAt, resolvedPath } from '../files.ts';
import { type Git, gitError } from './git.ts';

/** The main checkout, or the bare directory, of the repository around `git`. Null outside any. */
export async function repositoryRoot(git: Git): Promise<string | null> {
  const result = await git.attempt(['rev-parse', '--path-format=absolute', '--git-common-dir']);
  if (result.exitCode !== 0) {
    if (/not a git repository|cannot change to/.test(result.stderr)) return null;
    throw gitError(result);
  }
  const common = resolvedPath(result.stdout);
  if (basename(common) === '.git') return dirname(common);
  // A submodule's git directory lives inside its parent's, and knows where its own files are.
  const checkout = await git.at(common).attempt(['rev-parse', '--show-toplevel']);
  return checkout.exitCode === 0 ? checkout.stdout : common;
}

export interface Branch {
  /** `main` or `origin/main`. */
  name: string;
  commit: string;
  isRemote: boolean;
  isCurrent: boolean;
  /** Where it is checked out. */
  worktree: string | null;
  /** For `origin/HEAD`, the branch that it stands for. */
  target: string | null;
}

/** Local and remote branches, the most recently committed to first. With `only`, those of these names, and quickly. */
export async function listBranches(git: Git, only?: string[]): Promise<Branch[]> {
  const format = `--format=%(refname)%00%(objectname)%00%(HEAD)%00%(symref)%00${only ? '' : '%(worktreepath)'}%00`;
  const refs = only?.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/${name}`, `refs/remotes/*/${name}`]);
  const selection = refs ?? ['--sort=-committerdate', 'refs/heads', 'refs/remotes'];
  const output = await git.run(['for-each-ref', format, ...selection]);
  const shorten = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, '');
  return output
    .split('\0\n')
    .filter(Boolean)
    .map((line) => {
      const [ref = '', commit = '', head, target, worktree] = line.split('\0');
      return {
        name: shorten(ref),
        commit,
        isRemote: ref.startsWith('refs/remotes/'),
        isCurrent: head === '*',
        // git names a bare repository as where its default branch is checked out.
        worktree: worktree && !entryAt(join(worktree, 'objects/info')) ? worktree : null,
        target: target ? shorten(target) : null,
      };
    });
}

export function localBranch(branches: Branch[], name: string): Branch | undefined {
  return branches.find((branch) => !branch.isRemote && branch.name === name);
}

/** The remote branch that a local one of this name would follow, preferring origin's. */
export function remoteBranch(branches: Branch[], name: string): Branch | undefined {
  const matches = branches.filter((branch) => branch.isRemote && withoutRemote(branch.name) === name);
  return matches.find((branch) => branch.name.startsWith('origin/')) ?? matches[0];
}

export function withoutRemote(name: string): string {
  return name.slice(name.indexOf('/') + 1);
}

export const USUAL_TRUNKS = ['main', 'master', 'trunk'];

/** What the remote calls its default; else a usual name; else whatever is checked out. */
export function defaultBranch(branches: Branch[]): string | undefined {
  const remoteHead = remoteBranch(branches, 'HEAD')?.target;
  if (remoteHead) return withoutRemote(remoteHead);
  const usual = USUAL_TRUNKS.find((name) => localBranch(branches, name));
  return usual ?? (branches.find((branch) => branch.isCurrent) ?? branches[0])?.name;
}

export function resolveCommit(git: Git, revision: string): Promise<string | null> {
  return git.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
}

export async function isAncestor(git: Git, ancestor: string, descendant: string): Promise<boolean> {
  return (await git.ask(['merge-base', '--is-ancestor', ancestor, descendant])) !== null;
}

export async function isValidBranchName(git: Git, name: string): Promise<boolean> {
  if (name.startsWith('-') || name === 'HEAD' || name === '@') return false;
  return (await git.ask(['check-ref-format', `refs/heads/${name}`])) !== null;
}
