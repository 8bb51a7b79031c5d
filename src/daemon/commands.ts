import { describeTable } from '../core/gate.ts';
import type { Command } from '../core/operation.ts';
import { OPERATIONS } from '../features/operations.ts';

/** Called once, by the bundler. */
export function describeCommands(): Command[] {
  return describeTable(OPERATIONS, 'daemon');
}
