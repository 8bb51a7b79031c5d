import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Caller, Environment } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { excerpt } from '../../core/text.ts';
import { editorCommand } from '../../drivers/editors.ts';
import { Git } from '../../drivers/git/git.ts';
import { paneEnvironment } from '../../drivers/mux/tmux/panes.ts';
import { attempt, findProgram } from '../../drivers/process.ts';
import type { App } from '../app.ts';

const ADVICE = `set "editor" in bough's config, or $EDITOR.`;

/** A hosted view's own environment is mostly the daemon's, which is that of whoever happened to start it. */
async function userEnvironment(app: App, caller: Caller): Promise<Environment> {
  if (!caller.fromTmux) return caller.env;
  const { tmux, layout } = app.servers.of(caller);
  const session = layout.clients.find(({ name }) => name === caller.client)?.session;
  const env = await paneEnvironment(tmux, session ?? app.servers.callerPane(caller)?.window.sessions[0]);
  return { ...env, PATH: caller.env.PATH };
}

/** Starts an editor that has its own window, or returns the command for the caller to run on its terminal. */
export async function openEditor(app: App, caller: Caller, file: string, line?: number): Promise<string[] | null> {
  if (!existsSync(file)) throw new BoughError(`${excerpt(basename(file), 80)} is not on disk, so it cannot be edited.`);
  const env = await userEnvironment(app, caller);
  const editor = app.settings.user().editor || env.VISUAL?.trim() || env.EDITOR?.trim() || 'vi';
  const { argv, program, needsTerminal } = editorCommand(editor, file, line);
  if (program && !findProgram(program, env.PATH)) {
    throw new BoughError(`The editor "${excerpt(program, 80)}" was not found; install it, or ${ADVICE}`);
  }
  // An editor's own searches should cover the checkout that the file is in.
  const top = await new Git(dirname(file), env).attempt(['rev-parse', '--show-toplevel']);
  const cwd = top.exitCode ? dirname(file) : top.stdout;
  if (needsTerminal) return ['/bin/sh', '-c', 'cd "$0" && exec "$@"', cwd, ...argv];
  const [shell = '', ...args] = argv;
  const { exitCode } = await attempt(shell, args, { env, cwd });
  if (exitCode)
    throw new BoughError(`"${excerpt(editor, 80)}" exited with ${exitCode}; try it in a shell, or ${ADVICE}`);
  return null;
}
