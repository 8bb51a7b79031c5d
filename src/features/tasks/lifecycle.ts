import { join } from 'node:path';
import { poll } from '../../core/async.ts';
import { BoughError } from '../../core/errors.ts';
import { isLive } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { taskDirectory } from '../../core/paths.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import { writeAtomically } from '../../drivers/files.ts';
import { findTmux } from '../../drivers/mux/tmux/server.ts';
import { signalProcess } from '../../drivers/process-table.ts';
import { isAgentRunning } from '../activity/liveness.ts';
import type { App } from '../app.ts';
import { projectOf } from '../projects/project.ts';
import { requireFiles } from '../snapshots/snapshots.ts';
import { jumpTo } from '../windows/navigate.ts';
import type { Located } from '../windows/servers.ts';
import { prepareProject } from '../workspace/prepare.ts';
import { provisionWorkspace } from '../workspace/provision.ts';
import { searchPathFor } from './environment.ts';
import { launchAgent, launchShell } from './launch.ts';
import { isLost, labelOf, type Task } from './task.ts';

const EXIT_GRACE_MS = 5000;

/** Runs a job when no other is changing the task. */
export function withTask<T>(app: App, task: Task, job: () => Promise<T>): Promise<T> {
  return app.taskQueue.run(task.uid, () => {
    if (!app.tasks.get(task.id)) throw new BoughError(`${labelOf(task)} has been removed.`);
    // `wait` holds its verdict while a task is being changed, so it is told when that is over.
    return job().finally(() => setImmediate(() => app.changed.emit()));
  });
}

/** Makes the workspace if there is none, and starts the agent unless it is running. A failure undoes both. */
export async function startTask(app: App, task: Task, call: Call): Promise<void> {
  app.drainSpool();
  if (isLive(task.status.activity)) return;
  if (task.worktree || task.archived) requireFiles(task);
  if (!app.servers.agentPane(task)) findTmux(call.caller.env);
  const searchPath = await searchPathFor(app, agentFor(task.agent), call.caller, task.searchPath);
  const { stage } = task;
  const project = projectOf(app, task);
  app.tasks.update(task, { searchPath });
  app.projects.update(project, { archived: false, usedAt: Date.now() });
  const isFirstStart = task.usesWorktree && !task.worktree;
  const undo = await provisionWorkspace(app, task, call);
  try {
    await launchAgent(app, task, call.caller);
  } catch (error) {
    await undo();
    app.tasks.update(task, { stage });
    throw error;
  }
  if (isFirstStart) prepareProject(app, project, call.caller.env, task.base);
}

/** Ends the agent and all that it started, politely and then not. Its pane stays, as a shell. */
export async function stopAgent(app: App, task: Task, toSleep: boolean = false): Promise<void> {
  app.drainSpool();
  if (!isLive(task.status.activity)) return;
  // Just after a launch, the agent has yet to report its pid.
  await app.changed.until(() => !!task.run?.pid || !isLive(task.status.activity), EXIT_GRACE_MS);
  app.tracker.apply(task, { type: 'stopping', toSleep });
  const { run } = task;
  const sleepMark = join(taskDirectory(app.paths, task.id), 'asleep');
  // `tmux/agent` reads this for what to say in the pane.
  if (toSleep) writeAtomically(sleepMark, `${run?.token}\n`);
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (!run?.pid || !isAgentRunning(run)) break;
    if (!signalProcess(-run.pid, signal)) signalProcess(run.pid, signal);
    await poll(() => !isAgentRunning(run), EXIT_GRACE_MS, 4);
  }
  if (run && isAgentRunning(run))
    throw new BoughError(`The agent of ${labelOf(task)} would not end; look at its pane.`);
  app.drainSpool();
  app.tracker.apply(task, { type: 'exit', code: null });
}

/** The task's pane. If its window was closed, a new one is opened, with a shell: waking the agent is the person's call. */
export function ensureWindow(app: App, task: Task, call: Call): Promise<Located> {
  return withTask(app, task, async () => {
    if (task.stage === 'backlog' && !task.run) {
      throw new BoughError(`${labelOf(task)} is in the backlog; start it with bough start ${task.id}.`);
    }
    await app.servers.lastOf(task)?.refresh();
    if (!app.servers.agentPane(task)) requireFiles(task);
    if (task.status.activity === 'sleeping' || isLost(app, task)) await startTask(app, task, call);
    else if (!app.servers.agentPane(task) && !isLive(task.status.activity)) await launchShell(app, task, call.caller);
    const located = app.servers.agentPane(task);
    if (!located) throw new BoughError(`The pane of ${labelOf(task)} cannot be found; try bough restart ${task.id}.`);
    return located;
  });
}

export async function openTask(app: App, task: Task, call: Call): Promise<void> {
  await jumpTo(app, await ensureWindow(app, task, call), call);
  app.tasks.update(task, { unseen: false, visitedAt: Date.now() });
}
