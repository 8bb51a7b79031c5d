import { join } from 'node:path';
import type { Environment } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { withConfigDirectory } from '../../drivers/agents/claude/sessions.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import { findPaneStartedWith, openPane } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import { isWithinProject } from '../projects/project.ts';
import { searchPathFor } from '../tasks/environment.ts';
import { newSession, sessionFor, windowName } from '../windows/placement.ts';
import { type Located, locate } from '../windows/servers.ts';

/** The window closes with Claude, unless that has failed and its last words are worth reading. */
const SCRIPT = [
  'PATH=$1',
  'if [ -n "$2" ]; then export CLAUDE_CONFIG_DIR="$2"; else unset CLAUDE_CONFIG_DIR; fi',
  'cd "$3" || exit',
  'shift 3',
  'set -m',
  'trap : INT QUIT',
  'claude "$@"',
  'code=$?',
  // There is no shell to type `fg` in, so Ctrl-Z is undone.
  'while [ $code -gt 128 ] && case $(kill -l $code) in TSTP | STOP) ;; *) false ;; esac do fg >/dev/null; code=$?; done',
  'if [ $code -gt 0 ] && [ $code -lt 128 ]; then echo "Press Enter to close this window."; read -r _; fi',
].join('; ');

export interface ClaudeWindow {
  /** Asking twice for one key finds the first window again. */
  key: string;
  title: string;
  cwd: string;
  /** Claude's config directory. */
  directory: string;
  args: string[];
}

/** The caller's environment, made fit to run `claude` on a config directory. */
export async function claudeEnvironment(app: App, directory: string, { caller }: Call): Promise<Environment> {
  return { ...withConfigDirectory(caller.env, directory), PATH: await searchPathFor(app, agentFor('claude'), caller) };
}

/** Runs Claude Code in a window that belongs to no task. */
export async function openClaudeWindow(app: App, wanted: ClaudeWindow, call: Call): Promise<Located> {
  const { caller } = call;
  const { cwd } = wanted;
  const { PATH = '', CLAUDE_CONFIG_DIR = '' } = await claudeEnvironment(app, wanted.directory, call);
  const server = app.servers.of(caller);
  const tag = `bough-session-${Buffer.from(wanted.key).toString('hex')}-`;
  const id = await server.exclusively(async ({ sessions, pid }) => {
    const open = pid && (await findPaneStartedWith(server.tmux, tag));
    if (open && !server.layout.panes.get(open)?.isDead) return open;
    const project = app.projects.all().find((one) => isWithinProject(app, one, cwd));
    const session =
      (project && sessionFor(app, server, project, caller)?.id) ??
      app.servers.callerPane(caller)?.window.sessions[0] ??
      sessions.find((one) => !one.isParking)?.id;
    const name = windowName(wanted.title);
    const place = session ? ({ kind: 'window', session, name } as const) : newSession(server, null, name, caller);
    const argv = ['/bin/sh', '-c', SCRIPT, tag, PATH, CLAUDE_CONFIG_DIR, cwd, ...wanted.args];
    return (await openPane(server.tmux, place, { argv, cwd, env: caller.env })).pane;
  });
  const pane = (await server.refresh()).panes.get(id);
  const located = pane && locate(server, pane);
  if (!located) throw new BoughError('Claude Code ended as soon as its window opened; try running claude by hand.');
  return located;
}

/** Closing this window leaves the session running. */
export function attachJob(
  app: App,
  { id, name, directory }: { id: string; name: string; directory: string },
  call: Call,
): Promise<Located> {
  const cwd = call.caller.env.HOME ?? join(directory, '..');
  return openClaudeWindow(app, { key: id, title: name || id, cwd, directory, args: ['attach', id] }, call);
}
