import { Signal } from '../../core/async.ts';
import { BoughError } from '../../core/errors.ts';
import { isBlocked, type LandingSummary, type Strategy } from '../../core/model.ts';
import { excerpt } from '../../core/text.ts';
import type { App } from '../app.ts';
import { logOf } from '../setup/steps.ts';
import type { Task } from '../tasks/task.ts';

export interface LandingOptions {
  strategy: Strategy;
  /** For the commit of what is pending, or for the squashed one. */
  message?: string;
  /** In place of the task's base. */
  onto?: string;
  keep: boolean;
  /** How many failures may be handed to the agent. */
  maxFixes: number;
  /** Files and directories to land although they are huge or look secret. */
  allow: string[];
}

/** A task's worktree at one moment, as git objects. */
export interface Work {
  head: string;
  /** The tree of its index. */
  staged: string;
  /** The tree of its files. */
  tree: string;
  /** `head`, or a carrier of `tree` on top of it. */
  tip: string;
}

/** A verified commit on its way to the base: all that it takes to finish a landing, or to undo one. */
export interface Delivery {
  task: number;
  branch: string;
  base: string;
  /** The task's base before, which `--onto` replaces. */
  formerBase: string | null;
  /** Where the base stood; null if it was only on a remote. */
  from: string | null;
  /** What `to` was built on: `from`, or its remote twin where that was ahead. */
  onto: string;
  to: string;
  work: Work;
  /** Refs that had `to` before it landed, such as the task's pushed branch. */
  holders: string[];
}

/** A task's latest landing. It has the task's id. */
export interface Landing extends Omit<LandingSummary, 'log' | 'strategy' | 'commit'> {
  landedAs: LandingSummary['commit'];
  /** Its place in the queue. */
  position: number;
  options: LandingOptions;
  /** Set from just before the base moves, so that the next daemon can see the landing through. */
  delivery: Delivery | null;
}

/** A failure that the task's agent may be able to put right. */
export class Setback extends BoughError {
  readonly step: 'conflict' | 'verify' | 'commit';

  constructor(step: Setback['step'], message: string) {
    super(message);
    this.step = step;
  }
}

/** A task has landed, has failed to for good, or was taken out of the queue. */
export const landingEnded = new Signal<{ task: Task; landing: LandingSummary }>();

export function summariseLanding(app: App, landing: Landing): LandingSummary {
  const { id, state, detail, base, landedAs: commit, fixes, at, options } = landing;
  return {
    id,
    state,
    detail,
    base,
    strategy: options.strategy,
    commit,
    fixes,
    at,
    log: logOf(app, landing, 'landing'),
  };
}

export function endLanding(app: App, landing: Landing, state: 'landed' | 'failed' | 'cancelled', detail: string): void {
  app.landings.update(landing, { state, detail, at: Date.now(), delivery: null });
  const task = app.tasks.get(landing.id);
  if (task) landingEnded.emit({ task, landing: summariseLanding(app, landing) });
}

/** What a task's row says of its landing, in place of its agent's last word. A question comes first. */
export function landingDetail(app: App, task: Task): string | null {
  const landing = app.landings.get(task.id);
  if (!landing || isBlocked(task.status.activity)) return null;
  const detail = excerpt(landing.detail, 300);
  return {
    queued: 'Queued to land',
    waiting: 'Lands when its agent is done',
    running: `Landing: ${detail}`,
    fixing: `Fixing to land (${landing.fixes} of ${landing.options.maxFixes})`,
    landed: detail,
    failed: `Not landed: ${detail}`,
    cancelled: null,
  }[landing.state];
}
