import { operationsFor } from '../core/operation.ts';
import type { Paths } from '../core/paths.ts';
import type { Client } from '../features/operations.ts';

/** For commands that run in the CLI's own process, because they need its terminal or must work with no daemon. */
export interface ClientContext {
  paths: Paths;
  /** Calls the daemon, starting it if need be. */
  client: Client;
  /** `--json` was given. */
  wantsJson: boolean;
}

export const clientOperation = operationsFor<ClientContext>();
