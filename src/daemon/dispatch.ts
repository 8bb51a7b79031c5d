import { BoughError, messageOf } from '../core/errors.ts';
import { invoke } from '../core/gate.ts';
import type { Call, OperationTable } from '../core/operation.ts';
import { configDirectory } from '../drivers/agents/claude/sessions.ts';
import { whileAdmitted } from '../features/access/admission.ts';
import type { App } from '../features/app.ts';
import { OPERATIONS } from '../features/operations.ts';

export const TABLE: OperationTable<App> = OPERATIONS;

let unfinished = 0;

/** Whether any operation is in the middle of changing something. */
export function isBusy(): boolean {
  return unfinished > 0;
}

/** Runs an operation for any kind of client. What it throws is always fit to show. */
export async function dispatch(app: App, name: string, input: unknown, call: Call): Promise<unknown> {
  const weight = TABLE[name]?.readOnly ? 0 : 1;
  unfinished += weight;
  try {
    await app.servers.meet(call.caller);
    if (!call.caller.fromTmux) {
      app.sessionFiles.watch(configDirectory(call.caller.env), call.caller.env.PATH);
      // A script that has just run a hook expects to see its effect.
      app.drainSpool();
    }
    const run = (admitted: Call): Promise<unknown> => invoke(TABLE, app, name, input, admitted);
    // Any agent's hook may have to start the daemon, and this is how it learns that one is up.
    return await (name === 'ping' ? run(call) : whileAdmitted(app, call, run));
  } catch (error) {
    if (error instanceof BoughError) throw error;
    app.log.error(`bough ${name}`, error);
    throw new BoughError(`${messageOf(error)} (details are in ${app.paths.log})`);
  } finally {
    unfinished -= weight;
  }
}
