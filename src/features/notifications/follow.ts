import { join } from 'node:path';
import type { NotificationKind } from '../../core/config/schema.ts';
import { excerpt } from '../../core/text.ts';
import type { App } from '../app.ts';
import { isUnattended, unfinishedSubtasks } from '../epics/family.ts';
import { summarise } from '../tasks/summary.ts';
import type { Task } from '../tasks/task.ts';
import { deliver, describeAttempts } from './deliver.ts';

/** An outcome that does not last this long, such as a request that a hook allows, was not a real one. */
const SETTLE_MS = 500;
/** Older news, read from the spool after a restart, is left to the sidebar. */
const STALE_MS = 10_000;

const FALLBACKS = { waiting: 'Needs you', finished: 'Finished', error: 'Failed' };

/** Notifies once for each outcome that lasts, unless the person is looking at it. */
export function followOutcomes(app: App): void {
  const timers = new Map<Task, NodeJS.Timeout>();
  app.tracker.transitioned.on(({ task, before }) => {
    if (task.status.outcome === before.outcome) return;
    clearTimeout(timers.get(task));
    timers.delete(task);
    if (!task.status.outcome || Date.now() - task.status.since > STALE_MS) return;
    const fire = (): void => {
      timers.delete(task);
      app.background('Notifying', notify(app, task));
    };
    timers.set(task, setTimeout(fire, SETTLE_MS));
  });
}

async function notify(app: App, task: Task): Promise<void> {
  const kind = task.status.outcome;
  if (!kind || !app.tasks.get(task.id)) return;
  if (app.servers.isWatched(app.servers.agentPane(task))) return;
  // Its epic says when there is something to look at.
  if (
    kind === 'finished' &&
    isUnattended(app, task) &&
    (task.wrapUp || app.landings.get(task.id) || unfinishedSubtasks(app, task).length)
  )
    return;
  // It was seen as it happened, and then left.
  if (kind !== 'waiting' && !task.unseen) return;
  const { detail } = summarise(app, task);
  await notifyOfTask(
    app,
    task,
    kind,
    kind === 'finished' && detail ? `Finished: ${detail}` : detail || FALLBACKS[kind],
  );
}

export async function notifyOfTask(app: App, task: Task, kind: NotificationKind, body: string): Promise<void> {
  if (!app.settings.user().notifications.when.includes(kind)) return;
  const { title, project } = summarise(app, task);
  const attempts = await deliver(app, {
    kind,
    title: excerpt(title, 100),
    body,
    urgent: kind !== 'finished',
    onClick: [join(app.paths.bin, 'bough'), 'open', String(task.id)],
    variables: { BOUGH_TASK: String(task.id), BOUGH_PROJECT: project },
  });
  app.log.info(`Notified of task ${task.id} (${kind}): ${describeAttempts(attempts).join('; ') || 'no channel is on'}`);
}
