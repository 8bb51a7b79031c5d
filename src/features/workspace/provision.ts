import { basename, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Caller } from '../../core/caller.ts';
import type { ProjectConfig } from '../../core/config/schema.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { shellWords } from '../../core/shell.ts';
import { excerpt } from '../../core/text.ts';
import { entryAt } from '../../drivers/files.ts';
import { commonDirectoryOf } from '../../drivers/git/directories.ts';
import { Git } from '../../drivers/git/git.ts';
import {
  type Branch,
  isValidBranchName,
  listBranches,
  localBranch,
  remoteBranch,
  resolveCommit,
} from '../../drivers/git/repository.ts';
import { cloneAllSubmodules, mirrorSubmodules } from '../../drivers/git/submodules.ts';
import {
  addEmptyWorktree,
  discardUnfinishedWorktree,
  fillWorktree,
  findCheckoutHook,
  runCheckoutHook,
  switchWorktree,
} from '../../drivers/git/worktree.ts';
import type { App } from '../app.ts';
import { warn } from '../calls.ts';
import { configOf, type Project, projectOf, tasksOf } from '../projects/project.ts';
import { copyOriginFiles } from '../snapshots/fork.ts';
import { firstFree, slugOf } from '../tasks/naming.ts';
import { gitOf, type Task } from '../tasks/task.ts';
import { chooseStart } from './base.ts';
import { addExtras, findExtras } from './copy.ts';
import { staleness } from './fetch.ts';
import { branchNameFor, sourceOf, worktreesOf } from './places.ts';
import { reserveSpare } from './spares.ts';
import { making } from './workers.ts';

export async function checkBranchName(project: Project, name: string, caller: Caller): Promise<void> {
  if (await isValidBranchName(new Git(project.path, caller.env), name)) return;
  throw new BoughError(`"${excerpt(name, 60)}" is not a valid branch name; try ${slugOf(name)}.`, 'usage');
}

interface Plan {
  worktree: string;
  branch: string;
  base: string;
  commit: string;
  isNewBranch: boolean;
  /** The branch has commits of its own already. */
  hasHistory: boolean;
  switchArgs: string[];
}

/** Chooses the branch, its start and the directory, and records them as the task's intent. */
async function planWorkspace(app: App, task: Task, config: ProjectConfig, source: Git, call: Call): Promise<Plan> {
  const project = projectOf(app, task);
  const wanted = branchNameFor(task, config, call.caller.env);
  if (!task.branch && config.worktrees.branch) await checkBranchName(project, wanted, call.caller);
  return app.projectQueue.run(project.path, async () => {
    const branches = await listBranches(source);
    const start = await chooseStart(source, project, branches, task.base);
    const promised = tasksOf(app, project).flatMap((other) =>
      other === task ? [] : (other.creating?.newBranch ?? other.branch ?? []),
    );
    const names = [...branches.map(({ name }) => name), ...promised];
    const isTaken = (name: string): boolean =>
      !!remoteBranch(branches, name) || names.some((other) => `${other}/`.startsWith(`${name}/`));
    const branch = task.branch ?? firstFree(wanted, isTaken);
    const existing = localBranch(branches, branch);
    const remote = existing ? undefined : remoteBranch(branches, branch);
    refuseIfInUse(app, task, branch, existing);

    const commit = (existing ?? remote)?.commit ?? task.origin?.files.head ?? start.commit;
    const isFromBase = !existing && !remote && !task.origin;
    const doubt = start.hasDiverged
      ? `${start.base} and ${start.remote?.name} have diverged; starting from the local one.`
      : start.remote && config.worktrees.fetch !== false && staleness(app, project, start.remote);
    if (isFromBase && doubt) warn(app, call, doubt);

    const admins = join(commonDirectoryOf(project.path), 'worktrees');
    const isUsed = (path: string): boolean => !!(entryAt(path) ?? entryAt(join(admins, basename(path))));
    const worktree = firstFree(join(worktreesOf(app, project, config), `${slugOf(branch)}-${task.id}`), isUsed);
    app.tasks.update(task, { creating: { worktree, newBranch: existing ? null : branch, commit } });
    const creation = [remote ? '--track' : '--no-track', '-c', branch, remote ? `refs/remotes/${remote.name}` : commit];
    const switchArgs = existing ? [branch] : creation;
    return { worktree, branch, base: start.base, commit, isNewBranch: !existing, hasHistory: !isFromBase, switchArgs };
  });
}

function refuseIfInUse(app: App, task: Task, branch: string, existing: Branch | undefined): void {
  const others = tasksOf(app, projectOf(app, task)).filter((other) => other !== task && !other.archived);
  const user = others.find(
    (other) => other.creating?.newBranch === branch || (other.worktree && other.branch === branch),
  );
  if (user) throw new BoughError(`${branch} is checked out by task ${user.id}; open that, or pick another branch.`);
  if (!existing?.worktree) return;
  const isMain = existing.isCurrent;
  const advice = isMain
    ? 'pass --no-worktree to work there'
    : `take it over with bough adopt ${shellWords(existing.worktree)}`;
  throw new BoughError(
    `${branch} is checked out in ${abbreviateHome(existing.worktree)}; pick another branch, or ${advice}.`,
  );
}

/** Gives a task its branch and worktree, unless it has them or wants none. Returns the way to take that back. */
export async function provisionWorkspace(app: App, task: Task, call: Call): Promise<() => Promise<void>> {
  if (task.worktree || !task.usesWorktree) return async () => {};
  const project = projectOf(app, task);
  const config = configOf(app, task);
  const source = sourceOf(project, config, call.caller.env);
  const spare = reserveSpare(app, project, config, source);
  // Checking the spare takes longest, so its git is started first.
  await nextTurn();
  const before = {
    branch: task.branch,
    base: task.base,
    worktree: null,
    ownsBranch: false,
    setup: task.setup,
    changes: null,
  };
  const planning = planWorkspace(app, task, config, source, call);
  const model = task.origin && entryAt(task.origin.directory) ? source.at(task.origin.directory) : source;
  const surveying = Promise.all([findCheckoutHook(source), findExtras(model, config)]);
  // Its failure is met below, once there is a plan to roll back.
  surveying.catch(() => {});
  try {
    const plan = await planning;
    const { worktree, branch, base, commit } = plan;
    const git = making(worktree, source);
    const claimed = await spare?.claim(worktree, commit);
    if (!claimed) await checkOut(app, project, source, plan, call);
    await app.projectQueue.run(project.path, () => switchWorktree(git, plan.switchArgs));

    await addSubmodules(app, git, config, source, call);
    const [hook, extras] = await surveying;
    const copied = await addExtras(git, extras);
    await copyOriginFiles(app, task, git);
    // What the hook leaves running is its own affair, and no worker of ours.
    if (hook) await runCheckoutHook(source.at(worktree), hook, commit, call.signal);

    const { creating } = task;
    const setup = task.setup ?? (config.setup?.length ? { state: 'pending' as const, detail: '', ...claimed } : null);
    app.tasks.update(task, {
      ...{ branch, base, worktree, startCommit: commit, ownsBranch: plan.isNewBranch, creating: null },
      ...{ copied, setup, changes: { files: 0, added: 0, removed: 0 } },
    });
    if (plan.hasHistory) app.changeCounter.soon(task);
    return () => {
      app.tasks.update(task, { ...before, creating });
      return rollBackCreation(app, task);
    };
  } catch (error) {
    await rollBackCreation(app, task);
    throw error;
  } finally {
    spare?.release();
  }
}

async function checkOut(
  app: App,
  project: Project,
  source: Git,
  { worktree, commit }: Plan,
  call: Call,
): Promise<void> {
  await app.projectQueue.run(project.path, () =>
    addEmptyWorktree(making(worktree, source, source.directory), worktree, commit),
  );
  const startedAt = Date.now();
  let percent = '';
  const tell = (): void =>
    call.notice(`Checking out… ${percent || `${Math.round((Date.now() - startedAt) / 1000)} s`}`);
  const timer = setInterval(tell, 1000);
  await fillWorktree(making(worktree, source), { signal: call.signal }, (latest) => {
    percent = latest;
  }).finally(() => clearInterval(timer));
}

async function addSubmodules(app: App, git: Git, { worktrees }: ProjectConfig, source: Git, call: Call): Promise<void> {
  try {
    if (worktrees.submodules !== 'none') await mirrorSubmodules(git, source.directory);
    if (worktrees.submodules === 'all') await cloneAllSubmodules(git);
  } catch (error) {
    warn(app, call, `A submodule could not be checked out: ${messageOf(error)}`);
  }
}

/** Takes away whatever was made of a worktree that no agent has run in. The task keeps its prompt. */
export async function rollBackCreation(app: App, task: Task): Promise<void> {
  if (!task.creating) return;
  const { worktree, newBranch, commit } = task.creating;
  const { path } = projectOf(app, task);
  const git = gitOf(app, task).at(path);
  await app.projectQueue.run(path, async () => {
    await discardUnfinishedWorktree(path, worktree);
    const isUntouched = newBranch && (await resolveCommit(git, `refs/heads/${newBranch}`)) === commit;
    // git refuses if another worktree has since taken the branch.
    if (isUntouched) await git.attempt(['branch', '-D', newBranch]);
  });
  app.tasks.update(task, { creating: null });
}
