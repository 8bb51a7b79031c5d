import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome, expandHome } from '../../core/paths.ts';
import { configDirectory, configDirectoryOf, projectFolder } from '../../drivers/agents/claude/sessions.ts';
import { entryAt, resolvedPath } from '../../drivers/files.ts';
import type { App } from '../app.ts';
import { copyTranscript } from '../rest/conversation.ts';
import { ensureWindow, startTask, withTask } from '../tasks/lifecycle.ts';
import type { Located } from '../windows/servers.ts';
import { type Known, nameOf, requireTranscript } from './sessions.ts';
import { attachJob, openClaudeWindow } from './window.ts';

/** Where Claude was started. The transcript's last directory may be one that the agent went down into. */
export function startingDirectory({ session: { cwd, file } }: Known): string {
  for (let directory = cwd; file && directory !== dirname(directory); directory = dirname(directory)) {
    if (projectFolder(directory) === basename(dirname(file))) return directory;
  }
  return cwd;
}

export function requireDirectory(known: Known): string {
  const directory = startingDirectory(known);
  if (directory && existsSync(directory)) return directory;
  throw new BoughError(
    `The directory of ${nameOf(known)} is gone: ${abbreviateHome(directory)}. ` +
      `To resume it elsewhere: bough sessions resume ${known.session.id} --cwd <path>`,
  );
}

/** The transcript where Claude will look for it. One that survives only as bough's copy is put back. */
export async function readyTranscript(known: Known, cwd: string, { caller }: Call): Promise<string> {
  const file = requireTranscript(known);
  if (configDirectoryOf(file)) return file;
  const restored = join(configDirectory(caller.env), 'projects', projectFolder(cwd), basename(file));
  await copyTranscript(file, restored);
  return restored;
}

/** The pane that shows a session, which is attached to or resumed if there is none. */
export async function paneFor(app: App, known: Known, elsewhere: string | undefined, call: Call): Promise<Located> {
  const { session, process, task, job } = known;
  const { caller } = call;
  if (elsewhere && (session.state === 'live' || task)) {
    throw new BoughError(`${nameOf(known)} ${task ? `belongs to task ${task.id}` : 'is running'}; leave out --cwd.`);
  }
  if (job && (process || !(task || elsewhere))) {
    if (!process) requireDirectory(known);
    return attachJob(app, { ...job, name: session.title }, call);
  }
  const located = process && app.sessions.locate(process.pid);
  if (located) return located;
  if (process && !session.pane) {
    throw new BoughError(`${nameOf(known)} is running outside tmux (pid ${process.pid}); stop it first, or adopt it.`);
  }
  if (task) {
    await withTask(app, task, () => startTask(app, task, call));
    return ensureWindow(app, task, call);
  }

  requireTranscript(known);
  const given = elsewhere && resolvedPath(resolve(caller.cwd, expandHome(elsewhere, caller.env.HOME)));
  if (given && !entryAt(given)?.isDirectory()) throw new BoughError(`${given} is not a directory.`);
  const cwd = given || requireDirectory(known);
  const directory = configDirectoryOf(await readyTranscript(known, cwd, call)) ?? configDirectory(caller.env);
  const args = [`--resume=${session.id}`];
  return openClaudeWindow(app, { key: session.id, title: session.title, cwd, directory, args }, call);
}
