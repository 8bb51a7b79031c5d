import { delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { taskDirectory } from '../../core/paths.ts';
import { excerpt } from '../../core/text.ts';
import type { Agent } from '../../drivers/agents/registry.ts';
import type { PaneSpec } from '../../drivers/mux/tmux/panes.ts';
import { attempt, findProgram } from '../../drivers/process.ts';
import type { App } from '../app.ts';
import { checkoutOf, projectOf } from '../projects/project.ts';
import { portVariables } from '../services/ports.ts';
import { directoryOf, type Task } from './task.ts';

export function promptFile(app: App, task: Task): string {
  return join(taskDirectory(app.paths, task.id), 'prompt');
}

/** What the agent and the task's shells get, on top of the environment of a new tmux pane. */
export function taskVariables(app: App, task: Task): Record<string, string> {
  return {
    ...portVariables(app, task),
    BOUGH_TASK: String(task.id),
    BOUGH_PROMPT_FILE: promptFile(app, task),
    BOUGH_WORKTREE: directoryOf(app, task),
    BOUGH_MAIN_CHECKOUT: checkoutOf(projectOf(app, task)),
  };
}

/** For a pane of the task's other than its agent's. */
export function taskPaneSpec(app: App, task: Task, argv: string[]): Required<PaneSpec> {
  return { argv, cwd: directoryOf(app, task), variables: taskVariables(app, task), env: { PATH: task.searchPath } };
}

function joinPaths(...paths: (string | undefined)[]): string {
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []).filter(Boolean))].join(delimiter);
}

/**
 * The PATH for an agent: the caller's, with `bough` on it. A key press has only tmux's PATH, which often lacks
 * what nvm or mise add, so there the task's last PATH comes first and the login shell is the last resort.
 */
export async function searchPathFor(app: App, agent: Agent, caller: Caller, lastPath?: string): Promise<string> {
  const { program } = agent;
  // A relative path is looked up in the worktree, which may not exist yet.
  const finds = (path: string): boolean =>
    !program || (program.includes('/') && !isAbsolute(program)) || !!findProgram(program, path);
  let path = joinPaths(app.paths.bin, caller.fromTmux ? lastPath : undefined, caller.env.PATH);
  if (!finds(path)) path = joinPaths(path, lastPath);
  if (!finds(path) && caller.fromTmux) {
    const usual = [dirname(process.execPath), join(caller.env.HOME ?? '/', '.local', 'bin')];
    path = joinPaths(app.paths.bin, await loginPath(caller), path, ...usual);
  }
  if (finds(path)) return path;
  throw new BoughError(`The agent "${excerpt(program ?? '', 80)}" was not found on PATH; ${agent.driver.installHint}.`);
}

async function loginPath({ env }: Caller): Promise<string | undefined> {
  // `env` prints it alike in every shell, and stands out from whatever the profile prints.
  const result = await attempt(env.SHELL || '/bin/sh', ['-l', '-i', '-c', 'env'], { env }).catch(() => null);
  return result?.stdout.match(/^PATH=(.*)$/m)?.[1];
}
