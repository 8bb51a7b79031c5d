import { BoughError } from '../../core/errors.ts';
import { isPortFree } from '../../drivers/ports.ts';
import type { App } from '../app.ts';
import { configOf } from '../projects/project.ts';
import type { Task } from '../tasks/task.ts';

/** Servers often take the next port or two as well, as for a debugger or live reload. */
const STRIDE = 10;
const MAX_PORT = 65_535;

/** Gives the task a port for each service that has none yet. A port stays its own until the task is deleted for good. */
export async function assignPorts(app: App, task: Task): Promise<void> {
  const services = Object.entries(configOf(app, task).services ?? {});
  if (!services.length && !Object.keys(task.ports).length) return;
  await app.projectQueue.run('ports', async () => {
    const owners = [...app.tasks.all(), ...app.trash.all().map((entry) => entry.task)];
    const taken = new Set([
      ...owners.flatMap(({ ports }) => Object.values(ports)),
      ...services.map(([, { port }]) => port),
    ]);
    const ports: Task['ports'] = {};
    for (const [name, { port: usual }] of services) {
      const port = usual ? (task.ports[name] ?? (await freePortAbove(usual, taken))) : null;
      taken.add(port);
      ports[name] = port;
    }
    if (JSON.stringify(ports) !== JSON.stringify(task.ports)) app.tasks.update(task, { ports });
  });
}

async function freePortAbove(usual: number, taken: Set<unknown>): Promise<number> {
  // Only root may use the lowest ports, so 80 becomes 8090.
  for (let port = (usual < 1024 ? usual + 8000 : usual) + STRIDE; port <= MAX_PORT; port += STRIDE) {
    if (!taken.has(port) && (await isPortFree(port))) return port;
  }
  throw new BoughError(`No port above ${usual} is free; give the service a lower one.`);
}

/** Where several services name one variable, `own` gets it, or else the first. */
export function portVariables(app: App, task: Task, own?: string): Record<string, string> {
  const assigned = Object.entries(task.ports).filter(([, port]) => port);
  const services = assigned.length ? (configOf(app, task).services ?? {}) : {};
  const lastWins = [...assigned.toReversed(), ...assigned.filter(([name]) => name === own)];
  const pairs = lastWins.flatMap(([name, port]) =>
    [`BOUGH_PORT_${name.toUpperCase().replaceAll('-', '_')}`, services[name]?.env].flatMap((variable) =>
      variable ? [[variable, String(port)]] : [],
    ),
  );
  return Object.fromEntries(pairs);
}
