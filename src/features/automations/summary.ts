import type { Activity, Changes } from '../../core/model.ts';
import type { App } from '../app.ts';
import { summarise } from '../tasks/summary.ts';
import { type Automation, type AutomationRun, runsOf, taskOf } from './automation.ts';

export interface RunSummary
  extends Pick<AutomationRun, 'id' | 'cause' | 'state' | 'detail' | 'dueAt' | 'times' | 'startedAt' | 'endedAt'> {
  automation: string;
  timezone: string;
  task: number | null;
  /** Null once its task is gone. */
  activity: Activity | null;
  changes: Changes | null;
}

export interface AutomationSummary extends Omit<Automation, 'projectId' | 'searchPath' | 'tmux'> {
  project: string;
  /** The latest that was not skipped. */
  lastRun: RunSummary | null;
}

export function summariseRun(app: App, run: AutomationRun): RunSummary {
  const { id, cause, state, dueAt, times, startedAt, endedAt } = run;
  const { name, timezone } = app.automations.get(run.automationId) as Automation;
  const task = taskOf(app, run);
  const detail = task && state === 'running' ? summarise(app, task).detail : run.detail;
  return {
    ...{ id, automation: name, timezone, cause, state, detail, dueAt, times, startedAt, endedAt },
    ...{ task: run.taskId, activity: task?.status.activity ?? null, changes: task?.changes ?? null },
  };
}

export function summariseAutomation(app: App, automation: Automation): AutomationSummary {
  const { projectId, searchPath, tmux, ...shown } = automation;
  const last = runsOf(app, automation).findLast(({ state }) => state !== 'skipped' && state !== 'queued');
  return { ...shown, project: app.projects.get(projectId)?.name ?? '', lastRun: last ? summariseRun(app, last) : null };
}
