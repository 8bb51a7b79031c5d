import { existsSync } from 'node:fs';
import type { Call } from '../../core/operation.ts';
import { gitDirectoryOf, operationInProgress } from '../../drivers/git/directories.ts';
import { type Divergence, readUpstreams, type Upstream } from '../../drivers/git/divergence.ts';
import { Git, readable } from '../../drivers/git/git.ts';
import { defaultBranch, listBranches, repositoryRoot } from '../../drivers/git/repository.ts';
import { readStatus } from '../../drivers/git/status.ts';

const LISTED_FILES = 200;

export interface Checkout {
  /** Null when HEAD is detached. */
  branch: string | null;
  /** Such as a rebase. */
  operation: string | null;
  changed: number;
  untracked: number;
  files: { code: string; path: string }[];
  upstream: Upstream | null;
  /** Against the repository's default branch, unless it is on that. */
  base: (Divergence & { name: string }) | null;
}

async function againstBase(git: Git, branch: string | null): Promise<Checkout['base']> {
  const name = defaultBranch(await listBranches(git));
  if (!name || name === branch) return null;
  const { exitCode, stdout } = await git.attempt(['rev-list', '--count', '--left-right', `HEAD...${name}`, '--']);
  const [ahead = 0, behind = 0] = stdout.split('\t').map(Number);
  return exitCode ? null : { name, ahead, behind };
}

/** The state of a directory as it is now, whatever it was during the session. */
export async function readCheckout(directory: string, { caller }: Call): Promise<Checkout | 'gone' | 'no repository'> {
  if (!existsSync(directory)) return 'gone';
  const git = new Git(directory, caller.env);
  if (!(await repositoryRoot(git))) return 'no repository';
  const { branch, entries } = await readStatus(git, 'none');
  const [upstreams, base] = await Promise.all([readUpstreams(git, branch ? [branch] : []), againstBase(git, branch)]);
  const untracked = entries.filter(({ code }) => code === '??').length;
  return {
    branch,
    operation: operationInProgress(gitDirectoryOf(directory)),
    changed: entries.length - untracked,
    untracked,
    files: entries.slice(0, LISTED_FILES).map(({ code, path }) => ({ code, path: readable(path) })),
    upstream: upstreams.get(branch ?? '') ?? null,
    base,
  };
}
