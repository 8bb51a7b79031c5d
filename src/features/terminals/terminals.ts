import type { TerminalSummary } from '../../core/model.ts';
import type { App } from '../app.ts';
import { type Located, locate } from '../windows/servers.ts';

/** tmux is the only record of them: a terminal is a pane with a name. */
export function terminalPanes(app: App): Located[] {
  return app.servers.running().flatMap((server) => {
    const panes = [...server.layout.panes.values()].filter(({ role }) => role === 'terminal');
    return panes.flatMap((pane) => locate(server, pane) ?? []);
  });
}

export function summariseTerminal({ pane }: Located): TerminalSummary {
  return { name: pane.label, pane: pane.id, cwd: pane.cwd };
}
