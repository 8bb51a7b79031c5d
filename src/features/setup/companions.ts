import { join } from 'node:path';
import type { Setup } from '../../core/model.ts';
import { shellWords } from '../../core/shell.ts';
import type { PaneRole } from '../../drivers/mux/layout.ts';
import { openPane, type PanePlace, tagPane } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import { configOf } from '../projects/project.ts';
import { startService } from '../services/services.ts';
import { taskPaneSpec } from '../tasks/environment.ts';
import type { Task } from '../tasks/task.ts';

const SETUP_PERCENT = 25;

/** Splits the agent's pane. `script` is given the path of the login shell's stub as `$1`. */
async function split(
  app: App,
  task: Task,
  role: PaneRole,
  script: string,
  place: (pane: string) => PanePlace,
): Promise<void> {
  const server = app.servers.lastOf(task);
  await server?.exclusively(async () => {
    const agent = app.servers.agentPane(task);
    if (!agent) return;
    const argv = ['/bin/sh', '-c', script, 'sh', join(app.paths.stubs, 'shell')];
    const { pane } = await openPane(server.tmux, place(agent.pane.id), taskPaneSpec(app, task, argv));
    await server.tmux.run(...tagPane(pane, role, task.uid));
    await server.refresh();
  });
}

/** Runs set-up under the agent, in a pane that stays only if it fails. */
export function openSetupPane(app: App, task: Task, runner: string[]): Promise<void> {
  const script = `${shellWords(...runner)} || exec /bin/sh "$1"`;
  return split(app, task, 'command', script, (pane) => ({ kind: 'below', pane, percent: SETUP_PERCENT }));
}

/** The panes and services that the project's config gives each task. They need set-up to be done. */
export async function startCompanions(app: App, task: Task): Promise<void> {
  const { panes = [], services = {} } = configOf(app, task);
  for (const { run, split: side, size } of panes) {
    // Ctrl-C ends the command, and leaves a shell.
    const script = `trap : INT; ${run ? `/bin/sh -c ${shellWords(run)}; ` : ''}exec /bin/sh "$1"`;
    const kind = side === 'right' ? 'beside' : 'below';
    await split(app, task, run ? 'command' : 'shell', script, (pane) => ({ kind, pane, percent: size }));
  }
  for (const [name, service] of Object.entries(services)) if (service.autostart) await startService(app, task, name);
}

/** Applies what the set-up runner has reported. */
export function noteSetup(app: App, task: Task, setup: Setup): void {
  app.tasks.update(task, { setup, ...(setup.state === 'failed' && { unseen: true }) });
  if (setup.state !== 'done') return;
  app.tracker.apply(task, { type: 'set-up' });
  app.background(
    'Opening panes and services',
    app.taskQueue.run(task.uid, () => startCompanions(app, task)),
  );
}
