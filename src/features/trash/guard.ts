import { join } from 'node:path';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome, isInside } from '../../core/paths.ts';
import { excerpt, plural, someOf } from '../../core/text.ts';
import { entryAt, readIfExists, resolvedPath } from '../../drivers/files.ts';
import {
  adminOf,
  gitDirectoryOf,
  isCheckout,
  linkedWorktrees,
  mainCheckoutOf,
  operationInProgress,
} from '../../drivers/git/directories.ts';
import { type Git, readable } from '../../drivers/git/git.ts';
import { countUnlanded } from '../../drivers/git/landed.ts';
import { resolveCommit } from '../../drivers/git/repository.ts';
import { type Scan, scanMovedWorktree, scanWorktree } from '../../drivers/git/status.ts';
import { submodulesWithOwnCommits } from '../../drivers/git/submodules.ts';
import type { App } from '../app.ts';
import { unfinishedSubtasks } from '../epics/family.ts';
import { checkoutOf, type Project, projectOf } from '../projects/project.ts';
import { gitOf, labelOf, type Task } from '../tasks/task.ts';
import { type Landmarks, landmarksOf } from '../workspace/base.ts';
import type { Held } from './entry.ts';
import { findOccupants, type Occupants } from './occupants.ts';

/** The work in a worktree, wherever that now is. */
export interface Work extends Landmarks {
  admin: string | null;
  /** Null when its files are gone. */
  scan: Scan | null;
  head: string | null;
  hasBranchLanded: boolean;
  /** What exists only here, each as a phrase. */
  findings: string[];
}

/** For a worktree in the trash, `pinned` says where HEAD and the branch stood: either may have moved or gone since. */
export async function inspectWork(
  repository: Git,
  project: Project,
  task: Task,
  { files, admin, pinned }: { files: string; admin: string | null; pinned?: Pick<Held, 'head' | 'tip'> },
): Promise<Work> {
  const git = repository.at(files);
  const [scan, landmarks, submodules] = await Promise.all([
    admin && isCheckout(files) ? (pinned ? scanMovedWorktree(git, admin, pinned.head) : scanWorktree(git)) : null,
    landmarksOf(repository, task),
    admin ? submodulesWithOwnCommits(repository, admin, gitDirectoryOf(checkoutOf(project))) : [],
  ]);
  const known = pinned ?? scan;
  const head = known ? known.head : admin && (await resolveCommit(repository.with({ GIT_DIR: admin }), 'HEAD'));
  const branchTip = pinned ? pinned.tip : landmarks.tip;
  // A branch that was someone else's, and that the task added nothing to, holds none of the task's work.
  const unlanded = (commit: string | null): Promise<number> | number =>
    !commit || (!task.ownsBranch && commit === task.startCommit && commit === landmarks.tip)
      ? 0
      : countUnlanded(repository, commit, landmarks.targets);
  const [onBranch, onHead] = await Promise.all([unlanded(branchTip), head === branchTip ? 0 : unlanded(head)]);

  const base = excerpt(task.base ?? 'the default branch', 40);
  const named = (isUntracked: boolean): string[] =>
    (scan?.entries ?? [])
      .filter(({ code }) => (code === '??') === isUntracked)
      .map(({ path }) => excerpt(readable(path), 80));
  const [changed, untracked] = [named(false), named(true)];
  const operation = admin && operationInProgress(admin);
  const findings = [
    changed.length && `uncommitted changes in ${someOf(changed)}`,
    untracked.length && `${plural(untracked.length, 'untracked file')}: ${someOf(untracked)}`,
    operation && `a ${operation} in progress`,
    onBranch && `${plural(onBranch, 'unlanded commit')} on ${task.branch}, not in ${base}`,
    onHead && `${plural(onHead, 'unlanded commit')} on ${scan?.branch ?? 'a detached HEAD'}, not in ${base}`,
    submodules.length && `unpushed commits in submodule ${someOf(submodules)}`,
    !admin && entryAt(files) && 'files that git no longer knows as a worktree',
  ].filter((finding) => typeof finding === 'string');
  return { ...landmarks, admin, scan, head, hasBranchLanded: !onBranch, findings };
}

export interface Inspection {
  /** Null when no worktree is to be removed. */
  work: Work | null;
  occupants: Occupants;
  /** Everything that stands against removing it unforced. */
  findings: string[];
}

function refuseMainCheckout(app: App, task: Task, worktree: string): void {
  const { path } = projectOf(app, task);
  const real = resolvedPath(worktree);
  const isMain = real === mainCheckoutOf(path) || isInside(path, real) || entryAt(join(real, '.git'))?.isDirectory();
  if (!isMain) return;
  throw new BoughError(
    `${abbreviateHome(worktree)} is a main checkout, which bough never removes. ` +
      `To forget just the task: bough rm ${task.id} --keep-worktree`,
  );
}

/** The one guard that every removal of a worktree goes through. It throws for what not even force may do. */
export async function inspectRemoval(app: App, task: Task, keepsWorktree: boolean, call: Call): Promise<Inspection> {
  app.drainSpool();
  const project = projectOf(app, task);
  const worktree = keepsWorktree ? null : task.worktree;
  if (worktree) refuseMainCheckout(app, task, worktree);
  const admin = worktree && adminOf(project.path, worktree);
  const repository = gitOf(app, task, call.caller).at(project.path);
  const [work, occupants] = await Promise.all([
    worktree && entryAt(project.path) ? inspectWork(repository, project, task, { files: worktree, admin }) : null,
    findOccupants(app, task, worktree, call.caller),
  ]);
  const subtasks = unfinishedSubtasks(app, task).map(labelOf);
  const lock = admin && readIfExists(join(admin, 'locked'));
  const nested = worktree
    ? linkedWorktrees(project.path).filter(({ path }) => path !== worktree && isInside(path, worktree) && entryAt(path))
    : [];
  const findings = [
    ...(work?.findings ?? []),
    ...(typeof lock === 'string' ? [`a git lock on the worktree${lock.trim() && `: ${excerpt(lock, 80)}`}`] : []),
    ...nested.map(({ path }) => `another worktree inside it: ${abbreviateHome(path)}`),
    ...(worktree && subtasks.length ? [`unfinished subtasks, which land on its branch: ${someOf(subtasks)}`] : []),
    ...occupants.findings,
  ];
  return { work, occupants, findings };
}

export function refusal(subject: string, findings: string[], verb: string): BoughError {
  const list = findings.map((finding) => `\n  - ${finding}`).join('');
  return new BoughError(`${subject} has:${list}\nPass --force to ${verb} it anyway; bough undo brings it all back.`);
}
