import { type Caller, callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Changes, PermissionMode, Stage, TaskSummary } from '../../core/model.ts';
import { isInside } from '../../core/paths.ts';
import { excerpt, someOf } from '../../core/text.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { describeStatus } from '../activity/describe.ts';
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
  /** The pane's own process, which becomes a shell when the agent exits. */
  launcherPid?: number;
  /** The agent, which leads its own process group. */
  pid?: number;
  startTime?: string;
  /** Claude's own process, which differs from `pid` behind a wrapper script. */
  sessionPid?: number;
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
  /** The task whose agent made this one. */
  createdBy: number | null;
  createdAt: number;
  /** When its window last came on screen. */
  visitedAt: number | null;
  agent: string;
  agentArgs: string[];
  model: string | null;
  permissionMode: PermissionMode | null;
  /** The PATH that the agent was last started with. */
  searchPath: string;
  usesWorktree: boolean;
  base: string | null;
  branch: string | null;
  /** bough made the branch, and so may delete it. */
  ownsBranch: boolean;
  worktree: string | null;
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

export function labelOf(task: Task): string {
  return `task ${task.id} (${excerpt(task.title, 40)})`;
}

export function summarise(app: App, task: Task): TaskSummary {
  const { id, title, stage, branch, base, worktree, agent, model, permissionMode, parent, status } = task;
  const { archived, pinned, unseen, contextUsed, changes, createdAt } = task;
  return {
    ...{ id, title, project: projectOf(app, task).name, stage },
    ...describeStatus(status),
    ...{ branch, base, worktree, pane: app.servers.agentPane(task)?.pane.id ?? null },
    ...{ agent, model, permissionMode, parent, host: null, archived, pinned, unseen },
    subagents: status.subagents.length,
    backgroundShells: status.backgroundShells,
    ...{ contextUsed, changes, exitCode: status.exitCode, createdAt },
  };
}

/** An agent reaches itself and the tasks that it made, directly or not. A person reaches all. */
function isWithinReach(app: App, task: Task | undefined, agent: number | null): boolean {
  if (agent === null) return true;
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
  const tasks = orderedTasks(app, caller, true);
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
  const scope = callingAgent(caller) === null ? '' : ' among yourself and the tasks that you made';
  throw new BoughError(`No task matches "${excerpt(reference, 60)}"${scope}; see bough ls.`);
}
