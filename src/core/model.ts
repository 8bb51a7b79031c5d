export const STAGES = ['backlog', 'running', 'review', 'done'] as const;
export type Stage = (typeof STAGES)[number];

export const TAGS = ['bug', 'feature', 'chore', 'epic'] as const;
export type Tag = (typeof TAGS)[number];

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

/** The project's `setup`, in one task's worktree. */
export interface Setup {
  state: 'pending' | 'running' | 'failed' | 'done';
  /** The step that is running, or that failed. */
  detail: string;
  /** Its spare worktree had already fetched what `npm ci` would. */
  isPreinstalled?: boolean;
}

export interface ServiceSummary {
  name: string;
  port: number | null;
  /** `starting`: its command runs, and nothing answers on its port yet. */
  state: 'up' | 'starting' | 'down';
}

export interface TerminalSummary {
  name: string;
  pane: string;
  cwd: string;
}

export const STRATEGIES = ['rebase', 'squash', 'merge'] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** A task's latest landing. */
export interface LandingSummary {
  /** The task's. */
  id: number;
  /** `waiting` is for its agent's turn to end; `fixing` is that too, after the agent was handed a failure. */
  state: 'queued' | 'waiting' | 'running' | 'fixing' | 'landed' | 'failed' | 'cancelled';
  /** The step that it is at, or how it ended. */
  detail: string;
  base: string;
  strategy: Strategy;
  /** What the base was moved to. */
  commit: string | null;
  /** How many failures its agent has been handed. */
  fixes: number;
  /** When it was queued, or ended. */
  at: number;
  log: string;
}

export function isLanding({ state }: Pick<LandingSummary, 'state'>): boolean {
  return state !== 'landed' && state !== 'failed' && state !== 'cancelled';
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

/** What a task's work would conflict with on landing. */
export interface ConflictSummary {
  base: boolean;
  tasks: number[];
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
  /** False when its agent's access to bough is turned off for this task. */
  access: boolean;
  /** For Claude Code's own SendMessage, while its agent runs. */
  messageAddress: string | null;
  /** Whether a message from an agent waits for the person. */
  messaging: 'direct' | 'needs-approval';
  parent: number | null;
  tag: Tag | null;
  /** The path of its plan. */
  plan: string | null;
  /** The tasks that it follows. Null for a subtask that follows all earlier ones, and for a task that follows none. */
  after: number[] | null;
  /** Its subtasks. Null unless it has some, or is tagged as an epic. */
  epic: { done: number; total: number; unattended: boolean } | null;
  /** It will start by itself, once it can. */
  queued: boolean;
  /** Why bough could not start or land it unasked. */
  problem: string | null;
  /** Shared by the attempts at one prompt. */
  attempt: string | null;
  host: string | null;
  archived: boolean;
  pinned: boolean;
  subagents: number;
  backgroundShells: number;
  /** Percent of the context window. */
  contextUsed: number | null;
  changes: Changes | null;
  conflicts: ConflictSummary | null;
  exitCode: number | null;
  createdAt: number;
  setup: (Setup & { log: string }) | null;
  services: ServiceSummary[];
  landing: LandingSummary | null;
  /** Its worktree was deleted by something other than bough. */
  missing: boolean;
  /** Its agent went down with tmux or the machine; `bough resume` brings it back. */
  lost: boolean;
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
  /** The worktree that is kept ready for its next task. */
  spare: 'ready' | 'preparing' | null;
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
