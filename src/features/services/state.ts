import { coalesce } from '../../core/async.ts';
import type { ServiceSummary } from '../../core/model.ts';
import { isPortOpen } from '../../drivers/ports.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';
import type { Located } from '../windows/servers.ts';

const WHILE_STARTING_MS = 300;
const WHILE_UP_MS = 5000;

export function servicePane(app: App, task: Task, name: string): Located | undefined {
  return app.servers.panesOf(task).find(({ pane }) => pane.role === 'service' && pane.label === name);
}

export function servicesOf(app: App, task: Task): ServiceSummary[] {
  return Object.entries(task.ports).map(([name, port]) => {
    const isRunning = servicePane(app, task, name)?.pane.isDead === false;
    const isUp = port ? app.openPorts.has(port) : isRunning;
    return { name, port, state: isUp ? 'up' : isRunning ? 'starting' : 'down' };
  });
}

/** Tries the ports of these tasks. Whoever serves on one counts, the agent included. */
export async function probePorts(app: App, tasks: Task[]): Promise<void> {
  const probe = async (port: number): Promise<void> => {
    const isOpen = await isPortOpen(port);
    if (isOpen === app.openPorts.has(port)) return;
    app.openPorts[isOpen ? 'add' : 'delete'](port);
    app.changed.emit();
  };
  await Promise.all(tasks.flatMap((task) => Object.values(task.ports).map((port) => port && probe(port))));
}

/** Ports are tried when something may have opened or closed one, and by the clock only while a service runs. */
export function followServices(app: App): void {
  let timer: NodeJS.Timeout | undefined;
  const probeAll = coalesce(async () => {
    const tasks = app.tasks.all().filter((task) => !task.archived && Object.keys(task.ports).length);
    await probePorts(app, tasks);
    const states = tasks.flatMap((task) => servicesOf(app, task).map(({ state }) => state));
    const isWatched = app.servers.running().some(({ layout }) => layout.clients.length);
    clearTimeout(timer);
    if (!isWatched || states.every((state) => state === 'down')) return;
    timer = setTimeout(soon, states.includes('starting') ? WHILE_STARTING_MS : WHILE_UP_MS);
  });
  const soon = (): void => app.background('Trying ports', probeAll());
  app.servers.changed.on(soon);
  app.tracker.hooked.on(({ task, event }) => {
    if ((event.type === 'tool-end' || event.type === 'turn-end') && Object.keys(task.ports).length) soon();
  });
  soon();
}
