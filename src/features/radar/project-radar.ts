import { join } from 'node:path';
import { coalesce, type Unsubscribe } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';
import { excerpt } from '../../core/text.ts';
import { removeTree } from '../../drivers/files.ts';
import { mainCheckoutOf } from '../../drivers/git/directories.ts';
import { watchBranches } from '../../drivers/git/ref-watch.ts';
import type { App } from '../app.ts';
import { type Project, tasksOf } from '../projects/project.ts';
import { snapshotsOf } from '../snapshots/snapshots.ts';
import { gitOf, isMissing, labelOf, type Task } from '../tasks/task.ts';
import { branchNamesOf, Targets } from './targets.ts';
import { type Conflict, Trials } from './trials.ts';
import { isRebasing, readWork, type Work } from './work.ts';

/** Turns end and branches move in bursts; one sweep serves a burst. */
const SETTLE_MS = 200;

/** Whether it has work of its own that is yet to land. */
export function isOnRadar(task: Task): boolean {
  return !!task.worktree && !task.archived && !task.creating && task.stage !== 'done';
}

/** Keeps one project's conflicts true. It acts when a turn ends or a branch moves, and never polls. */
export class ProjectRadar {
  conflicts: Conflict[] = [];
  /** What the last sweep could not check, and why. */
  problems: string[] = [];
  readonly targets = new Targets();
  private readonly trials: Trials;
  private readonly app: App;
  private readonly project: Project;
  private readonly directory: string;
  /** Each task's files as last read, and where its branch stood then. */
  private readonly seen = new Map<Task, { work: Work; tip: string | undefined }>();
  /** Tasks whose files have changed, with their snapshot if there is one. `now` does not wait for a busy task. */
  private readonly due = new Map<Task, Work | 'soon' | 'now'>();
  private readonly sweep = coalesce(() => this.sweepOnce());
  private stopWatching: Unsubscribe = () => {};
  private timer: NodeJS.Timeout | undefined;
  private published = '';
  private hasSwept = false;

  constructor(app: App, project: Project) {
    this.app = app;
    this.project = project;
    this.directory = join(app.paths.state, 'radar', String(project.id));
    this.trials = new Trials(this.directory);
  }

  tasks(): Task[] {
    return this.project.archived ? [] : tasksOf(this.app, this.project).filter(isOnRadar);
  }

  filesChanged(task: Task, work?: Work): void {
    if (!isOnRadar(task) || (work && work.commit === this.seen.get(task)?.work.commit && !this.due.has(task))) return;
    if (this.due.get(task) !== 'now') this.due.set(task, work ?? 'soon');
    this.soon();
  }

  soon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.app.background(`Looking for conflicts in ${this.project.name}`, this.sweep());
    }, SETTLE_MS);
  }

  /** Reads every task's files as they are now. */
  check(): Promise<void> {
    for (const task of this.tasks()) this.due.set(task, 'now');
    return this.sweep();
  }

  private async sweepOnce(): Promise<void> {
    const { app, project, trials } = this;
    // What an earlier daemon left.
    if (!this.hasSwept) await removeTree(this.directory);
    this.hasSwept = true;
    const tasks = this.tasks().filter((task) => !isMissing(task));
    for (const task of [...this.seen.keys(), ...this.due.keys()]) if (!tasks.includes(task)) await this.forget(task);
    this.stopWatching();
    this.stopWatching = tasks.length ? watchBranches(project.path, branchNamesOf(tasks), () => this.soon()) : () => {};
    this.problems = this.tasks()
      .filter(isMissing)
      .map((task) => `Did not check ${labelOf(task)}: its worktree is gone.`);
    if (!tasks[0]) return this.publish([]);

    const inWorktree = gitOf(app, tasks[0]);
    const { tips, targets } = await this.targets.read(inWorktree.at(project.path), project, tasks);
    // Merges follow a checkout's attributes, and git aborts if asked to convert line endings in a bare repository.
    const git = inWorktree.at(mainCheckoutOf(project.path) ?? inWorktree.directory);
    for (const task of tasks) {
      try {
        const [work, target] = [await this.workOf(task, tips.get(task)), targets.get(task)];
        if (work && target) await trials.update(git, task.id, work, target);
        else trials.forget(task.id);
        if (!target) this.problems.push(`Did not check ${labelOf(task)}: its base, ${task.base}, is gone.`);
      } catch (error) {
        await this.forget(task);
        this.problems.push(`Could not check ${labelOf(task)}: ${excerpt(messageOf(error), 200)}`);
      }
    }
    await trials.compareSiblings(git);
    this.publish([...tips.values(), ...targets.values()]);
  }

  private async workOf(task: Task, tip: string | undefined): Promise<Work | undefined> {
    const [seen, due] = [this.seen.get(task), this.due.get(task)];
    const git = gitOf(this.app, task);
    if (!due && !this.isOutOfDate(task, tip)) return seen?.work;
    const snapshot = typeof due === 'object' && due.head === tip && !isRebasing(git.directory) ? due : undefined;
    this.due.delete(task);
    // A landing or a rewind may be half-way through its files.
    if (!snapshot && this.app.taskQueue.isBusy(task.uid)) {
      void this.app.taskQueue.run(task.uid, async () => this.filesChanged(task));
      if (due !== 'now') return seen?.work;
    }
    const work = snapshot ?? (await readWork(git, join(this.directory, String(task.id), 'files.git'), tip, seen?.work));
    this.seen.set(task, { work, tip });
    return work;
  }

  private isOutOfDate(task: Task, tip: string | undefined): boolean {
    const seen = this.seen.get(task);
    // The end of the turn will tell.
    if (seen) return seen.tip !== tip && !(task.status.hasHooks && task.status.activity === 'working');
    return tip !== task.startCommit || snapshotsOf(this.app, task).length > 0;
  }

  private async forget(task: Task): Promise<void> {
    this.seen.delete(task);
    this.due.delete(task);
    this.trials.forget(task.id);
    await removeTree(join(this.directory, String(task.id)));
  }

  /** Views that show branches are told when those move, too. */
  private publish(branches: unknown[]): void {
    this.conflicts = this.trials.conflicts();
    const state = JSON.stringify([this.conflicts, branches]);
    if (state === this.published) return;
    this.published = state;
    this.app.changed.emit();
  }
}
