import type { App } from '../app.ts';
import { isOnScreen } from '../rest/sleep.ts';
import { withTask } from '../tasks/lifecycle.ts';
import type { Task } from '../tasks/task.ts';
import { emptyEntry, removedEntries } from '../trash/expiry.ts';
import { inspectRemoval } from '../trash/guard.ts';
import { removeHeldTask } from '../trash/remove.ts';
import { type Automation, type AutomationRun, isOpen, runsOf, taskOf } from './automation.ts';
import { isAtWork } from './outcome.ts';
import { callFor } from './runs.ts';

/** A run's answer may be all that it was for, so the latest stay open to be read. */
const KEPT_AS_TASKS = 3;
const KEPT_IN_TRASH = 10;

function isWanted(app: App, task: Task): boolean {
  const hasOffspring = app.tasks.all().some(({ parent, createdBy }) => parent === task.id || createdBy === task.id);
  return task.pinned || task.archived || hasOffspring;
}

/** Moves a run's task to the trash if it changed nothing. One that is in use is looked at again after the next run. */
async function tidyRun(app: App, automation: Automation, run: AutomationRun, task: Task): Promise<void> {
  if (isWanted(app, task)) return app.automationRuns.update(run, { fate: 'kept' });
  const call = callFor(app, automation);
  const { work, findings } = await inspectRemoval(app, task, false, call);
  const hasCommitted = !!work && (work.head !== task.startCommit || work.tip !== task.startCommit);
  if (hasCommitted || work?.findings.length) return app.automationRuns.update(run, { fate: 'kept' });
  if (findings.length || run.fate || isAtWork(task) || isOnScreen(app, task)) return;
  // No step of `undo`, which is for what a person did.
  await removeHeldTask(app, task, { kind: 'removed', action: null }, call);
  app.automationRuns.update(run, { fate: 'removed' });
}

export async function tidyRuns(app: App): Promise<void> {
  for (const automation of app.automations.all()) {
    const ended = runsOf(app, automation).filter((run) => run.taskId && !isOpen(run));
    for (const run of ended.slice(0, -KEPT_AS_TASKS)) {
      const task = taskOf(app, run);
      if (!task || run.fate) continue;
      await withTask(app, task, () => tidyRun(app, automation, run, task)).catch((error) =>
        app.log.error(`Tidying task ${task.id}`, error),
      );
    }
    // The trash still keeps any that holds an only copy, such as of an ignored file.
    const surplus = ended.filter(({ fate }) => fate === 'removed').slice(0, -KEPT_IN_TRASH);
    for (const entry of removedEntries(app, automation.projectId)) {
      const isOurs = !entry.action && surplus.some(({ uid }) => uid === entry.task.uid);
      if (isOurs && !entry.keptFor) await emptyEntry(app, entry, false);
    }
  }
}
