import { callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { isBlocked } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { plural, someOf } from '../../core/text.ts';
import { type RawPath, readable } from '../../drivers/git/git.ts';
import { planRestoration } from '../../drivers/git/restore-files.ts';
import type { App } from '../app.ts';
import { gitOf, labelOf, type Task } from '../tasks/task.ts';
import { recordAction } from '../undo/actions.ts';
import { type Snapshot, snapshotsOf, storeOf, takeSnapshot } from './snapshots.ts';

export interface Rewound {
  /** How many files were written or deleted. */
  changed: number;
  /** Files that were left as they are: ignored ones in the way, and ones too large for a snapshot. */
  left: string[];
  /** The snapshot of what was there before. */
  before: number;
  message: string;
}

export function isMidTurn(task: Task): boolean {
  return task.status.activity === 'working' || isBlocked(task.status.activity);
}

/** Files are not changed under a working agent, unless it is the one that asks. */
export function refuseMidTurn(app: App, task: Task, { caller }: Call): void {
  app.drainSpool();
  if (isMidTurn(task) && callingAgent(caller) !== task.id) {
    throw new BoughError(`The agent of ${labelOf(task)} is in the middle of a turn; wait, or bough stop ${task.id}.`);
  }
}

export function findSnapshot(app: App, task: Task, id: number): Snapshot {
  const snapshot = snapshotsOf(app, task).find((other) => other.id === id);
  if (!snapshot) throw new BoughError(`${labelOf(task)} has no snapshot ${id}; see bough rewind ${task.id}.`);
  return snapshot;
}

/** Makes the task's files those of a snapshot: all of them, or `only` some. With a `label`, undo can reverse it. */
export async function rewindTo(
  app: App,
  task: Task,
  target: Snapshot,
  { label, only }: { label?: string; only?: RawPath[] },
  call: Call,
): Promise<Rewound> {
  refuseMidTurn(app, task, call);
  const git = gitOf(app, task, call.caller);
  const note = `Before going back to snapshot ${target.id}`;
  const present = await takeSnapshot(app, task, { kind: 'overwritten', note, git, also: only });
  const { paths, apply } = await planRestoration(git, storeOf(app, task.id), present, target, only);
  // Recorded first, so that a rewind that is cut short can be undone too.
  if (label && paths.length)
    recordAction(app, task.projectId, label, { type: 'files', task: task.id, snapshot: present.id, paths });
  const left = (await apply()).map(readable);
  // The latest snapshot is what a deleted worktree is rebuilt from.
  if (paths.length) await takeSnapshot(app, task, { kind: 'edits', note: `Back at snapshot ${target.id}`, git });
  app.changeCounter.soon(task);
  app.filesChanged.emit({ task });
  const leftAlone = left.length ? ` Left alone, being ignored or too large: ${someOf(left)}.` : '';
  const message = (paths.length ? `Changed ${plural(paths.length, 'file')}.` : 'No file needed changing.') + leftAlone;
  return { changed: paths.length, left, before: present.id, message };
}
