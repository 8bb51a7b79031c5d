import { userInfo } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { Environment } from '../../core/caller.ts';
import type { ProjectConfig } from '../../core/config/schema.ts';
import { expandHome, isInside } from '../../core/paths.ts';
import { makeDirectory, resolvedPath } from '../../drivers/files.ts';
import { excludeLocally } from '../../drivers/git/directories.ts';
import { Git } from '../../drivers/git/git.ts';
import type { App } from '../app.ts';
import { checkoutOf, type Project } from '../projects/project.ts';
import { slugOf } from '../tasks/naming.ts';
import type { Task } from '../tasks/task.ts';

function filled(pattern: string, values: Record<string, () => string>): string {
  return pattern.replace(
    /\{(\w+)\}/g,
    (whole, name) => (Object.hasOwn(values, name) ? values[name]?.() : null) ?? whole,
  );
}

/** Keeps a directory of ours out of the project's status, should it be inside the checkout. */
export function hideFromProject(project: Project, directory: string): void {
  const checkout = checkoutOf(project);
  if (directory !== checkout && isInside(directory, checkout))
    excludeLocally(project.path, relative(checkout, directory));
}

/** The directory that the project's worktrees go in. It exists once this returns. */
export function worktreesOf(app: App, project: Project, { worktrees }: ProjectConfig): string {
  const pattern = worktrees.directory && expandHome(filled(worktrees.directory, { project: () => project.name }));
  const directory = pattern ? resolve(checkoutOf(project), pattern) : join(app.paths.worktrees, slugOf(project.name));
  makeDirectory(directory);
  hideFromProject(project, resolvedPath(directory));
  return resolvedPath(directory);
}

export function branchNameFor(task: Task, { worktrees }: ProjectConfig, env: Environment): string {
  return filled(worktrees.branch ?? '{slug}', {
    slug: () => slugOf(task.title),
    id: () => String(task.id),
    user: () => slugOf(env.USER || userInfo().username),
    date: () => new Date().toLocaleDateString('sv'),
  });
}

/** git in the checkout that new worktrees are modelled on. */
export function sourceOf(project: Project, { worktrees }: ProjectConfig, env: Environment): Git {
  return new Git(checkoutOf(project), worktrees.lfs === false ? { ...env, GIT_LFS_SKIP_SMUDGE: '1' } : env);
}
