import { plural } from '../../core/text.ts';
import type { App } from '../app.ts';
import { notifyOfTask } from '../notifications/follow.ts';
import { isOccupied } from '../scheduling/holds.ts';
import { queueStart } from '../scheduling/queue.ts';
import type { Task } from '../tasks/task.ts';
import { hasBegun } from './begin.ts';
import { familyOf, isUnattended } from './family.ts';
import { isDue, landOrFinish } from './wrap-up.ts';

function hasEndedBadly({ status }: Task): boolean {
  return status.wasInterrupted || status.outcome === 'error';
}

/** Whether its agent has gone with no turn's end as its last word, as when it is stopped or killed at work. */
function hasLeftQuietly({ status }: Task): boolean {
  return status.activity === 'stopped' && !status.hasResult && status.outcome !== 'finished';
}

/** A planner that is still at work, or that broke off, may have made only some of the subtasks. */
function queueSubtasks(app: App, epic: Task, subtasks: Task[]): void {
  const brokeOff = hasEndedBadly(epic) || (epic.wasPrompted && hasLeftQuietly(epic) && !epic.status.reply);
  const mayStart = isUnattended(app, epic) && epic.stage !== 'backlog' && !isOccupied(epic) && !brokeOff;
  for (const task of mayStart ? subtasks : []) {
    if (task.stage !== 'backlog' || hasBegun(task) || task.queued || task.problem) continue;
    queueStart(app, task, { isAutomatic: true });
    app.tasks.update(epic, { unseen: false });
  }
}

function moveEpic(app: App, epic: Task, subtasks: Task[]): void {
  const isActive = subtasks.some(({ stage, queued }) => queued || stage === 'running' || stage === 'review');
  if (isActive && epic.stage === 'review') app.tasks.update(epic, { stage: 'running' });
  if (epic.stage !== 'running' || isOccupied(epic) || subtasks.some(({ stage }) => stage !== 'done')) return;
  const above = familyOf(app).parentOf(epic);
  if (above && isUnattended(app, above)) {
    app.tasks.update(epic, { stage: 'review', wrapUp: { action: 'land', summary: '', at: Date.now() } });
    return;
  }
  app.tasks.update(epic, { stage: 'review', unseen: true });
  app.changeCounter.soon(epic);
  app.background(
    'Notifying',
    notifyOfTask(app, epic, 'finished', `Ready for review: ${plural(subtasks.length, 'subtask')} done`),
  );
}

/** Everything here follows from what is stored, so a new daemon carries on where the last one stopped. */
export function followEpics(app: App): void {
  const finishing = new Set<Task>();
  const advance = (): void => {
    const family = familyOf(app);
    for (const task of app.tasks.all().filter(({ archived, stage }) => !archived && stage !== 'done')) {
      const subtasks = family.childrenOf(task);
      if (subtasks.length) {
        queueSubtasks(app, task, subtasks);
        moveEpic(app, task, subtasks);
      }
      if (!task.wrapUp || finishing.has(task) || !isDue(app, task)) continue;
      finishing.add(task);
      app.background(
        `Wrapping up task ${task.id}`,
        landOrFinish(app, task).finally(() => finishing.delete(task)),
      );
    }
  };
  app.changed.onSettled(advance);
  setImmediate(advance);

  // A turn that was cut short, or more to do, takes back the agent's word.
  app.tracker.transitioned.on(({ task, before }) => {
    const wasCutShort = hasEndedBadly(task) || (isOccupied({ status: before }) && hasLeftQuietly(task));
    if (wasCutShort) app.tasks.update(task, { wrapUp: null });
  });
  app.tracker.hooked.on(
    ({ task, event }) => event.type === 'prompt' && app.tasks.update(task, { wrapUp: null, problem: null }),
  );
}
