import type { Git } from '../../drivers/git/git.ts';
import {
  type Branch,
  defaultBranch,
  isAncestor,
  listBranches,
  localBranch,
  remoteBranch,
  resolveCommit,
  USUAL_TRUNKS,
  withoutRemote,
} from '../../drivers/git/repository.ts';
import type { Project } from '../projects/project.ts';
import type { Task } from '../tasks/task.ts';
import { chooseStart } from '../workspace/base.ts';

/** Where a task's work is headed. */
export interface Target {
  /** What to rebase onto: `main`, or `origin/main` when that is ahead. */
  name: string;
  commit: string;
  /** The same for all tasks that will meet there. */
  line: string;
}

export interface Bearings {
  /** The commit of each task's branch. */
  tips: Map<Task, string | undefined>;
  /** Null if its base is gone and the repository has no trunk. */
  targets: Map<Task, Target | null>;
}

export function branchNamesOf(tasks: Task[]): string[] {
  const own = tasks.flatMap(({ base, branch }) => [base ?? 'HEAD', branch ?? 'HEAD']);
  return [...new Set([...USUAL_TRUNKS, 'HEAD', ...own])];
}

/** Finds the targets of a project's tasks. While no base moves, that takes one process for them all. */
export class Targets {
  private known = new Map<string | null, Promise<Target | null>>();
  private knownFor = '';

  async read(git: Git, project: Project, tasks: Task[]): Promise<Bearings> {
    const all = await listBranches(git, branchNamesOf(tasks));
    const isBase = ({ name }: Branch): boolean =>
      tasks.some(({ base }) => base === name) || !tasks.some(({ branch }) => branch === name);
    const bases = all.filter(isBase);
    const state = JSON.stringify(bases);
    const known = state === this.knownFor ? this.known : new Map<string | null, Promise<Target | null>>();
    const bearings: Bearings = { tips: new Map(), targets: new Map() };
    for (const task of tasks) {
      const target = known.get(task.base) ?? targetOf(git, project, bases, task.base);
      bearings.targets.set(task, await target);
      bearings.tips.set(task, localBranch(all, task.branch ?? '')?.commit);
      known.set(task.base, target);
    }
    [this.known, this.knownFor] = [known, state];
    return bearings;
  }
}

async function targetOf(git: Git, project: Project, branches: Branch[], base: string | null): Promise<Target | null> {
  const ofBranch = async (name: string): Promise<Target> => {
    const { commit, remote } = await chooseStart(git, project, branches, name);
    const local = localBranch(branches, name);
    const line = local || !remote ? name : withoutRemote(remote.name);
    return { name: local?.commit === commit ? name : (remote?.name ?? name), commit, line };
  };
  const isBranch = (name: string): boolean =>
    branches.some((branch) => branch.name === name) || !!remoteBranch(branches, name);
  if (base && isBranch(base)) return ofBranch(base);

  // Work that was cut from a commit of the trunk, or from a branch that is gone, is headed for the trunk.
  const trunkName = defaultBranch(branches);
  const trunk = trunkName && isBranch(trunkName) ? await ofBranch(trunkName) : null;
  const commit = base && (await resolveCommit(git, base));
  if (!commit || (trunk && (await isAncestor(git, commit, trunk.commit)))) return trunk;
  return { name: commit.slice(0, 12), commit, line: commit };
}
