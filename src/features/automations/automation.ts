import { BoughError } from '../../core/errors.ts';
import type { PermissionMode } from '../../core/model.ts';
import { excerpt, someOf } from '../../core/text.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';
import { nextDue } from './schedule.ts';

export const OVERLAPS = ['skip', 'queue', 'parallel'] as const;
export type Overlap = (typeof OVERLAPS)[number];

/** A null agent, model, mode or base is the project's default at the time of each run. */
export interface Automation {
  id: number;
  name: string;
  projectId: number;
  prompt: string;
  agent: string | null;
  model: string | null;
  permissionMode: PermissionMode | null;
  base: string | null;
  cron: string | null;
  timezone: string;
  overlap: Overlap;
  paused: boolean;
  nextAt: number | null;
  /** The PATH and the tmux server of whoever last saved or ran it. */
  searchPath: string;
  tmux: string;
}

/** `queued` waits for an earlier run. `starting` is an intent: its task is yet to be made, by this daemon or the next. */
export type RunState = 'queued' | 'starting' | 'running' | 'finished' | 'failed' | 'stopped' | 'skipped';

export interface AutomationRun {
  id: number;
  automationId: number;
  /** Its task's, chosen beforehand so that no crash can lead to a second one. */
  uid: string;
  taskId: number | null;
  cause: 'schedule' | 'catch-up' | 'manual';
  state: RunState;
  /** The agent's last reply, or what went wrong. */
  detail: string;
  dueAt: number;
  /** How many due times it stands for: those that were missed, or skipped in a row. */
  times: number;
  startedAt: number | null;
  endedAt: number | null;
  /** What tidying has settled for its task. */
  fate: 'kept' | 'removed' | null;
}

/** The oldest first. */
export function runsOf(app: App, automation: Automation): AutomationRun[] {
  return app.automationRuns.all().filter((run) => run.automationId === automation.id);
}

export function taskOf(app: App, run: AutomationRun): Task | undefined {
  return app.tasks.get(run.taskId ?? 0);
}

export function isOpen({ state }: Pick<AutomationRun, 'state'>): boolean {
  return state === 'queued' || state === 'starting' || state === 'running';
}

export function nextAtOf(
  { cron, timezone, paused }: Pick<Automation, 'cron' | 'timezone' | 'paused'>,
  now: number,
): number | null {
  return cron && !paused ? nextDue({ cron, timezone }, now) : null;
}

export function automationNamed(app: App, name: string): Automation | undefined {
  return app.automations.all().find((automation) => automation.name.toLowerCase() === name.toLowerCase());
}

/** By id, name, or a part of just one name. */
export function resolveAutomation(app: App, reference: string): Automation {
  const isId = /^\d+$/.test(reference);
  const exact = isId ? app.automations.get(Number(reference)) : automationNamed(app, reference);
  if (exact) return exact;
  const partial = app.automations
    .all()
    .filter(({ name }) => !isId && name.toLowerCase().includes(reference.toLowerCase()));
  const [only, other] = partial;
  if (only && !other) return only;
  const wanted = `"${excerpt(reference, 60)}"`;
  if (only) throw new BoughError(`${wanted} matches ${someOf(partial.map(({ name }) => name))}; name one of them.`);
  throw new BoughError(`No automation matches ${wanted}; see bough auto ls.`);
}

/** Runs a job when no other is making a run's task or removing an automation. */
export function exclusively<T>(app: App, job: () => Promise<T>): Promise<T> {
  return app.projectQueue.run('automations', job);
}
