import { durationMs } from '../../core/config/schema.ts';
import { namesIn } from '../../drivers/files.ts';
import { addsNothing, countUnlanded } from '../../drivers/git/landed.ts';
import { withScratchObjects } from '../../drivers/git/objects.ts';
import type { App } from '../app.ts';
import { projectOf } from '../projects/project.ts';
import { gitOf, type Task } from '../tasks/task.ts';
import { landmarksOf } from '../workspace/base.ts';
import { type Snapshot, snapshotsOf, storeOf, withSnapshots } from './snapshots.ts';

const ALWAYS_KEPT = 20;
/** Each snapshot adds a pack and its index, and git opens them all. */
const MAX_PACK_FILES = 100;

/** Drops each old snapshot whose every change is in the next one that is kept, or has landed. */
export function thinSnapshots(app: App, task: Task): Promise<void> {
  return withSnapshots(task, async () => {
    const all = snapshotsOf(app, task);
    const store = storeOf(app, task.id);
    const cutoff = Date.now() - durationMs(app.settings.user().keepSnapshots);
    const needed = app.actions
      .all()
      .flatMap(({ reversal }) => (reversal.type === 'files' && reversal.task === task.id ? reversal.snapshot : []));
    const old = all.slice(0, -ALWAYS_KEPT).filter(({ id, at }) => at < cutoff && !needed.includes(id));
    if (!old.length && namesIn(store.packs).length <= MAX_PACK_FILES) return;

    const git = gitOf(app, task).at(projectOf(app, task).path);
    const { targets, anchors } = await landmarksOf(git, task);
    const isElsewhere = async ({ commit }: Snapshot, next: Snapshot): Promise<boolean> =>
      (await withScratchObjects(git, { stores: [store.objects] }, (scratch) =>
        addsNothing(scratch, next.commit, commit),
      )) || (await countUnlanded(git, commit, targets, [store.objects])) === 0;
    const kept: Snapshot[] = [];
    for (const snapshot of all.toReversed()) {
      const [next] = kept;
      if (!next || !old.includes(snapshot) || !(await isElsewhere(snapshot, next))) kept.unshift(snapshot);
    }
    if (kept.length === all.length && namesIn(store.packs).length <= MAX_PACK_FILES) return;
    app.durably(() => app.snapshots.set(task.id, kept));
    for (const snapshot of all) if (!kept.includes(snapshot)) store.name(snapshot.id, null);
    await store.compact(
      git,
      kept.map(({ commit }) => commit),
      anchors,
    );
  });
}
