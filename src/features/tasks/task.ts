import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Caller, callingAgent, ORCHESTRATOR } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Changes, PermissionMode, Setup, Stage, Tag } from '../../core/model.ts';
import { isInside } from '../../core/paths.ts';
import { excerpt, someOf } from '../../core/text.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { Git } from '../../drivers/git/git.ts';
import type { Captured } from '../../drivers/git/snapshot-store.ts';
import type { Status } from '../activity/status.ts';
import type { App } from '../app.ts';
import { byPosition } from '../ordering.ts';
import { projectOf } from '../projects/project.ts';

/** One launch of a task's agent. */
export interface Run {
  /** The agent's `BOUGH_RUN`. Reports with any other token are from an earlier launch. */
  token: string;
  socket: string;
  isResumed: boolean;
  /** Which start of the tmux server has its window. Gone once that window has been closed. */
  server?: string;
  /** The pane's own process, which becomes a shell when the agent exits. */
  launcherPid?: number;
  /** The agent, which leads its own process group. */
  pid?: number;
  startTime?: string;
  /** Claude's own process, which differs from `pid` behind a wrapper script. */
  sessionPid?: number;
  /** The permission mode that its hooks last reported, which a person can change in its pane. */
  mode?: PermissionMode;
}

/** What a forked task starts from. */
export interface Origin {
  task: number;
  directory: string;
  files: Captured;
}

export interface Task {
  id: number;
  /** Marks the task's panes. Unlike the id, no other bough home can have the same. */
  uid: string;
  projectId: number;
  title: string;
  stage: Stage;
  archived: boolean;
  pinned: boolean;
  unseen: boolean;
  position: number;
  parent: number | null;
  tag: Tag | null;
  plan: string | null;
  after: number[] | null;
  unattended: boolean;
  /** Set until it starts. An automatic start is one that no person asked for just then. */
  queued: { at: number; isAutomatic: boolean } | null;
  problem: string | null;
  /** Its agent has said that it is finished. */
  wrapUp: { action: 'land' | 'pr' | 'done'; summary: string; at: number } | null;
  attempt: { group: string; title: string; verdict: { commit: string; passed: boolean } | null } | null;
  /** `$TMUX` where it was made, for a start that no caller is there for. */
  tmux: string | null;
  /** The task whose agent made this one, or `ORCHESTRATOR`. */
  createdBy: number | null;
  createdAt: number;
  /** When its window last came on screen. */
  visitedAt: number | null;
  agent: string;
  agentArgs: string[];
  model: string | null;
  permissionMode: PermissionMode | null;
  /** Its agent may call bough. */
  access: boolean;
  /** The PATH that the agent was last started with. */
  searchPath: string;
  usesWorktree: boolean;
  base: string | null;
  branch: string | null;
  /** bough made the branch, and so may delete it. */
  ownsBranch: boolean;
  worktree: string | null;
  /** Where its branch stood when the task began. Unknown for an adopted worktree. */
  startCommit: string | null;
  /** Set while its worktree is being made, so that a crash can be rolled back. */
  creating: { worktree: string; newBranch: string | null; commit: string } | null;
  origin: Origin | null;
  /** Ignored files that bough copied or linked in. */
  copied: string[];
  setup: Setup | null;
  /** By service; null for one that has no port. */
  ports: Record<string, number | null>;
  /** The agent has taken the first prompt, so no later launch repeats it. */
  wasPrompted: boolean;
  run: Run | null;
  status: Status;
  changes: Changes | null;
  contextUsed: number | null;
}

export function directoryOf(app: App, task: Task): string {
  return task.worktree ?? projectOf(app, task).path;
}

/** git in the task's directory, in the caller's environment or else in the daemon's. */
export function gitOf(app: App, task: Task, caller?: Caller): Git {
  return new Git(directoryOf(app, task), caller?.env ?? { ...app.env, PATH: task.searchPath });
}

/** Its worktree was deleted by something other than bough. */
export function isMissing(task: Task): boolean {
  return !task.archived && !!task.worktree && !existsSync(join(task.worktree, '.git'));
}

/** Its agent went down with its tmux server, or with the machine. */
export function isLost(app: App, task: Task): boolean {
  const { activity, stopping, exitCode } = task.status;
  const wasKilled = activity === 'stopped' && !stopping && (exitCode === null || exitCode > 128);
  if (!wasKilled || !task.run?.server || task.archived || task.stage === 'done') return false;
  return task.run.server !== app.servers.lastOf(task)?.layout.identity;
}

export function labelOf(task: Pick<Task, 'id' | 'title'>): string {
  return `task ${task.id} (${excerpt(task.title, 40)})`;
}

/** An agent reaches itself and the tasks that it made, directly or not. A person reaches all. */
function isWithinReach(app: App, task: Task | undefined, agent: number | null): boolean {
  if (agent === null) return true;
  if (agent === ORCHESTRATOR) return !!task && !projectOf(app, task).archived;
  return !!task && (task.id === agent || isWithinReach(app, app.tasks.get(task.createdBy ?? 0), agent));
}

/** The caller's tasks in the order that every list shows: by project, pinned ones first. */
export function orderedTasks(app: App, caller: Caller | null, includeArchived: boolean = false): Task[] {
  const agent = caller && callingAgent(caller);
  return app.tasks
    .all()
    .filter((task) => isWithinReach(app, task, agent))
    .filter((task) => includeArchived || !(task.archived || projectOf(app, task).archived))
    .sort((a, b) => byPosition(projectOf(app, a), projectOf(app, b)) || +b.pinned - +a.pinned || byPosition(a, b));
}

/** The task of the caller's own process, pane or directory. */
export function currentTask(app: App, caller: Caller): Task | undefined {
  const tasks = orderedTasks(app, caller, true);
  const agent = callingAgent(caller);
  if (agent !== null) return app.tasks.get(agent);
  const cwd = resolvedPath(caller.cwd);
  const byDirectory = tasks.find((task) => task.worktree && isInside(cwd, task.worktree));
  const here = app.servers.callerPane(caller);
  const owners = here ? [here.pane, ...here.window.panes].map((pane) => pane.owner) : [];
  const byPane = owners.map((owner) => tasks.find((task) => task.uid === owner)).find(Boolean);
  // A key press is about the window on screen; a typed command is about where it was typed.
  return caller.fromTmux ? (byPane ?? byDirectory) : (byDirectory ?? byPane);
}

/** Finds a task by id, branch, title or part of one, or else the current task. */
export function resolveTask(app: App, reference: string | undefined, caller: Caller): Task {
  if (reference === undefined) {
    const task = currentTask(app, caller);
    if (!task) throw new BoughError('This pane and directory belong to no task; name one (see bough ls).');
    return task;
  }
  const task = matchTask(orderedTasks(app, caller, true), reference);
  if (task) return task;
  const scope = [null, ORCHESTRATOR].includes(callingAgent(caller))
    ? ''
    : ' among yourself and the tasks that you made';
  throw new BoughError(`No task matches "${excerpt(reference, 60)}"${scope}; see bough ls.`);
}

/** Throws if several match equally well. */
export function matchTask(tasks: Task[], reference: string): Task | undefined {
  const wanted = reference.toLowerCase();
  const exact = [
    (task: Task): boolean => String(task.id) === reference,
    (task: Task): boolean => task.branch === reference,
    (task: Task): boolean => task.title.toLowerCase() === wanted,
  ];
  // A stale id must never reach some other task that has those digits in its title.
  const isPart = (task: Task): boolean => !/^\d+$/.test(reference) && task.title.toLowerCase().includes(wanted);
  for (const matches of [...exact, isPart]) {
    const all = tasks.filter(matches);
    const active = all.filter((task) => !task.archived);
    const [first, ...rest] = active.length ? active : all;
    if (first && !rest.length) return first;
    if (first) throw new BoughError(`"${excerpt(reference, 60)}" could be ${someOf(all.map(labelOf), 5)}; use the id.`);
  }
  return undefined;
}
