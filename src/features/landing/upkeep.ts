import { poll } from '../../core/async.ts';
import { durationMs } from '../../core/config/schema.ts';
import { Git } from '../../drivers/git/git.ts';
import type { App } from '../app.ts';
import { ownCall } from '../calls.ts';
import { isCountedOn } from '../epics/family.ts';
import { entryOf } from '../trash/entry.ts';
import { removeTask } from '../trash/remove.ts';
import { endWorkersOn, workersOn } from '../workspace/workers.ts';
import { undoPacksOf } from './deliver.ts';
import { undoLanding } from './undo.ts';
import { discardWorkbench } from './workbench.ts';

const MOVE_PATIENCE_MS = 10_000;

/** Clears up after the last daemon. The queue then starts each of its landings afresh, or sees a delivery through. */
export async function recoverLandings(app: App): Promise<void> {
  const undoing = app.actions
    .all()
    .flatMap((action) =>
      action.reversal.type === 'landing' && action.reversal.isUnderWay ? [{ action, ...action.reversal }] : [],
    );
  const moving = [...app.landings.all(), ...undoing].flatMap(({ delivery }) =>
    delivery ? [undoPacksOf(app, delivery)] : [],
  );
  // A git that is writing someone's files is waited for: ended, it would leave half of them.
  await poll(async () => !(await workersOn(moving)).length, MOVE_PATIENCE_MS, 50);
  const benches = app.workbenches.entries().map(([path]) => path);
  await endWorkersOn(benches);
  for (const path of benches) await discardWorkbench(app, path, new Git(path, app.env));
  for (const { action, delivery } of undoing) {
    const task = app.tasks.get(delivery.task);
    if (task && (await undoLanding(app, action, delivery, ownCall(app, task)))) app.actions.delete(action);
  }
}

/** A task that was archived by its landing goes on to the trash in time, so that worktrees do not pile up for ever. */
export async function expireLandings(app: App): Promise<void> {
  const oldest = Date.now() - durationMs(app.settings.user().keepTrash);
  for (const landing of app.landings.all().filter(({ at, delivery }) => at < oldest && !delivery)) {
    const task = app.tasks.get(landing.id);
    const wasArchivedByIt = task?.archived && landing.state === 'landed' && (entryOf(app, task)?.at ?? 0) <= landing.at;
    if (wasArchivedByIt && !isCountedOn(app, task))
      await removeTask(app, task, { kind: 'removed', action: null }, ownCall(app, task));
    if (!app.tasks.get(landing.id)) app.landings.delete(landing);
  }
}
