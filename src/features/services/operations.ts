import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import type { ServiceSummary } from '../../core/model.ts';
import type { Terminal } from '../../core/operation.ts';
import { BOLD, COLORS, DIM, span, table } from '../../core/styled.ts';
import { captureText } from '../../drivers/mux/tmux/panes.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { requireFiles } from '../snapshots/snapshots.ts';
import { withTask } from '../tasks/lifecycle.ts';
import { resolveTask, type Task } from '../tasks/task.ts';
import { assignPorts } from './ports.ts';
import { serviceNames, startService, stopServices } from './services.ts';
import { probePorts, servicePane, servicesOf } from './state.ts';

const input = z.object({
  task: fields.task,
  name: fields.name('A service; all of them if omitted', 'name').optional(),
});

async function current(app: App, task: Task): Promise<ServiceSummary[]> {
  await assignPorts(app, task);
  await Promise.all([probePorts(app, [task]), app.servers.lastOf(task)?.refresh()]);
  return servicesOf(app, task);
}

function serviceTable(services: ServiceSummary[], terminal: Terminal): string {
  const rows = services.map(({ name, state, port }) => [
    [span(name, BOLD)],
    [span(state, state === 'up' ? { fg: COLORS.green } : DIM)],
    [span(port ? `http://localhost:${port}` : '')],
  ]);
  return table(rows, terminal) || 'No services. Add them to .bough.yaml, and run bough trust.';
}

function serviceAction(summary: string, act: (app: App, task: Task, names: string[]) => Promise<void>) {
  return operation({
    summary,
    input,
    positionals: ['task', 'name'],
    callers: 'anyone',
    async run(app, given, { caller }) {
      const task = resolveTask(app, given.task, caller);
      requireFiles(task);
      await withTask(app, task, () => act(app, task, serviceNames(app, task, given.name)));
      return current(app, task);
    },
    text: serviceTable,
  });
}

export const serviceOperations = {
  'service ls': operation({
    summary: "List a task's services, with their ports and whether they are up",
    input: input.pick({ task: true }),
    positionals: ['task'],
    callers: 'anyone',
    readOnly: true,
    run: (app, { task }, { caller }) => current(app, resolveTask(app, task, caller)),
    text: serviceTable,
  }),

  'service start': serviceAction("Start a task's services", async (app, task, names) => {
    for (const name of names) await startService(app, task, name);
  }),

  'service stop': serviceAction("Stop a task's services", stopServices),

  'service output': operation({
    summary: "Print the end of a service's output",
    input: input.extend({ lines: fields.lines }),
    positionals: ['task', 'name'],
    callers: 'anyone',
    readOnly: true,
    async run(app, given, { caller }) {
      const task = resolveTask(app, given.task, caller);
      await app.servers.lastOf(task)?.refresh();
      const panes = serviceNames(app, task, given.name).flatMap((name) => servicePane(app, task, name) ?? []);
      if (!panes.length)
        throw new BoughError(
          `${given.name ?? 'No service'} has ${given.name ? 'not ' : ''}been started; run bough service start ${task.id}.`,
        );
      return Promise.all(
        panes.map(async ({ server, pane }) => ({
          name: pane.label,
          output: (await captureText(server.tmux, pane.id, given.lines)).join('\n'),
        })),
      );
    },
    text: (outputs) =>
      outputs.map(({ name, output }) => (outputs.length > 1 ? `== ${name}\n${output}` : output)).join('\n'),
  }),
};
