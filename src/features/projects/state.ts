import type { Caller } from '../../core/caller.ts';
import type { TaskSummary } from '../../core/model.ts';
import { gitDirectoryOf, mainCheckoutOf, operationInProgress } from '../../drivers/git/directories.ts';
import { compareCommits, type Divergence, readUpstreams, type Upstream } from '../../drivers/git/divergence.ts';
import { Git } from '../../drivers/git/git.ts';
import { scanWorktree } from '../../drivers/git/status.ts';
import type { App } from '../app.ts';
import type { ConflictEntry } from '../radar/format.ts';
import { conflictEntries, radarOf } from '../radar/radar.ts';
import { summarise } from '../tasks/summary.ts';
import { orderedTasks, type Task } from '../tasks/task.ts';
import type { Project } from './project.ts';

export interface CheckoutState {
  path: string;
  /** Null when HEAD is detached. */
  branch: string | null;
  head: string | null;
  /** Files that differ from HEAD, untracked ones included. */
  uncommitted: number;
  /** A rebase, merge or the like that is under way. */
  operation: string | null;
  upstream: Upstream | null;
}

/** Where a task's branch stands. */
export interface Standing {
  /** Null if it has no branch yet, or its base is gone. */
  againstBase: (Divergence & { name: string }) | null;
  upstream: Upstream | null;
}

export interface ProjectState {
  name: string;
  path: string;
  /** Null for a bare repository whose default branch is not checked out. */
  checkout: CheckoutState | null;
  tasks: (TaskSummary & Standing)[];
  conflicts: ConflictEntry[];
  /** The task that the caller is in. */
  current: number | null;
}

/** It takes the same few git processes however many tasks there are. */
export async function readProjectState(
  app: App,
  { project, task: current }: { project: Project; task?: Task },
  caller: Caller,
): Promise<ProjectState> {
  const git = new Git(project.path, caller.env);
  const tasks = orderedTasks(app, caller, true).filter((task) => task.projectId === project.id && !task.archived);
  const started = tasks.filter((task) => task.branch && task.worktree);
  const [checkout, againstBase] = await Promise.all([readCheckout(git), compareWithBases(app, git, project, started)]);
  const upstreams = await readUpstreams(
    git,
    [checkout, ...started].flatMap((one) => one?.branch ?? []),
  );
  const upstreamOf = ({ branch }: { branch: string | null }): Upstream | null => upstreams.get(branch ?? '') ?? null;
  return {
    name: project.name,
    path: project.path,
    checkout: checkout && { ...checkout, upstream: upstreamOf(checkout) },
    tasks: tasks.map((task) => ({
      ...summarise(app, task),
      againstBase: againstBase(task),
      upstream: upstreamOf(task),
    })),
    conflicts: conflictEntries(app, project),
    current: current?.id ?? null,
  };
}

async function readCheckout(git: Git): Promise<Omit<CheckoutState, 'upstream'> | null> {
  const path = mainCheckoutOf(git.directory);
  if (!path) return null;
  const { branch, head, entries } = await scanWorktree(git.at(path));
  return { path, branch, head, uncommitted: entries.length, operation: operationInProgress(gitDirectoryOf(path)) };
}

async function compareWithBases(
  app: App,
  git: Git,
  project: Project,
  tasks: Task[],
): Promise<(task: Task) => Standing['againstBase']> {
  const { tips, targets } = await radarOf(app, project).targets.read(git, project, tasks);
  const commits = tasks.flatMap((task) => [tips.get(task) ?? [], targets.get(task)?.commit ?? []].flat());
  const compare = await compareCommits(git, commits);
  return (task) => {
    const [tip, target] = [tips.get(task), targets.get(task)];
    return tip && target ? { name: target.name, ...compare(tip, target.commit) } : null;
  };
}
