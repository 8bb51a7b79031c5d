import { basename, resolve } from 'node:path';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome, expandHome, isInside } from '../../core/paths.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { isCheckout, linkedWorktrees } from '../../drivers/git/directories.ts';
import { Git } from '../../drivers/git/git.ts';
import { defaultBranch, listBranches } from '../../drivers/git/repository.ts';
import { socketFor } from '../../drivers/mux/tmux/server.ts';
import type { App } from '../app.ts';
import { checkoutOf, type Project, resolveProject, tasksOf } from '../projects/project.ts';
import { newTaskInput, recordTask } from '../tasks/create.ts';
import { labelOf, type Task } from '../tasks/task.ts';

/** The project's worktrees that are neither a task's nor its main checkout. */
export function strayWorktrees(app: App, project: Project): string[] {
  const known = [
    checkoutOf(project),
    ...tasksOf(app, project).map((task) => task.worktree ?? task.creating?.worktree),
    ...(app.spares.get(project.id) ?? []).map(({ path }) => path),
  ];
  return linkedWorktrees(project.path)
    .map(({ path }) => path)
    .filter((path) => isCheckout(path) && !known.includes(path));
}

async function adopt(app: App, project: Project, worktree: string, call: Call): Promise<Task> {
  const git = new Git(worktree, call.caller.env);
  const branches = await listBranches(git.at(project.path));
  const branch = await git.ask(['symbolic-ref', '--quiet', '--short', 'HEAD']);
  const task = await recordTask(
    app,
    newTaskInput.parse({ title: branch ?? basename(worktree), project: project.path }),
    call,
  );
  const base = task.base ?? defaultBranch(branches) ?? null;
  const run = { token: '', socket: socketFor(call.caller.env), isResumed: false };
  // With no commits of its own yet, it must not pass for landed.
  const isFresh = base && (await git.attempt(['merge-base', '--is-ancestor', 'HEAD', base])).exitCode === 0;
  const startCommit = isFresh ? await git.run(['rev-parse', 'HEAD']) : null;
  app.tasks.update(task, { worktree, branch, base, run, startCommit, stage: 'review' });
  await app.changeCounter.now(task);
  return task;
}

/** Makes tasks of worktrees that were made by hand or by another tool. Nothing in them changes. */
export async function adoptWorktrees(app: App, path: string | undefined, all: boolean, call: Call): Promise<Task[]> {
  const directory = resolvedPath(resolve(call.caller.cwd, expandHome(path ?? '.', call.caller.env.HOME)));
  const project = await resolveProject(app, directory, call.caller);
  return app.projectQueue.run(`adopt ${project.path}`, async () => {
    const strays = strayWorktrees(app, project);
    const named = strays
      .filter((stray) => isInside(directory, stray))
      .sort()
      .slice(-1);
    if (!all && !named.length) {
      const owner = tasksOf(app, project).find((task) => task.worktree && isInside(directory, task.worktree));
      if (owner) throw new BoughError(`${abbreviateHome(directory)} already belongs to ${labelOf(owner)}.`);
      const others = strays.map((stray) => `\n  ${abbreviateHome(stray)}`).join('');
      const advice = others ? `Name one of these, or pass --all:${others}` : 'It has no other worktree to adopt.';
      throw new BoughError(`${abbreviateHome(directory)} is ${project.name}'s main checkout. ${advice}`);
    }
    const adopted: Task[] = [];
    for (const worktree of all ? strays : named) adopted.push(await adopt(app, project, worktree, call));
    return adopted;
  });
}
