import type { InputOf, ResultOf } from '../core/operation.ts';
import { accessOperations } from './access/operations.ts';
import { attemptOperations } from './attempts/operations.ts';
import { automationOperations } from './automations/operations.ts';
import { boardOperations } from './board/operations.ts';
import { epicOperations } from './epics/operations.ts';
import { fileOperations } from './files/operations.ts';
import { graphOperations } from './graph/operations.ts';
import { sessionOperations } from './history/session-operations.ts';
import { historyViewOperations } from './history/view-operations.ts';
import { inboxOperations } from './inbox/operations.ts';
import { landingOperations } from './landing/operations.ts';
import { notificationOperations } from './notifications/operations.ts';
import { projectOperations } from './projects/operations.ts';
import { overviewOperations } from './projects/overview.ts';
import { radarOperations } from './radar/operations.ts';
import { restOperations } from './rest/operations.ts';
import { reviewOperations } from './review/operations.ts';
import { reviewViewOperations } from './review/view-operations.ts';
import { serviceOperations } from './services/operations.ts';
import { settingsOperations } from './settings/operations.ts';
import { snapshotOperations } from './snapshots/operations.ts';
import { taskOperations } from './tasks/operations.ts';
import { viewOperations } from './tasks/view-operations.ts';
import { terminalOperations } from './terminals/operations.ts';
import { trashOperations } from './trash/operations.ts';
import { undoOperations } from './undo/operations.ts';
import { usageOperations } from './usage/operations.ts';
import { windowOperations } from './windows/operations.ts';
import { workspaceOperations } from './workspace/operations.ts';

/** Everything that the daemon can do, in the order that help lists it. */
export const OPERATIONS = {
  ...taskOperations,
  ...epicOperations,
  ...attemptOperations,
  ...boardOperations,
  ...restOperations,
  ...inboxOperations,
  ...reviewOperations,
  ...reviewViewOperations,
  ...snapshotOperations,
  ...radarOperations,
  ...landingOperations,
  ...automationOperations,
  ...usageOperations,
  ...sessionOperations,
  ...historyViewOperations,
  ...trashOperations,
  ...undoOperations,
  ...workspaceOperations,
  ...serviceOperations,
  ...terminalOperations,
  ...windowOperations,
  ...projectOperations,
  ...overviewOperations,
  ...graphOperations,
  ...settingsOperations,
  ...accessOperations,
  ...notificationOperations,
  ...fileOperations,
  ...viewOperations,
};

export type OperationName = keyof typeof OPERATIONS;
export type Input<Name extends OperationName> = InputOf<(typeof OPERATIONS)[Name]>;
export type Result<Name extends OperationName> = ResultOf<(typeof OPERATIONS)[Name]>;

export interface CallOptions {
  signal?: AbortSignal;
  onNotice?: (message: string) => void;
  onHandOver?: (argv: string[]) => void;
}

/** How views and client commands reach the operations, from inside the daemon or over its socket. */
export type Client = <Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  options?: CallOptions,
) => Promise<Result<Name>>;
