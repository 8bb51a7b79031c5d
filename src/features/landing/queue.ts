import { BoughError, messageOf } from '../../core/errors.ts';
import { isLanding, type LandingSummary } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { someOf } from '../../core/text.ts';
import type { App } from '../app.ts';
import { ownCall } from '../calls.ts';
import { unfinishedSubtasks } from '../epics/family.ts';
import { configOf } from '../projects/project.ts';
import { isOccupied } from '../scheduling/holds.ts';
import { gitOf, labelOf, type Task } from '../tasks/task.ts';
import { attemptLanding } from './attempt.ts';
import { handToAgent } from './fix.ts';
import { endLanding, type Landing, type LandingOptions, Setback, summariseLanding } from './landing.ts';
import { findTarget, requireBranch, verifySteps } from './plan.ts';

const DEFAULT_FIXES = 2;

export type LandingRequest = Partial<Omit<LandingOptions, 'maxFixes'>> & { fix?: boolean };

/** Whoever asked, for their signing key's agent and their pane. It is never stored. */
const callers = new WeakMap<Landing, Call['caller']>();
/** Landings that are being built, or handed to their agent. */
const underWay = new Map<Landing, AbortController>();

/** A request, with the project's defaults. */
export function optionsFor(app: App, task: Task, request: LandingRequest): LandingOptions {
  const { strategy = 'rebase', fixes = DEFAULT_FIXES } = configOf(app, task).landing;
  const { message, onto, keep = false, allow = [], fix } = request;
  return { strategy: request.strategy ?? strategy, message, onto, keep, allow, maxFixes: fix ? fixes : 0 };
}

/** The landings that have yet to end, in the order of the queue. */
export function queuedLandings(app: App): Landing[] {
  return app.landings
    .all()
    .filter(isLanding)
    .sort((a, b) => a.position - b.position);
}

/** Puts a task in its project's queue, and returns at once. `landingEnded` tells how it went. */
export async function enqueueLanding(
  app: App,
  task: Task,
  request: LandingRequest,
  { caller }: Call = ownCall(app, task),
): Promise<LandingSummary> {
  requireBranch(task);
  const options = optionsFor(app, task, request);
  const unfinished = options.keep ? [] : unfinishedSubtasks(app, task).map(labelOf);
  if (unfinished.length) {
    throw new BoughError(
      `${labelOf(task)} is not finished: it waits for ${someOf(unfinished)}. To land what it has, pass --keep.`,
    );
  }
  const git = gitOf(app, task, caller);
  const { base, onto } = await findTarget(app, task, git, options.onto);
  await verifySteps(app, task, git, onto);
  const earlier = app.landings.get(task.id);
  if (earlier && isLanding(earlier))
    throw new BoughError(`${labelOf(task)} is in the queue already; see bough landing ls.`);
  const landing = app.durably(() => {
    if (earlier) app.landings.delete(earlier);
    const position = (queuedLandings(app).at(-1)?.position ?? 0) + 1;
    const fields = { id: task.id, position, options, base, at: Date.now() };
    return app.landings.insert({ ...fields, state: 'queued', detail: 'Queued' });
  });
  callers.set(landing, caller);
  return summariseLanding(app, landing);
}

/** After a restart, the command that still waits for a landing is its caller again. */
export function adoptCaller(landing: Landing, caller: Call['caller']): void {
  if (!callers.has(landing)) callers.set(landing, caller);
}

/** Takes a landing out of the queue. Once the base is moving it is too late. */
export function cancelLanding(app: App, landing: Landing): void {
  if (landing.delivery) throw new BoughError(`It is landing this moment; bough undo takes it back.`);
  underWay.get(landing)?.abort();
  endLanding(app, landing, 'cancelled', 'Cancelled');
}

async function run(app: App, task: Task, landing: Landing, signal: AbortSignal): Promise<void> {
  const own = ownCall(app, task);
  const notice = (detail: string): void => void (signal.aborted || app.landings.update(landing, { detail }));
  const call: Call = {
    ...{ ...own, signal, notice },
    get caller() {
      return callers.get(landing) ?? own.caller;
    },
  };
  try {
    app.landings.update(landing, { state: 'running', detail: 'Checking' });
    await attemptLanding(app, task, landing, call);
    if (landing.state === 'running') app.landings.update(landing, { state: 'queued' });
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof BoughError)) app.log.error(`Landing task ${task.id}`, error);
    if (!(error instanceof Setback) || landing.fixes >= landing.options.maxFixes)
      return endLanding(app, landing, 'failed', messageOf(error));
    const fixes = landing.fixes + 1;
    const detail = `Its agent is on fix ${fixes} of ${landing.options.maxFixes}. ${error.message}`;
    app.landings.update(landing, { state: 'fixing', fixes, detail });
    await handToAgent(app, task, landing, error, { ...call, notice: own.notice }).catch((refusal) => {
      if (!signal.aborted)
        endLanding(app, landing, 'failed', `${error.message}\nIts agent was not told: ${messageOf(refusal)}`);
    });
  }
}

/** Whether a landing could start now, as far as its own task goes. */
function isReady(app: App, task: Task, landing: Landing): boolean {
  if (landing.delivery) return true;
  const { hasHooks, sessionId, wasInterrupted, outcome } = task.status;
  if (isOccupied(task)) {
    const detail = `Waiting for its agent to ${hasHooks || sessionId ? 'finish' : `exit, or for bough stop ${task.id}`}`;
    if (landing.state !== 'fixing') app.landings.update(landing, { state: 'waiting', detail });
    return false;
  }
  const hasWaited = landing.state === 'waiting' || landing.state === 'fixing';
  if (hasWaited && (wasInterrupted || outcome === 'error')) {
    const how = wasInterrupted ? 'was interrupted' : 'failed';
    endLanding(app, landing, 'failed', `Its agent ${how}, so the work may be unfinished; land it again if it is not.`);
    return false;
  }
  app.landings.update(landing, { state: 'queued', detail: 'Queued' });
  return true;
}

/** Starts the first landing that is ready in each project. One that waits for its agent holds up no other. */
function advance(app: App): void {
  const projectIdOf = (landing: Landing): number | undefined => app.tasks.get(landing.id)?.projectId;
  const busy = new Set([...underWay.keys()].filter(({ state }) => state !== 'fixing').map(projectIdOf));
  // A move that a crash cut short comes before anything is built on the base.
  for (const landing of queuedLandings(app).sort((a, b) => +!!b.delivery - +!!a.delivery)) {
    const task = app.tasks.get(landing.id);
    if (!task || (task.archived && !landing.delivery)) {
      underWay.get(landing)?.abort();
      endLanding(app, landing, 'cancelled', 'Cancelled: the task was put away');
    } else if (!underWay.has(landing) && isReady(app, task, landing) && !busy.has(task.projectId)) {
      const control = new AbortController();
      busy.add(task.projectId);
      underWay.set(landing, control);
      const finish = (): void => {
        underWay.delete(landing);
        app.changed.emit();
      };
      app.background(`Landing task ${task.id}`, run(app, task, landing, control.signal).finally(finish));
    }
  }
}

/** Whether a landing is being worked on, which a newer build should not cut short. */
export function isLandingUnderWay(): boolean {
  return underWay.size > 0;
}

export function followLandings(app: App): void {
  app.changed.onSettled(() => advance(app));
  // With a new turn, how the last landing ended is old news.
  app.tracker.transitioned.on(({ task, before }) => {
    const landing = app.landings.get(task.id);
    const isNewTurn = task.status.activity === 'working' && before.activity !== 'waiting';
    if (landing && !isLanding(landing) && isNewTurn) app.landings.delete(landing);
  });
  setImmediate(() => advance(app));
}
