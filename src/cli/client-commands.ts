import type { Caller } from '../core/caller.ts';
import { describeTable, invoke } from '../core/gate.ts';
import type { Command, OperationTable } from '../core/operation.ts';
import { pathsFor } from '../core/paths.ts';
import type { Client } from '../features/operations.ts';
import type { ClientContext } from './client-operation.ts';
import { completion } from './commands/completion.ts';
import { daemonCommands } from './commands/daemon.ts';
import { land } from './commands/land.ts';
import { mcp } from './commands/mcp.ts';
import { viewCommands } from './commands/view.ts';
import { welcome } from './commands/welcome.ts';
import { type RequestOptions, request } from './connection.ts';
import { demo } from './demo/command.ts';
import { doctor } from './doctor/command.ts';
import { setup } from './setup/command.ts';

export { writeGrammar } from './commands/completion.ts';

const CLIENT_COMMANDS: OperationTable<ClientContext> = {
  ...viewCommands,
  land,
  setup,
  doctor,
  completion,
  mcp,
  ...daemonCommands,
  welcome,
  demo,
};

/** Called once, by the bundler. */
export function describeCommands(): Command[] {
  return describeTable(CLIENT_COMMANDS, 'client');
}

/** The twin of `request`, for a command that runs here. */
export async function runClientCommand(
  caller: Caller,
  name: string,
  input: unknown,
  { terminal, onNotice, onHandOver }: RequestOptions,
): Promise<unknown> {
  const client = ((operation, data, options) => request(caller, operation, data, options)) as Client;
  const result = await invoke(
    CLIENT_COMMANDS,
    { paths: pathsFor(caller.env), client, wantsJson: !terminal },
    name,
    input,
    {
      caller,
      signal: new AbortController().signal,
      notice: (message) => onNotice?.(message),
      handOver: (argv) => onHandOver?.(argv),
    },
  );
  return terminal ? (CLIENT_COMMANDS[name]?.text?.(result, terminal) ?? '') : result;
}
