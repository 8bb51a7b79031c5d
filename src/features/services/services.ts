import { poll } from '../../core/async.ts';
import { BoughError } from '../../core/errors.ts';
import { someOf } from '../../core/text.ts';
import { inParking } from '../../drivers/mux/tmux/drawer.ts';
import { killPane, openPane, tagPane } from '../../drivers/mux/tmux/panes.ts';
import { isPortFree } from '../../drivers/ports.ts';
import { isSameProcess, processTable, signalProcess, withDescendants } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';
import { configOf, projectOf } from '../projects/project.ts';
import { taskPaneSpec } from '../tasks/environment.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { assignPorts, portVariables } from './ports.ts';
import { probePorts, servicePane } from './state.ts';

const EXIT_GRACE_MS = 3000;
/** The pane outlives its command, so that the output of one that fails can be read. */
const KEEP_PANE_AND_RUN =
  '"$1" set-option -p -t "$TMUX_PANE" remain-on-exit on; /bin/sh -c "$2"; echo "[It ended with status $?.]"';

/** The service of this name, or else all of them. */
export function serviceNames(app: App, task: Task, name: string | undefined): string[] {
  const names = Object.keys(configOf(app, task).services ?? {});
  if (name ? names.includes(name) : names.length) return name ? [name] : names;
  const project = projectOf(app, task);
  if (!app.settings.project(project).isTrusted)
    throw new BoughError(`${project.name}'s services need bough trust first.`);
  if (!names.length) throw new BoughError(`${project.name} has no services; add some to .bough.yaml (see bough init).`);
  throw new BoughError(`${project.name} has no service "${name}", only ${someOf(names, 6)}.`);
}

export async function startService(app: App, task: Task, name: string): Promise<void> {
  const run = configOf(app, task).services?.[name]?.run;
  const server = app.servers.lastOf(task);
  await assignPorts(app, task);
  if (!run) return;
  if (!server?.layout.pid) throw new BoughError(`${labelOf(task)} has no window; open it first.`);
  await server.exclusively(async (layout) => {
    const old = servicePane(app, task, name)?.pane;
    if (old && !old.isDead) return;
    const port = task.ports[name];
    if (port && !(await isPortFree(port))) {
      throw new BoughError(`Something else is using port ${port}, which is ${name}'s; end it and try again.`);
    }
    const spec = taskPaneSpec(app, task, ['/bin/sh', '-c', KEEP_PANE_AND_RUN, 'sh', server.tmux.program, run]);
    Object.assign(spec.variables, portVariables(app, task, name));
    const made = await inParking(server.tmux, layout, (session) =>
      openPane(server.tmux, { kind: 'window', session, name: `${task.id}-${name}` }, spec),
    );
    await server.tmux.run(...tagPane(made.pane, 'service', task.uid, name), ...(old ? [killPane(old.id)] : []));
    await server.refresh();
  });
}

/** Ends what bough started, and never whoever else holds a port. */
export async function stopServices(app: App, task: Task, names?: string[]): Promise<void> {
  const located = app.servers
    .panesOf(task)
    .filter(({ pane }) => pane.role === 'service' && (names?.includes(pane.label) ?? true));
  const server = located[0]?.server;
  if (!server) return;
  const roots = located.filter(({ pane }) => !pane.isDead).map(({ pane }) => pane.pid);
  const family = [...withDescendants(await processTable.list(), roots)];
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    for (const pid of family) if (isSameProcess(pid)) signalProcess(pid, signal);
    await poll(() => !family.some((pid) => isSameProcess(pid)), EXIT_GRACE_MS);
  }
  for (const { pane } of located) await server.tmux.run(killPane(pane.id)).catch(() => {});
  await Promise.all([server.refresh(), probePorts(app, [task])]);
}
