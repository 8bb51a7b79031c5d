import { durationMs } from '../../core/config/schema.ts';
import { BoughError } from '../../core/errors.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import { viewersOf } from '../../drivers/mux/layout.ts';
import { captureScreen } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import { ownCall } from '../calls.ts';
import { startTask, stopAgent, withTask } from '../tasks/lifecycle.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { canResume, keepConversation } from './conversation.ts';

export function isOnScreen(app: App, task: Task): boolean {
  const located = app.servers.agentPane(task);
  return !!located && viewersOf(located.server.layout, located.pane.id).length > 0;
}

/** Why an agent must stay awake, as far as that is known without looking at its screen. */
function reasonToStayAwake(app: App, task: Task): string | null {
  const { activity, subagents, backgroundShells, report, hasSchedule, hasHooks } = task.status;
  if (activity !== 'idle') return `it is ${activity}`;
  if (!hasHooks || !canResume(app, task)) return 'it has no conversation to come back to';
  if (subagents.length || backgroundShells || report?.state === 'shell') return 'it has work in the background';
  if (hasSchedule) return 'it has a scheduled loop';
  return isOnScreen(app, task) ? 'someone is looking at it' : null;
}

/** Stops an idle agent to free its memory. The caller holds the task's turn. */
export async function putToSleep(app: App, task: Task): Promise<void> {
  await app.servers.lastOf(task)?.refresh();
  const located = app.servers.agentPane(task);
  const screen = located && (await captureScreen(located.server.tmux, located.pane.id));
  const box = screen && agentFor(task.agent).driver.conversation?.readInputBox(screen);
  app.drainSpool();
  const onScreen = box === 'empty' ? null : box === 'draft' ? 'it holds an unsent draft' : 'a dialog may be open in it';
  const reason = reasonToStayAwake(app, task) ?? onScreen;
  if (reason) throw new BoughError(`The agent of ${labelOf(task)} stays awake: ${reason}.`);
  await keepConversation(app, task);
  await stopAgent(app, task, true);
}

export function followSleep(app: App): void {
  /** When each task was last on screen, or last found unfit for sleep. */
  const disturbedAt = new WeakMap<Task, number>();
  let visible = new Set<Task>();
  let timer: NodeJS.Timeout | undefined;

  const check = (): void => {
    const after = durationMs(app.settings.user().sleepAfter);
    const dueAt = (task: Task): number => Math.max(task.status.since, disturbedAt.get(task) ?? 0) + after;
    const candidates = app.tasks.all().filter((task) => task.status.activity === 'idle' && !visible.has(task));
    for (const task of candidates.filter((candidate) => dueAt(candidate) <= Date.now())) {
      disturbedAt.set(task, Date.now());
      if (!reasonToStayAwake(app, task)) withTask(app, task, () => putToSleep(app, task)).catch(() => {});
    }
    // The config may change meanwhile.
    const wait = Math.min(60_000, ...candidates.map((task) => dueAt(task) - Date.now()));
    clearTimeout(timer);
    if (candidates.length) timer = setTimeout(check, Math.max(wait, 200));
  };

  const look = (wakes: boolean): void => {
    const before = visible;
    visible = new Set(app.tasks.all().filter((task) => isOnScreen(app, task)));
    for (const task of before) disturbedAt.set(task, Date.now());
    for (const task of visible) {
      if (!wakes || before.has(task) || task.status.activity !== 'sleeping') continue;
      const wake = async (): Promise<unknown> =>
        task.status.activity === 'sleeping' && !task.archived && startTask(app, task, ownCall(app, task));
      app.background(`Waking task ${task.id}`, withTask(app, task, wake));
    }
    check();
  };
  app.servers.changed.on(() => look(true));
  app.tracker.transitioned.on(({ task }) => task.status.activity === 'idle' && check());
  look(false);
}
