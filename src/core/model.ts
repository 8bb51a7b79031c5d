export const STAGES = ['backlog', 'running', 'review', 'done'] as const;
export type Stage = (typeof STAGES)[number];

export const ACTIVITIES = [
  'starting',
  'needs-trust',
  'working',
  'waiting',
  'idle',
  'error',
  'sleeping',
  'stopped',
] as const;
export type Activity = (typeof ACTIVITIES)[number];

export type WaitingFor = 'permission' | 'question' | 'plan' | 'dialog' | 'trust';

/** From the strictest to the loosest. */
export const PERMISSION_MODES = [
  'plan',
  'dontAsk',
  'manual',
  'default',
  'acceptEdits',
  'auto',
  'bypassPermissions',
] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export function isLooserThan(mode: PermissionMode, other: PermissionMode): boolean {
  return PERMISSION_MODES.indexOf(mode) > PERMISSION_MODES.indexOf(other);
}

/** Committed, uncommitted and untracked work since the branch left its base. */
export interface Changes {
  files: number;
  added: number;
  removed: number;
}

/** What a task and a session started by hand have in common. */
export interface AgentSummary {
  title: string;
  activity: Activity;
  /** When the activity began, in milliseconds since the epoch. */
  since: number;
  waitingFor: WaitingFor | null;
  /** The running tool, the question, the error or the last reply. */
  detail: string;
  /** It finished or failed while nobody was looking. */
  unseen: boolean;
  sessionId: string | null;
  pane: string | null;
}

export interface TaskSummary extends AgentSummary {
  id: number;
  project: string;
  stage: Stage;
  branch: string | null;
  base: string | null;
  worktree: string | null;
  agent: string;
  model: string | null;
  permissionMode: PermissionMode | null;
  parent: number | null;
  host: string | null;
  archived: boolean;
  pinned: boolean;
  subagents: number;
  backgroundShells: number;
  /** Percent of the context window. */
  contextUsed: number | null;
  changes: Changes | null;
  exitCode: number | null;
  createdAt: number;
}

export interface SessionSummary extends AgentSummary {
  pid: number;
  cwd: string;
}

export interface ProjectSummary {
  name: string;
  path: string;
  archived: boolean;
  folded: boolean;
  tasks: number;
}

export function isBlocked(activity: Activity): boolean {
  return activity === 'waiting' || activity === 'needs-trust';
}

export function isLive(activity: Activity): boolean {
  return activity !== 'stopped' && activity !== 'sleeping';
}

export function needsYou(agent: AgentSummary): boolean {
  return isBlocked(agent.activity) || agent.unseen;
}
