import { KeyedQueue } from '../../core/async.ts';
import type { Table } from '../../drivers/db/table.ts';
import { countChanges } from '../../drivers/git/changes.ts';
import type { Git } from '../../drivers/git/git.ts';
import type { Task } from '../tasks/task.ts';
import { forkPoint } from './base.ts';

/** Edits come in bursts; one count serves a burst. */
const SETTLE_MS = 300;

/** Counts each task's changed lines when something may have changed them. It never polls. */
export class ChangeCounter {
  private readonly queue = new KeyedQueue();
  private readonly pending = new Set<Task>();
  private readonly tasks: Table<Task>;
  private readonly gitFor: (task: Task) => Git;

  constructor(tasks: Table<Task>, gitFor: (task: Task) => Git) {
    this.tasks = tasks;
    this.gitFor = gitFor;
  }

  /** Counts in the background, one task at a time. */
  soon(task: Task): void {
    if (this.pending.has(task)) return;
    this.pending.add(task);
    const count = (): Promise<void> => {
      this.pending.delete(task);
      return this.now(task);
    };
    setTimeout(() => this.queue.run('background', count), SETTLE_MS);
  }

  now(task: Task): Promise<void> {
    return this.queue.run(task.uid, async () => {
      if (!(task.run || task.worktree) || task.archived || !this.tasks.get(task.id)) return;
      const count = async (git: Git): Promise<Task['changes']> => countChanges(git, await forkPoint(git, task));
      // Unknown, as when the worktree has gone, is shown as nothing and never as zero.
      const changes = await count(this.gitFor(task)).catch(() => null);
      if (JSON.stringify(changes) !== JSON.stringify(task.changes)) this.tasks.update(task, { changes });
    });
  }
}
