import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { fields } from '../../features/fields.ts';
import { formatEntries, formatEntry } from '../../features/inbox/format.ts';
import type { Client } from '../../features/operations.ts';
import type { Size } from '../../ui/kit/view.ts';
import { openView, VIEW_NAMES } from '../../ui/open.ts';
import { clientOperation } from '../client-operation.ts';
import { request } from '../connection.ts';
import { runOnTerminal } from '../console.ts';

async function runView(name: string, argument: string | undefined, call: Call): Promise<void> {
  const { stdin, stdout } = process;
  if (!call.caller.size) throw new BoughError('A view needs a terminal.');
  // Set by the stub when its relay fails.
  const { BOUGH_CLIENT: tmuxClient } = call.caller.env;
  const caller = tmuxClient ? { ...call.caller, client: tmuxClient, fromTmux: true } : call.caller;
  const client = ((operation, input, options) =>
    request(caller, operation, input, { onHandOver: call.handOver, ...options })) as Client;
  const size = (): Size => ({ rows: stdout.rows, columns: stdout.columns });

  await new Promise<void>((done, fail) => {
    const closing = new AbortController();
    const frame = openView(name, argument, {
      id: String(process.pid),
      client,
      input: stdin.setRawMode(true),
      output: stdout,
      size: size(),
      color: !caller.env.NO_COLOR,
      async runProgram(argv) {
        stdin.setRawMode(false);
        runOnTerminal(argv);
        stdin.setRawMode(true);
      },
      onError: fail,
      onClose() {
        closing.abort();
        stdin.setRawMode(false).pause();
        done();
      },
    });
    stdout.on('resize', () => frame.resize(size()));
    const options = { signal: closing.signal, isRepeatable: true, onNotice: () => frame.refresh() };
    request(caller, 'changes', {}, options).catch((error) => {
      if (!closing.signal.aborted) fail(error);
      frame.close();
    });
  });
}

export const viewCommands = {
  board: clientOperation({
    summary: 'Plan, dispatch and follow tasks on a kanban board',
    input: z.object({ project: fields.project.describe("Only this project's, by name or path").optional() }),
    positionals: ['project'],
    callers: 'person',
    async run({ client }, { project }, call) {
      await runView('board', project && (await client('project show', { project })).name, call);
    },
  }),

  review: clientOperation({
    summary: "Read, comment on, stage and land a task's changes; outside a task, those of the checkout",
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'person',
    async run({ client }, { task }, call) {
      // A wrong name is said in the shell, with the exit code of a failure.
      if (task) await client('review task', { task });
      await runView('review', task, call);
    },
  }),

  inbox: clientOperation({
    summary: 'Answer what agents are asking; when piped, list it',
    input: z.object({
      request: z.string().min(1).optional().describe('Print this request in full').meta({ value: 'request' }),
    }),
    positionals: ['request'],
    callers: 'person',
    async run({ client, wantsJson }, { request }, call) {
      if (request) return client('inbox entry', { request });
      if (wantsJson || !call.caller.size) return client('inbox entries', {});
      await runView('inbox', undefined, call);
      return [];
    },
    text: (result, terminal) => (Array.isArray(result) ? formatEntries(result, terminal) : formatEntry(result)),
  }),

  view: clientOperation({
    summary: 'Run one of the popups, or the sidebar, in this terminal',
    input: z.object({
      name: z.enum(VIEW_NAMES).describe('Which view'),
      subject: z
        .string()
        .optional()
        .describe('The project; for review, inbox and edit, the task; for history, the session')
        .meta({ value: 'project' }),
    }),
    positionals: ['name', 'subject'],
    callers: 'person',
    run: (_context, { name, subject }, call) => runView(name, subject, call),
  }),
};
