import { callingAgent } from '../../core/caller.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { excerpt } from '../../core/text.ts';
import type { App } from '../app.ts';
import { ownCall } from '../calls.ts';
import { beginTask, hasBegun, MissingWork } from '../epics/begin.ts';
import { landingEnded } from '../landing/landing.ts';
import { notifyOfTask } from '../notifications/follow.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { describeAwaited, isLimited, isOccupied, isOrphaned, limitEnd } from './holds.ts';

/** A merge that was made by hand fires no event. */
const RECHECK_MS = 30_000;

const starting = new Set<Task>();
/** When to look again whether the base has the work that a queued task needs. */
const rechecks = new Map<Task, number>();

function hasRoom(app: App): boolean {
  const { maxWorking } = app.settings.user();
  return !maxWorking || app.tasks.all().filter((task) => starting.has(task) || isOccupied(task)).length < maxWorking;
}

/** Has the daemon start a task once its predecessors have landed and there is room. */
export function queueStart(app: App, task: Task, { isAutomatic }: { isAutomatic: boolean }): void {
  rechecks.delete(task);
  app.tasks.update(task, { queued: { at: task.queued?.at ?? Date.now(), isAutomatic }, problem: null });
}

export function reportProblem(app: App, task: Task, text: string): void {
  const problem = excerpt(text, 300);
  if (task.problem === problem || !app.tasks.get(task.id)) return;
  app.tasks.update(task, { problem, unseen: true });
  app.background('Notifying', notifyOfTask(app, task, 'error', problem));
}

async function begin(app: App, task: Task, call: Call, isForced: boolean = false): Promise<void> {
  starting.add(task);
  await beginTask(app, task, call, isForced).finally(() => starting.delete(task));
}

function holdForWork(app: App, task: Task, { message }: MissingWork): void {
  rechecks.set(task, Date.now() + RECHECK_MS);
  reportProblem(app, task, `Waits: ${message}`);
}

/** Starts a task now if it may, and otherwise as soon as it can. `willIdle` says that it has no prompt to work on. */
export async function startOrQueue(app: App, task: Task, call: Call, willIdle: boolean = false): Promise<void> {
  const isAutomatic = callingAgent(call.caller) !== null;
  const isHeld = (!willIdle && !hasRoom(app)) || (isAutomatic && limitEnd(app) > Date.now());
  if (!hasBegun(task) && (describeAwaited(app, task) || isHeld)) return queueStart(app, task, { isAutomatic });
  await begin(app, task, call).catch((error) => {
    if (!(error instanceof MissingWork)) throw error;
    queueStart(app, task, { isAutomatic });
    holdForWork(app, task, error);
  });
}

/** For a person, the cap and the usage limit give way. A task's predecessors do only when it is forced. */
export async function startNow(app: App, task: Task, call: Call, isForced: boolean): Promise<void> {
  if (callingAgent(call.caller) !== null) return startOrQueue(app, task, call);
  const refuse = (reason: string): never => {
    throw new BoughError(
      `${labelOf(task)} is not ready: ${reason}. Queue it with bough dispatch ${task.id}, or pass --force.`,
    );
  };
  const awaited = !isForced && !hasBegun(task) && describeAwaited(app, task);
  if (awaited) refuse(`it starts a${awaited.slice(1)}`);
  await begin(app, task, call, isForced).catch((error) => {
    if (error instanceof MissingWork) refuse(error.message);
    throw error;
  });
}

function startQueued(app: App, task: Task): Promise<void> {
  return begin(app, task, ownCall(app, task)).catch((error) => {
    if (error instanceof MissingWork) return holdForWork(app, task, error);
    if (app.tasks.get(task.id)) app.tasks.update(task, { queued: null });
    reportProblem(app, task, `Could not start: ${messageOf(error)}`);
  });
}

export function followQueue(app: App): void {
  let timer: NodeJS.Timeout | undefined;
  const advance = (): void => {
    clearTimeout(timer);
    const queued = app.tasks.all().filter((task) => task.queued && !task.archived);
    for (const task of rechecks.keys()) if (!queued.includes(task)) rechecks.delete(task);
    const wakings: number[] = [];
    for (const task of queued.sort((a, b) => (a.queued?.at ?? 0) - (b.queued?.at ?? 0))) {
      if (starting.has(task) || describeAwaited(app, task) || isOrphaned(app, task)) continue;
      const notBefore = Math.max(isLimited(app, task) ? limitEnd(app) : 0, rechecks.get(task) ?? 0);
      if (notBefore > Date.now()) wakings.push(notBefore);
      else if (!hasRoom(app)) break;
      else app.background(`Starting task ${task.id}`, startQueued(app, task));
    }
    // Timers stand still while a laptop sleeps, so a long wait is made of short ones.
    if (wakings.length) timer = setTimeout(advance, Math.min(RECHECK_MS, Math.min(...wakings) - Date.now()));
  };
  app.changed.onSettled(advance);
  landingEnded.on(() => rechecks.clear());
  setImmediate(advance);
}
