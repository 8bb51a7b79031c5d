import { isLive } from '../../core/model.ts';
import { excerpt } from '../../core/text.ts';
import type { App } from '../app.ts';
import { summarise } from '../tasks/summary.ts';
import type { Task } from '../tasks/task.ts';
import { type AutomationRun, taskOf } from './automation.ts';

const DETAIL_LENGTH = 500;

/** Its agent is at work, is waiting for an answer, or is about to start. An idle one is not. */
export function isAtWork(task: Task | undefined): boolean {
  if (!task) return false;
  const { activity } = task.status;
  return !!task.queued || !!task.creating || (isLive(activity) && activity !== 'idle' && activity !== 'error');
}

function endingOf(app: App, task: Task | undefined): Pick<AutomationRun, 'state' | 'detail'> {
  if (!task) return { state: 'stopped', detail: 'Its task was removed' };
  const { outcome, reply, wasInterrupted, failure, activity } = task.status;
  if (task.problem && !isLive(activity)) return { state: 'failed', detail: task.problem };
  // An agent that has since left, or gone to sleep, has no outcome any more.
  const hadFinished = task.stage !== 'running' && reply && !wasInterrupted && !failure;
  if (outcome === 'finished' || hadFinished) return { state: 'finished', detail: reply };
  const detail = failure || summarise(app, task).detail;
  if (outcome === 'error' || failure) return { state: 'failed', detail };
  return { state: 'stopped', detail: detail || 'It stopped before it had finished' };
}

/** Brings a run into line with its agent. One that failed or stopped opens again if the agent carries on. */
export function recordOutcome(app: App, run: AutomationRun): void {
  if (!run.taskId || run.fate === 'removed') return;
  const task = taskOf(app, run);
  if (isAtWork(task)) {
    // A finished run that works again has been taken up by a person.
    if (run.state !== 'finished') app.automationRuns.update(run, { state: 'running', detail: '', endedAt: null });
    else if (task?.status.activity === 'working') app.automationRuns.update(run, { fate: 'kept' });
    return;
  }
  const hasJustFinished = run.state !== 'finished' && task?.status.outcome === 'finished';
  // Between two steps of a start or a restart, a task looks stopped.
  if (!hasJustFinished && (run.state !== 'running' || (task && app.taskQueue.isBusy(task.uid)))) return;
  const { state, detail } = endingOf(app, task);
  const endedAt = Math.max(run.startedAt ?? 0, task?.run ? task.status.since : Date.now());
  app.automationRuns.update(run, { state, detail: excerpt(detail, DETAIL_LENGTH), endedAt });
}
