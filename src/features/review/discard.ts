import { applySome, SUBMODULE_MODE } from '../../core/diff.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { excerpt, plural } from '../../core/text.ts';
import { isReadable } from '../../drivers/git/blob-store.ts';
import { type RawPath, readable } from '../../drivers/git/git.ts';
import { isBlocked, planRestoration, remove, write } from '../../drivers/git/restore-files.ts';
import type { Captured } from '../../drivers/git/snapshot-store.ts';
import { scanWorktree } from '../../drivers/git/status.ts';
import type { App } from '../app.ts';
import { refuseMidTurn } from '../snapshots/rewind.ts';
import { takeSnapshot } from '../snapshots/snapshots.ts';
import { labelOf } from '../tasks/task.ts';
import { type Reversal, recordAction } from '../undo/actions.ts';
import { landmarksOf } from '../workspace/base.ts';
import { between, workingSide } from './changes.ts';
import { type Chosen, changedMeanwhile, partOf } from './staging.ts';
import { checkoutSubject, type Subject } from './subject.ts';

async function captureCheckout({ git, snapshots }: Subject, paths: RawPath[]): Promise<Captured> {
  const [scan, { anchors }] = await Promise.all([scanWorktree(git), landmarksOf(git, { base: null, branch: null })]);
  const captured = await snapshots.capture(git, scan, anchors, paths);
  snapshots.name(Date.now(), captured.commit);
  return captured;
}

async function keepForUndo(app: App, subject: Subject, paths: RawPath[]): Promise<[Captured, Reversal]> {
  const { task, git } = subject;
  if (!task) {
    const before = await captureCheckout(subject, paths);
    return [before, { type: 'checkout files', checkout: git.directory, before, paths }];
  }
  const snapshot = await takeSnapshot(app, task, { kind: 'overwritten', note: 'Before a discard', git, also: paths });
  return [snapshot, { type: 'files', task: task.id, snapshot: snapshot.id, paths }];
}

/** Makes a working file, or some lines of it, what the old side of its diff has. */
export async function discard(app: App, subject: Subject, chosen: Chosen, call: Call): Promise<void> {
  const { task, git, blobs, snapshots } = subject;
  const { path, oldPath, from, to, isConflicted } = chosen.change;
  const name = excerpt(readable(path), 80);
  if (task) refuseMidTurn(app, task, call);
  if (isConflicted) throw new BoughError(`${name} has a merge conflict; resolve it in your editor.`);
  if ([from?.mode, to?.mode].includes(SUBMODULE_MODE))
    throw new BoughError(`${name} is a repository of its own; use git in it.`);
  if (!isReadable(from)) throw new BoughError(`No earlier ${name} was kept.`);

  const part = await partOf(subject, chosen);
  const content = part && applySome(part.all, (index) => !part.isChosen(index));
  const side = content === null ? from : { mode: (to ?? from)?.mode ?? '', blob: await blobs.write(content) };
  const target = part ? path : (oldPath ?? path);
  const deletions = new Set(!side || target !== path ? [path] : []);
  if (side && (!to || target !== path) && isBlocked(git.directory, target, deletions)) {
    throw new BoughError(`Something else is now at ${readable(target)}; move it first.`);
  }

  const paths = [...new Set([path, target])];
  const [before, reversal] = await keepForUndo(app, subject, paths);
  if ((await snapshots.leftOut(git, before)).includes(path)) {
    throw new BoughError(`${name} is too large to be kept for undo, so it stays; delete it yourself.`);
  }
  const [now = null] = await blobs.resolve([between(path, from, workingSide(subject, path))]);
  if (now?.blob !== to?.blob) throw changedMeanwhile(path);
  const what = part ? `${plural(chosen.lines?.length ?? 0, 'line')} of ${name}` : name;
  recordAction(app, subject.project.id, `the discard of ${what}${task ? ` in ${labelOf(task)}` : ''}`, reversal);
  for (const gone of deletions) remove(git.directory, gone);
  if (side) await write(blobs.reader, [{ path: target, mode: side.mode, blob: side.blob ?? '' }]);
  if (!task) return;
  // The latest snapshot is what a deleted worktree is rebuilt from.
  const snapshot = await takeSnapshot(app, task, { kind: 'edits', note: `Discarded ${what}`, git });
  app.filesChanged.emit({ task, snapshot });
  app.changeCounter.soon(task);
}

export async function undoInCheckout(
  app: App,
  projectId: number,
  { checkout, before, paths }: Extract<Reversal, { type: 'checkout files' }>,
  { caller }: Call,
): Promise<string | null> {
  const project = app.projects.get(projectId);
  if (!project) return null;
  const subject = checkoutSubject(app, project, checkout, caller);
  const present = await captureCheckout(subject, paths);
  const left = await (await planRestoration(subject.git, subject.snapshots, present, before, paths)).apply();
  return left.length ? `Left alone, being too large: ${left.map(readable).join(', ')}.` : '';
}
