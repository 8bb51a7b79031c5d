import { BoughError } from '../../core/errors.ts';
import { excerpt } from '../../core/text.ts';
import type { Git } from '../../drivers/git/git.ts';
import {
  type Branch,
  defaultBranch,
  listBranches,
  localBranch,
  remoteBranch,
  resolveCommit,
  USUAL_TRUNKS,
} from '../../drivers/git/repository.ts';
import type { Project } from '../projects/project.ts';
import type { Task } from '../tasks/task.ts';

export const COMMIT_ID = /^([\da-f]{40}|[\da-f]{64})$/;

/** The local branch and its remote twin; `origin/main` names only the latter. */
function twinsOf(branches: Branch[], name: string): { local?: Branch; remote?: Branch } {
  const local = localBranch(branches, name);
  const named = local ? undefined : branches.find((branch) => branch.name === name);
  return { local, remote: named ?? remoteBranch(branches, name) };
}

export interface Landmarks {
  /** The commit of the task's own branch, if that exists. */
  tip: string | null;
  /** Where its base stands, locally and on the remote. */
  bases: string[];
  /** Work has landed when one of these has it: the base, or the repository's trunk. */
  targets: string[];
  /** History that the repository can be counted on to keep, so that bough need not copy it. */
  anchors: string[];
}

export async function landmarksOf(git: Git, { base, branch }: Pick<Task, 'base' | 'branch'>): Promise<Landmarks> {
  const all = await listBranches(git, [...USUAL_TRUNKS, 'HEAD', base ?? 'HEAD', branch ?? 'HEAD']);
  const own = localBranch(all, branch ?? '');
  const others = all.filter((other) => other !== own);
  const commitsOf = (...names: string[]): string[] => [
    ...new Set(names.flatMap((name) => Object.values(twinsOf(others, name)).flatMap((twin) => twin?.commit ?? []))),
  ];
  const bases = base && COMMIT_ID.test(base) ? [base] : commitsOf(base ?? '');
  const trunk = commitsOf('HEAD', ...USUAL_TRUNKS);
  return {
    tip: own?.commit ?? null,
    bases,
    targets: [...new Set([...bases, ...trunk])],
    anchors: trunk.length ? trunk : commitsOf(base ?? ''),
  };
}

/** Where the checked-out work left its base, so that what the base gained since is not counted as the task's. */
export async function forkPoint(git: Git, task: Pick<Task, 'base' | 'branch'>, head: string = 'HEAD'): Promise<string> {
  const { bases, targets } = await landmarksOf(git, task);
  const commits = bases.length ? bases : task.base ? targets : [];
  return (commits.length && (await git.ask(['merge-base', head, ...commits]))) || head;
}

export interface Start {
  /** A branch's name, or else a commit's id: `HEAD` or `v2~1` would come to mean something else. */
  base: string;
  commit: string;
  remote?: Branch;
  hasDiverged: boolean;
}

/** Of the local base and its remote twin, takes the one that contains the other; failing that, the local one. */
export async function chooseStart(
  git: Git,
  project: Project,
  branches: Branch[],
  wanted?: string | null,
): Promise<Start> {
  const base = wanted ?? defaultBranch(branches);
  if (!base || !branches.length) throw new BoughError(`${project.name} has no commits to branch from; make one first.`);
  const { local, remote } = base === 'HEAD' ? {} : twinsOf(branches, base);
  if (local && remote && local.commit !== remote.commit) {
    const shared = await git.ask(['merge-base', local.commit, remote.commit]);
    const commit = shared === local.commit ? remote.commit : local.commit;
    return { base, commit, remote, hasDiverged: shared !== local.commit && shared !== remote.commit };
  }
  const branch = local ?? remote;
  const commit = branch?.commit ?? (await resolveCommit(git, base));
  if (!commit)
    throw new BoughError(`${project.name} has no branch or commit "${excerpt(base, 60)}"; pass another --base.`);
  return { base: branch ? base : commit, commit, remote, hasDiverged: false };
}
