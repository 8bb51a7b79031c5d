import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { attachCommand } from '../../drivers/mux/tmux/panes.ts';
import { clientOperation } from '../client-operation.ts';
import { Sandbox } from './sandbox.ts';
import { SESSION, setStage } from './stage.ts';

const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

export const demo = clientOperation({
  summary: 'Try bough with scripted agents in throwaway repositories; it needs no account and leaves nothing behind',
  input: z.object({}),
  callers: 'person',
  run: (_context, _input, call) => runDemo(call),
});

export async function runDemo({ caller, notice }: Call): Promise<void> {
  const { size } = caller;
  if (!size) throw new BoughError('The demo needs a terminal; run bough demo in one.');
  await holdingSignals(async (signal) => {
    const sandbox = new Sandbox(caller.env);
    try {
      notice('Setting up the demo…');
      await setStage(sandbox, { ...caller, size });
      if (!signal.aborted) await attach(sandbox, signal);
    } finally {
      await sandbox.remove();
    }
  });
  notice('The demo is over, and all of it has been removed.');
}

/** Resolves when the person has left. */
async function attach({ tmux, env }: Sandbox, signal: AbortSignal): Promise<void> {
  const [program = '', ...args] = attachCommand(tmux, SESSION);
  // Not `runOnTerminal`, which would keep a signal waiting until tmux had ended by itself.
  const client = spawn(program, ['-u', ...args], { stdio: 'inherit', env });
  signal.addEventListener('abort', () => client.kill());
  const [code] = await once(client, 'exit');
  if (code && !signal.aborted) throw new BoughError(`The demo ended because tmux exited with code ${code}.`);
}

/** A signal that would end this process aborts the job instead, and takes effect once the job has tidied up. */
async function holdingSignals(job: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const ending = new AbortController();
  const hold = (name: NodeJS.Signals): void => ending.abort(name);
  for (const name of ENDING_SIGNALS) process.on(name, hold);
  try {
    await job(ending.signal);
  } finally {
    for (const name of ENDING_SIGNALS) process.off(name, hold);
    // SIGQUIT would dump core.
    if (ending.signal.aborted) process.kill(process.pid, ending.signal.reason.replace('QUIT', 'TERM'));
  }
}
