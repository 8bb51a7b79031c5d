import type { Call } from '../core/operation.ts';
import { showMessage } from '../drivers/mux/tmux/panes.ts';
import type { App } from './app.ts';
import { directoryOf, type Task } from './tasks/task.ts';
import { clientOf } from './windows/navigate.ts';

/** For what bough does to a task unasked: as if a key had been pressed in the task's own window. */
export function ownCall(app: App, task: Task): Call {
  const here = app.servers.agentPane(task);
  const server = app.servers.lastOf(task);
  const tmux = {
    TMUX: server ? `${server.tmux.socket},${server.layout.pid},0` : (task.tmux ?? undefined),
    TMUX_PANE: here?.pane.id,
  };
  return {
    caller: { cwd: directoryOf(app, task), env: { ...app.env, PATH: task.searchPath, ...tmux }, fromTmux: true },
    signal: new AbortController().signal,
    notice: (message) => app.log.info(`Task ${task.id}: ${message}`),
    handOver: () => {},
  };
}

/** Shows a message in the status line of the caller's tmux client, for when their popup or pane is about to close. */
export async function announce(app: App, { caller }: Call, message: string): Promise<void> {
  const server = app.servers.callerPane(caller)?.server;
  const client = server && (await clientOf(app, server, caller));
  if (client) app.background('Showing a message', server.tmux.run(showMessage(client.name, message)));
}

/** A notice that outlasts a popup. */
export function warn(app: App, call: Call, message: string): void {
  call.notice(message);
  if (call.caller.fromTmux && call.caller.client) app.background('Warning', announce(app, call, message));
}
