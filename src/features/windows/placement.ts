import type { Caller } from '../../core/caller.ts';
import { truncate } from '../../core/text.ts';
import type { Session, Window } from '../../drivers/mux/layout.ts';
import type { PanePlace } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import { isWithinProject, type Project } from '../projects/project.ts';
import { firstFree } from '../tasks/naming.ts';
import type { Server } from './servers.ts';

const WINDOW_NAME_WIDTH = 20;

/** tmux doubles a backslash when it renames a window, so a look-alike stands in. */
export function windowName(title: string): string {
  return truncate(title, WINDOW_NAME_WIDTH).replaceAll('\\', '∖');
}

/** The caller's session if the project is being worked on there; else the session that the project has. */
export function sessionFor(app: App, server: Server, project: Project, caller: Caller): Session | undefined {
  const { layout } = server;
  const sessions = layout.sessions.filter((session) => !session.isParking);
  const windowsOf = (session: Session): Window[] =>
    [...layout.windows.values()].filter((window) => window.sessions.includes(session.id));
  const isWorkedOnIn = (session: Session): boolean =>
    windowsOf(session).some((window) => window.panes.some((pane) => isWithinProject(app, project, pane.cwd)));

  const here = app.servers.callerPane(caller);
  const clientSession = layout.clients.find((client) => client.name === caller.client)?.session;
  const current = sessions.find((session) => session.id === (clientSession ?? here?.window.sessions[0]));
  if (current && (isWithinProject(app, project, caller.cwd) || isWorkedOnIn(current))) return current;
  return sessions.find((session) => session.project === project.path) ?? sessions.find(isWorkedOnIn);
}

export function newSession(server: Server, project: Project | null, name: string, caller: Caller): PanePlace {
  const { sessions, clients } = server.layout;
  const isTaken = (candidate: string): boolean => sessions.some((session) => session.name === candidate);
  // Sized like a terminal that may come to show it, so that nothing has to reflow when one does.
  const terminal = (caller.env.TMUX ? clients[0] : caller.size) ?? clients[0];
  const size = terminal && { width: terminal.width, height: Math.max(1, terminal.height - 1) };
  const session = firstFree((project?.name ?? 'bough').replace(/[^\p{L}\p{N}_-]/gu, '_'), isTaken);
  return { kind: 'session', session, name, project: project?.path ?? null, size };
}

/** Where a new window for the project goes. */
export function placeWindow(app: App, server: Server, project: Project, title: string, caller: Caller): PanePlace {
  const session = sessionFor(app, server, project, caller);
  const name = windowName(title);
  return session ? { kind: 'window', session: session.id, name } : newSession(server, project, name, caller);
}
