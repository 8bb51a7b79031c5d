import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { excerpt } from '../../core/text.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { Git, SLOW } from '../../drivers/git/git.ts';
import {
  defaultBranch,
  isValidBranchName,
  listBranches,
  localBranch,
  remoteBranch,
  resolveCommit,
} from '../../drivers/git/repository.ts';
import type { App } from '../app.ts';
import { type Project, projectOf } from '../projects/project.ts';
import { firstFree, slugOf } from '../tasks/naming.ts';
import type { Task } from '../tasks/task.ts';

export async function checkBranchName(project: Project, name: string, caller: Caller): Promise<void> {
  if (await isValidBranchName(new Git(project.path, caller.env), name)) return;
  throw new BoughError(`"${excerpt(name, 60)}" is not a valid branch name; try ${slugOf(name)}.`, 'usage');
}

/** Gives a task its branch and worktree, unless it has them or wants none. Returns the way to take that back. */
export async function provisionWorkspace(app: App, task: Task, call: Call): Promise<() => Promise<void>> {
  if (task.worktree || !task.usesWorktree) return async () => {};
  const project = projectOf(app, task);
  const git = new Git(project.path, call.caller.env);
  return app.projectQueue.run(project.path, async () => {
    const branches = await listBranches(git);
    const base = task.base ?? defaultBranch(branches);
    if (!base || !branches.length)
      throw new BoughError(`${project.name} has no commits to branch from; make one first.`);
    const start =
      (localBranch(branches, base) ?? remoteBranch(branches, base))?.commit ?? (await resolveCommit(git, base));
    if (!start)
      throw new BoughError(`${project.name} has no branch or commit "${excerpt(base, 60)}"; pass another --base.`);
    const isTaken = (name: string): boolean =>
      !!remoteBranch(branches, name) ||
      branches.some((other) => other.name === name || other.name.startsWith(`${name}/`));
    const branch = task.branch ?? firstFree(slugOf(task.title), isTaken);
    const existing = localBranch(branches, branch);
    if (existing?.worktree) {
      throw new BoughError(`${branch} is checked out in ${abbreviateHome(existing.worktree)}; pick another branch.`);
    }
    const remote = remoteBranch(branches, branch);
    const parent = join(app.paths.worktrees, slugOf(project.name));
    mkdirSync(parent, { recursive: true });
    const worktree = firstFree(join(resolvedPath(parent), `${slugOf(branch)}-${task.id}`), existsSync);
    const before = { branch: task.branch, base: task.base, worktree: null, ownsBranch: false };
    const undo = async (): Promise<void> => {
      await git.attempt(['worktree', 'remove', '--force', '--force', worktree], SLOW);
      if (!existing) await git.attempt(['branch', '-D', branch]);
      app.tasks.update(task, before);
    };
    const how = existing
      ? [worktree, branch]
      : [remote ? '--track' : '--no-track', '-b', branch, worktree, remote?.name ?? start];
    await git.run(['worktree', 'add', '--quiet', ...how], SLOW).catch(async (error) => {
      await undo();
      throw error;
    });
    app.tasks.update(task, {
      branch,
      base,
      worktree,
      ownsBranch: !existing,
      changes: { files: 0, added: 0, removed: 0 },
    });
    if (existing || remote) app.changeCounter.soon(task);
    return undo;
  });
}
