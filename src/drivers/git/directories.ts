import { appendFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { entryAt, makeDirectory, namesIn, readIfExists, resolvedPath } from '../files.ts';

/** Follows a file that holds a path. */
function pathIn(file: string, prefix: string = ''): string | null {
  const text = readIfExists(file)?.replace(/\r?\n$/, '');
  return text?.startsWith(prefix) && text !== prefix ? resolve(dirname(file), text.slice(prefix.length)) : null;
}

/** Where a checkout keeps its HEAD and index. A bare repository is its own. */
export function gitDirectoryOf(checkout: string): string {
  const dotGit = join(checkout, '.git');
  const entry = entryAt(dotGit);
  return (entry?.isFile() && pathIn(dotGit, 'gitdir: ')) || (entry ? dotGit : checkout);
}

/** What all of a repository's worktrees share. */
export function commonDirectoryOf(checkout: string): string {
  const own = gitDirectoryOf(checkout);
  return pathIn(join(own, 'commondir')) ?? own;
}

export function isCheckout(directory: string): boolean {
  return !!entryAt(join(directory, '.git'));
}

export interface LinkedWorktree {
  path: string;
  /** `.git/worktrees/<id>`. */
  admin: string;
}

/** Read from disk, so that one whose directory is gone is found too. */
export function linkedWorktrees(repository: string): LinkedWorktree[] {
  const parent = join(commonDirectoryOf(repository), 'worktrees');
  return namesIn(parent).flatMap((id) => {
    const dotGit = pathIn(join(parent, id, 'gitdir'));
    return dotGit ? [{ path: resolvedPath(dirname(dotGit)), admin: join(parent, id) }] : [];
  });
}

export function adminOf(repository: string, worktree: string): string | null {
  const admin = isCheckout(worktree)
    ? gitDirectoryOf(worktree)
    : linkedWorktrees(repository).find(({ path }) => path === worktree)?.admin;
  return admin && entryAt(admin) ? admin : null;
}

/** The checkout that people think of as the repository: in a bare layout, that of the default branch, if any. */
export function mainCheckoutOf(repository: string): string | null {
  if (isCheckout(repository)) return repository;
  const head = readIfExists(join(repository, 'HEAD'));
  const worktrees = linkedWorktrees(repository).filter(({ path }) => isCheckout(path));
  const onDefault = worktrees.find(({ admin }) => readIfExists(join(admin, 'HEAD')) === head);
  return (onDefault ?? worktrees.find(({ path }) => head === `ref: refs/heads/${basename(path)}\n`))?.path ?? null;
}

/**
 * A place for a worktree's admin directory where git does not list, check or prune it. It is as deep as the
 * usual place, so the `commondir` inside still holds.
 */
export function hiddenAdmin(repository: string, name: string): string {
  return join(commonDirectoryOf(repository), 'bough', name);
}

/** Points a worktree and its admin directory at each other. */
export function pairWorktree(worktree: string, admin: string): void {
  writeFileSync(join(admin, 'gitdir'), `${join(worktree, '.git')}\n`);
  writeFileSync(join(worktree, '.git'), `gitdir: ${admin}\n`);
}

/** Hides a path of ours from every checkout's status, without touching a tracked file. */
export function excludeLocally(repository: string, path: string): void {
  const file = join(commonDirectoryOf(repository), 'info', 'exclude');
  const line = `/${path.replace(/[*?[\\ ]/g, '\\$&').replaceAll('\n', '?')}`;
  const text = readIfExists(file) ?? '';
  if (text.split(/\r?\n/).includes(line)) return;
  makeDirectory(dirname(file));
  appendFileSync(file, `${/(^|\n)$/.test(text) ? '' : '\n'}${line}\n`);
}

const OPERATION_MARKERS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_LOG: 'bisect',
};

export function operationInProgress(admin: string): string | null {
  return Object.entries(OPERATION_MARKERS).find(([marker]) => entryAt(join(admin, marker)))?.[1] ?? null;
}
