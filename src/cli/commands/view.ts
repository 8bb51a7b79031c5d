import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import type { Client } from '../../features/operations.ts';
import type { Size } from '../../ui/kit/view.ts';
import { openView, VIEW_NAMES } from '../../ui/open.ts';
import { clientOperation } from '../client-operation.ts';
import { request } from '../connection.ts';
import { runOnTerminal } from '../console.ts';

export const view = clientOperation({
  summary: 'Run one of the popups, or the sidebar, in this terminal',
  input: z.object({
    name: z.enum(VIEW_NAMES).describe('Which view'),
    project: z
      .string()
      .optional()
      .describe('For new, project, graph and files: the project')
      .meta({ value: 'project' }),
  }),
  positionals: ['name', 'project'],
  callers: 'person',
  async run(_context, { name, project }, call) {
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
      const frame = openView(name, project, {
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
  },
});
