import type { KeyedQueue, Signal } from '../core/async.ts';
import type { Environment } from '../core/caller.ts';
import type { Log } from '../core/log.ts';
import { operationsFor } from '../core/operation.ts';
import type { Paths } from '../core/paths.ts';
import type { Note } from '../core/sessions.ts';
import type { RateLimit } from '../core/usage.ts';
import type { Table } from '../drivers/db/table.ts';
import type { Values } from '../drivers/db/values.ts';
import type { SessionFiles } from './activity/session-files.ts';
import type { Sessions } from './activity/sessions.ts';
import type { Tracker } from './activity/tracker.ts';
import type { Automation, AutomationRun } from './automations/automation.ts';
import type { IndexProcess } from './history/index-process.ts';
import type { SessionNote } from './history/notes.ts';
import type { HeldRequest } from './inbox/held.ts';
import type { Landing } from './landing/landing.ts';
import type { WorkbenchRecord } from './landing/workbench.ts';
import type { Held } from './messages/held.ts';
import type { Project } from './projects/project.ts';
import type { ProjectRadar } from './radar/project-radar.ts';
import type { Review } from './review/record.ts';
import type { Settings } from './settings/settings.ts';
import type { Snapshot } from './snapshots/snapshots.ts';
import type { Task } from './tasks/task.ts';
import type { TrashEntry } from './trash/entry.ts';
import type { Action } from './undo/actions.ts';
import type { Servers } from './windows/servers.ts';
import type { ChangeCounter } from './workspace/change-counter.ts';
import type { Fetch } from './workspace/fetch.ts';
import type { Spare } from './workspace/spares.ts';

/** The daemon's state, as operations see it. `daemon/wiring.ts` makes it. */
export interface App {
  paths: Paths;
  log: Log;
  /** For work that no caller asked for. */
  env: Environment;
  settings: Settings;
  projects: Table<Project>;
  tasks: Table<Task>;
  /** By task id. Apart from the tasks, because a prompt can be large and a task is written often. */
  prompts: Values<string>;
  /** What was typed in a view and not yet sent. */
  drafts: Values<Record<string, string>>;
  /** By task id, the oldest first. */
  snapshots: Values<Snapshot[]>;
  /** Viewed marks and comments, by task id or by the path of a checkout. */
  reviews: Values<Review>;
  /** By session id. */
  sessionNotes: Values<SessionNote>;
  /** By task id. */
  taskNotes: Values<Note>;
  heldMessages: Table<Held>;
  /** What the person has switched on for callers from outside. */
  grants: Values<true>;
  trash: Table<TrashEntry>;
  /** What people did that `undo` can reverse. */
  actions: Table<Action>;
  landings: Table<Landing>;
  automations: Table<Automation>;
  automationRuns: Table<AutomationRun>;
  /** Throwaway worktrees, by path. */
  workbenches: Values<WorkbenchRecord>;
  /** By project id. */
  spares: Values<Spare[]>;
  /** By repository and remote branch. */
  fetches: Values<Fetch>;
  /** Directories that are being deleted in the background, by path. */
  shredding: Values<true>;
  /** Under `until`: when the agents' usage limit is expected to lift. */
  usageLimit: Values<number>;
  /** What the agents' status lines last said, by window. */
  rateLimits: Values<RateLimit>;
  /** Services' ports that answered when last tried. */
  openPorts: Set<number>;
  /** Requests whose hooks wait for an answer from the inbox. */
  heldRequests: Set<HeldRequest>;
  servers: Servers;
  tracker: Tracker;
  sessionFiles: SessionFiles;
  sessions: Sessions;
  changeCounter: ChangeCounter;
  /** Of Claude's transcripts. */
  index: IndexProcess;
  /** By project id. */
  radars: Map<number, ProjectRadar>;
  /** A task's files may have changed: as a turn began or ended, with its snapshot, or by bough's own hand. */
  filesChanged: Signal<{ task: Task; snapshot?: Snapshot }>;
  /** Anything that a view shows may have changed. */
  changed: Signal;
  /** Keyed by task uid: one start, stop or removal at a time. */
  taskQueue: KeyedQueue;
  /** Keyed by project path: git is not safe while two worktrees are added at once. */
  projectQueue: KeyedQueue;
  /** Applies every hook event that has been written so far. */
  drainSpool(): void;
  /** Lets work run on unawaited, and logs its failure. */
  background(what: string, work: Promise<unknown>): void;
  transaction<T>(writes: () => T): T;
  /** A transaction that outlasts a power cut, for recording an intent before files are moved. */
  durably<T>(writes: () => T): T;
}

export const operation = operationsFor<App>();
