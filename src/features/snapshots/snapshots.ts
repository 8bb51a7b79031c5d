import { join } from 'node:path';
import { KeyedQueue } from '../../core/async.ts';
import { BoughError } from '../../core/errors.ts';
import { taskDirectory } from '../../core/paths.ts';
import { excerpt } from '../../core/text.ts';
import type { Git, RawPath } from '../../drivers/git/git.ts';
import { type Captured, SnapshotStore } from '../../drivers/git/snapshot-store.ts';
import { type Scan, scanWorktree } from '../../drivers/git/status.ts';
import type { App } from '../app.ts';
import { gitOf, isMissing, labelOf, type Task } from '../tasks/task.ts';
import { landmarksOf } from '../workspace/base.ts';

/** `turn` follows an agent's turn and `edits` precedes one. `overwritten` precedes a step that replaces files. */
export type SnapshotKind = 'turn' | 'edits' | 'manual' | 'overwritten' | 'removal';

export interface Snapshot extends Captured {
  /** Counts from 1 within its task. */
  id: number;
  at: number;
  kind: SnapshotKind;
  note: string;
  /** How many files differed from `head`. */
  files: number;
  /** Where the task's base stood. */
  bases: string[];
  /** bough then replaced these files, so they may exist nowhere else. */
  wasOverwritten: boolean;
}

export interface SnapshotRequest {
  kind: SnapshotKind;
  note: string;
  git?: Git;
  /** What the caller has just read, to save reading it again. */
  known?: { scan: Scan; anchors: string[]; bases?: string[] };
  /** Files to take even if they are ignored. */
  also?: RawPath[];
}

/** Apart from the task's own queue, so that a snapshot never holds up a message or a stop. */
const queue = new KeyedQueue();

export function withSnapshots<T>(task: Task, job: () => Promise<T>): Promise<T> {
  return queue.run(task.uid, job);
}

export function storeOf(app: App, taskId: number): SnapshotStore {
  return new SnapshotStore(join(taskDirectory(app.paths, taskId), 'snapshots.git'));
}

export function snapshotsOf(app: App, task: Task): Snapshot[] {
  return app.snapshots.get(task.id) ?? [];
}

export function hasFiles(task: Task): boolean {
  return !task.archived && !isMissing(task) && (task.usesWorktree ? !!task.worktree : !!task.run);
}

export function requireFiles(task: Task): void {
  if (hasFiles(task)) return;
  const isGone = task.archived || isMissing(task);
  const state = task.archived ? 'is archived' : isGone ? 'has lost its worktree' : 'has not started';
  throw new BoughError(`${labelOf(task)} ${state}; run bough ${isGone ? 'restore' : 'start'} ${task.id} first.`);
}

/** Records the task's files as they are now. If they are as in the last snapshot, that one is returned. */
export function takeSnapshot(app: App, task: Task, request: SnapshotRequest): Promise<Snapshot> {
  return withSnapshots(task, async () => {
    requireFiles(task);
    const { kind, note, git = gitOf(app, task), known, also } = request;
    const [scan, { anchors, bases = [] }] = await Promise.all([
      known?.scan ?? scanWorktree(git),
      known ?? landmarksOf(git, task),
    ]);
    const store = storeOf(app, task.id);
    const earlier = snapshotsOf(app, task);
    const last = earlier.at(-1);
    const captured = await store.capture(git, scan, last ? [...anchors, last.commit] : anchors, also);
    if (last?.commit === captured.commit) {
      if (kind === 'overwritten') app.snapshots.set(task.id, earlier.with(-1, { ...last, wasOverwritten: true }));
      return last;
    }
    const facts = {
      id: (last?.id ?? 0) + 1,
      at: Date.now(),
      kind,
      note: excerpt(note, 120),
      files: scan.entries.length,
      bases,
    };
    const snapshot = { ...facts, ...captured, wasOverwritten: kind === 'overwritten' };
    store.name(snapshot.id, snapshot.commit);
    app.snapshots.set(task.id, [...earlier, snapshot]);
    return snapshot;
  });
}

/** Views are painted first. */
const AFTER_PAINT_MS = 40;

/** Takes one as each turn begins and ends. The agent never waits for it. */
export function followTurns(app: App): void {
  const due = new Map<Task, NodeJS.Timeout>();
  const soon = (task: Task, kind: SnapshotKind, note: string): void => {
    const take = async (): Promise<void> => {
      due.delete(task);
      if (!app.tasks.get(task.id) || !hasFiles(task)) return;
      app.filesChanged.emit({ task, snapshot: await takeSnapshot(app, task, { kind, note }) });
    };
    if (kind === 'edits' && due.has(task)) return;
    clearTimeout(due.get(task));
    due.set(
      task,
      setTimeout(() => app.background(`Taking a snapshot of task ${task.id}`, take()), AFTER_PAINT_MS),
    );
  };
  app.tracker.hooked.on(({ task, event }) => {
    if (event.type === 'prompt') soon(task, 'edits', `Before: ${event.text.slice(0, 1000)}`);
    if (event.type === 'turn-end' && !event.subagent) soon(task, 'turn', event.reply || 'End of a turn');
  });
  // An interruption, a failure, an exit and any turn of an agent without hooks end with no `turn-end`.
  app.tracker.transitioned.on(({ task, before }) => {
    const isBusy = (activity: string): boolean => activity === 'working' || activity === 'waiting';
    const { activity, hasHooks, outcome, wasInterrupted } = task.status;
    if (!isBusy(before.activity) || isBusy(activity) || (hasHooks && outcome === 'finished')) return;
    soon(
      task,
      'turn',
      wasInterrupted
        ? 'Interrupted'
        : activity === 'idle'
          ? 'End of a turn'
          : `The agent ${activity === 'error' ? 'failed' : 'exited'}`,
    );
  });
}
