import { isBlocked } from '../../core/model.ts';
import { someOf } from '../../core/text.ts';
import type { App } from '../app.ts';
import { familyOf } from '../epics/family.ts';
import type { Task } from '../tasks/task.ts';

/** When the agent does not say when its limit lifts, one start is tried after this long. */
const LIMIT_REST_MS = 15 * 60_000;

/** When automatic starts may go on; in the past unless the usage limit is hit. */
export function limitEnd(app: App): number {
  return app.usageLimit.get('until') ?? 0;
}

export function noteLimit(app: App, until: number): void {
  if (until === limitEnd(app)) return;
  app.usageLimit.set('until', until);
  app.changed.emit();
}

export function followUsageLimit(app: App): void {
  app.tracker.hooked.on(({ event }) => {
    if (event.type === 'turn-failed' && event.isRateLimit && limitEnd(app) < Date.now()) {
      noteLimit(app, Date.now() + LIMIT_REST_MS);
    }
    if (event.type === 'turn-end') noteLimit(app, 0);
  });
}

/** One that waits for an answer counts, since it works on as soon as it has one. */
export function isOccupied({ status }: Pick<Task, 'status'>): boolean {
  return status.activity === 'starting' || status.activity === 'working' || isBlocked(status.activity);
}

export function describeAwaited(app: App, task: Task): string | null {
  const family = familyOf(app);
  const awaited = family.awaitedBy(task);
  const lost = awaited.find((id) => family.get(id)?.archived ?? true);
  if (lost) return `After task ${lost}, which was ${family.get(lost) ? 'archived' : 'removed'}`;
  return awaited.length ? `After ${awaited.length > 1 ? 'tasks' : 'task'} ${someOf(awaited.map(String))}` : null;
}

/** Whether an epic above it was removed, or put away unfinished. Its order and its base went with that epic. */
export function isOrphaned(app: App, task: Task): boolean {
  const line = familyOf(app).lineOf(task);
  return !!line.at(-1)?.parent || line.slice(1).some(({ archived, stage }) => archived && stage !== 'done');
}

export function isLimited(app: App, task: Task): boolean {
  return !!task.queued?.isAutomatic && limitEnd(app) > Date.now();
}

/** What a row says of a task that has yet to start, or that bough could not move on. */
export function schedulingDetail(app: App, task: Task): string | null {
  if (task.problem) return task.problem;
  if (task.stage !== 'backlog') return null;
  const awaited = describeAwaited(app, task);
  if (awaited || !task.queued) return awaited;
  if (isOrphaned(app, task)) return 'Held: its epic was put away';
  return isLimited(app, task) ? 'Held until the usage limit lifts' : 'Queued';
}
