import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { ServiceSummary } from '../../core/model.ts';
import type { Terminal } from '../../core/operation.ts';
import { BOLD, COLORS, DIM, span, table } from '../../core/styled.ts';
import { captureText } from '../../drivers/mux/tmux/panes.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { configOf } from '../projects/project.ts';
import { requireFiles } from '../snapshots/snapshots.ts';
import { withTask } from '../tasks/lifecycle.ts';
import { currentTask, resolveTask, type Task } from '../tasks/task.ts';
import { assignPorts } from './ports.ts';
import { serviceNames, startService, stopServices } from './services.ts';
import { probePorts, servicePane, servicesOf } from './state.ts';

const input = z.object({
  task: fields.task,
  name: fields.name('A service; all of them if omitted', 'name').optional(),
});

/** Within a task, `bough service start web` names a service. */
function target(app: App, { task, name }: z.output<typeof input>, caller: Caller): { task: Task; name?: string } {
  const here = task && !name ? currentTask(app, caller) : undefined;
  if (task && here && Object.hasOwn(configOf(app, here).services ?? {}, task)) return { task: here, name: task };
  return { task: resolveTask(app, task, caller), name };
}

/** tmux may put a note of its own on the pane's last row. */
function withoutDeadPaneNote(output: string): string {
  return output.replace(/\n*Pane is dead \([^\n]*$/, '').trimStart();
}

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
      const { task, name } = target(app, given, caller);
      requireFiles(task);
      await withTask(app, task, () => act(app, task, serviceNames(app, task, name)));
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
      const { task, name } = target(app, given, caller);
      await app.servers.lastOf(task)?.refresh();
      const panes = serviceNames(app, task, name).flatMap((one) => servicePane(app, task, one) ?? []);
      if (!panes.length)
        throw new BoughError(
          `${name ?? 'No service'} has ${name ? 'not ' : ''}been started; run bough service start ${task.id}.`,
        );
      return Promise.all(
        panes.map(async ({ server, pane }) => ({
          name: pane.label,
          output: withoutDeadPaneNote((await captureText(server.tmux, pane.id, given.lines)).join('\n')),
        })),
      );
    },
    text: (outputs) =>
      outputs.map(({ name, output }) => (outputs.length > 1 ? `== ${name}\n${output}` : output)).join('\n'),
  }),
};
