import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Caller } from '../../core/caller.ts';
import type { ProjectConfig } from '../../core/config/schema.ts';
import { BoughError } from '../../core/errors.ts';
import type { ProjectSummary } from '../../core/model.ts';
import { expandHome, isInside } from '../../core/paths.ts';
import { excerpt, someOf } from '../../core/text.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { mainCheckoutOf } from '../../drivers/git/directories.ts';
import { Git } from '../../drivers/git/git.ts';
import { repositoryRoot } from '../../drivers/git/repository.ts';
import { projectInScope } from '../access/projects.ts';
import type { App } from '../app.ts';
import { byPosition, lastPosition } from '../ordering.ts';
import { firstFree } from '../tasks/naming.ts';
import type { Task } from '../tasks/task.ts';

export interface Project {
  id: number;
  /** Unique, so two repositories with one basename get different names. */
  name: string;
  /** The main checkout, or the directory of a bare repository. */
  path: string;
  position: number;
  archived: boolean;
  folded: boolean;
  /** The digest of the config that the user has trusted. */
  trusted: string | null;
  usedAt: number;
}

export function orderedProjects(app: App): Project[] {
  return app.projects.all().sort(byPosition);
}

export function projectOf(app: App, task: Task): Project {
  return app.projects.get(task.projectId) as Project;
}

/** Where the project's config, ignored files and hooks are taken from. */
export function checkoutOf(project: Project): string {
  return mainCheckoutOf(project.path) ?? project.path;
}

/** The project's settings, less whatever awaits trust. */
export function configOf(app: App, task: Task): ProjectConfig {
  return app.settings.project(projectOf(app, task)).config;
}

export function tasksOf(app: App, project: Project): Task[] {
  return app.tasks.all().filter((task) => task.projectId === project.id);
}

export function summariseProject(app: App, project: Project): ProjectSummary {
  const { name, path, archived, folded } = project;
  const spares = app.spares.get(project.id) ?? [];
  const spare = spares.some(({ state }) => state === 'ready') ? 'ready' : spares.length ? 'preparing' : null;
  return { name, path, archived, folded, tasks: tasksOf(app, project).filter((task) => !task.archived).length, spare };
}

/** Whether a directory is in the project's checkout or in one of its tasks' worktrees. */
export function isWithinProject(app: App, project: Project, directory: string): boolean {
  const roots = [project.path, ...tasksOf(app, project).flatMap((task) => task.worktree ?? [])];
  return roots.some((root) => isInside(directory, root));
}

/** The repository that a name, a path or else the caller's directory stands for. Registers nothing. */
export async function findRepository(app: App, reference: string | undefined, caller: Caller): Promise<string> {
  const named =
    projectInScope(app, reference, caller) ?? app.projects.all().find((project) => project.name === reference);
  if (named) return named.path;
  const directory = resolvedPath(resolve(caller.cwd, expandHome(reference ?? '.', caller.env.HOME)));
  if (app.projects.all().some((project) => project.path === directory)) return directory;
  if (reference && !existsSync(directory)) {
    const names = orderedProjects(app).map((project) => project.name);
    const known = names.length ? `use one of ${someOf(names, 6)}, or ` : '';
    throw new BoughError(`There is no project or directory "${reference}"; ${known}give the path of a repository.`);
  }
  // A shell that was in a worktree follows it into the trash.
  const trashed = app.trash.all().find(({ held }) => held && isInside(directory, held.files));
  if (trashed) return (app.projects.get(trashed.projectId) as Project).path;
  const root = await repositoryRoot(new Git(directory, caller.env));
  if (!root) throw new BoughError(`${directory} is not a git repository; go to one, or pass --project.`);
  return root;
}

/** Like `findRepository`, and registers the project on its first use. */
export async function resolveProject(app: App, reference: string | undefined, caller: Caller): Promise<Project> {
  return registerProject(app, await findRepository(app, reference, caller));
}

export function projectAt(app: App, path: string): Project | undefined {
  return app.projects.all().find((project) => project.path === path);
}

export function registerProject(app: App, path: string): Project {
  const position = lastPosition(app.projects.all());
  return projectAt(app, path) ?? app.projects.insert({ name: freeName(app, path), path, position, usedAt: Date.now() });
}

function freeName(app: App, path: string): string {
  // A bare repository is often `name.git`, or a hidden directory inside `name`.
  const folder = /^\.(bare|git)$/.test(basename(path)) ? dirname(path) : path;
  const clean = (name: string): string => excerpt(name, 60).replace(/\.git$/, '') || 'project';
  const name = clean(basename(folder));
  const taken = new Set(app.projects.all().map((project) => project.name));
  const qualified = `${clean(basename(dirname(folder)))}-${name}`;
  return firstFree(taken.has(name) ? qualified : name, (candidate) => taken.has(candidate));
}
