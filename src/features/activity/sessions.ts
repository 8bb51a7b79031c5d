import { basename } from 'node:path';
import { isLive, type SessionSummary } from '../../core/model.ts';
import { excerpt } from '../../core/text.ts';
import type { LiveSession } from '../../drivers/agents/claude/sessions.ts';
import { ancestorsOf, isRunning, processTable, startTimeOf } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';
import type { Located } from '../windows/servers.ts';
import { describeStatus } from './describe.ts';
import { advance, neverStarted, type Status, type StatusSignal } from './status.ts';
import { isLate } from './tracker.ts';

interface OtherSession {
  file: LiveSession;
  status: Status;
  unseen: boolean;
  /** Null until the process table has been read. */
  ancestors: Set<number> | null;
  tick?: NodeJS.Timeout;
}

/** Gives each session file to the task that it belongs to, and keeps the rest as "other sessions". */
export class Sessions {
  private readonly others = new Map<number, OtherSession>();
  private readonly getApp: () => App;
  private isScheduled = false;

  constructor(getApp: () => App) {
    this.getApp = getApp;
  }

  private get app(): App {
    return this.getApp();
  }

  list(): SessionSummary[] {
    return [...this.others.values()]
      .filter((other) => other.ancestors)
      .map(({ file, status, unseen }) => ({
        ...describeStatus(status),
        title: excerpt(file.name || basename(file.cwd), 200),
        unseen,
        pane: this.locate(file.pid)?.pane.id ?? null,
        pid: file.pid,
        cwd: file.cwd,
      }));
  }

  /** The pane that a session runs in. Its file names a pane too, but not the server. */
  locate(pid: number): Located | undefined {
    const ancestors = this.others.get(pid)?.ancestors;
    return ancestors ? this.app.servers.findPane((pane) => ancestors.has(pane.pid)) : undefined;
  }

  markSeen(): void {
    for (const other of this.others.values()) {
      if (!other.unseen || !this.app.servers.isWatched(this.locate(other.file.pid))) continue;
      other.unseen = false;
      this.app.changed.emit();
    }
  }

  reconcileSoon(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    queueMicrotask(() => {
      this.isScheduled = false;
      this.reconcile();
    });
  }

  reconcile(): void {
    const { app } = this;
    // A hook is written before the file changes, so it must be applied first.
    app.drainSpool();
    const unclaimed = new Map(app.sessionFiles.all().map((file) => [file.pid, file]));
    for (const task of app.tasks.all()) {
      const file = fileOf(task, unclaimed);
      if (file) unclaimed.delete(file.pid);
      // A change that is read late keeps its own time, so that it is not taken for news.
      const at = file?.changedAt && isLate(file.changedAt) ? Math.max(file.changedAt, task.status.since) : undefined;
      if (file || task.status.report) app.tracker.apply(task, { type: 'report', report: file ?? null }, at);
    }
    for (const pid of this.others.keys()) if (!unclaimed.has(pid)) this.forget(pid);
    for (const file of unclaimed.values()) if (file.isInteractive || file.job) this.follow(file);
  }

  private forget(pid: number): void {
    clearTimeout(this.others.get(pid)?.tick);
    this.others.delete(pid);
    this.app.changed.emit();
  }

  private follow(file: LiveSession): void {
    const known = this.others.get(file.pid);
    if (known?.file === file) return;
    const other = known ?? { file, status: handStarted(file), unseen: false, ancestors: null };
    other.file = file;
    this.others.set(file.pid, other);
    if (known) this.apply(other, { type: 'report', report: file });
    else if (file.job) this.placeInBackground(other);
    else this.app.background('Placing a session', this.place(other));
  }

  private apply(other: OtherSession, signal: StatusSignal): void {
    const before = other.status;
    other.status = advance(before, signal, Date.now());
    if (other.status.outcome !== before.outcome) {
      const pane = this.locate(other.file.pid);
      // Outside tmux, bough could never learn that it had been seen.
      other.unseen = other.status.outcome === 'finished' && !!pane && !this.app.servers.isWatched(pane);
    }
    clearTimeout(other.tick);
    const { lead } = other.status;
    if (lead) other.tick = setTimeout(() => this.apply(other, { type: 'tick' }), lead.until - Date.now());
    this.app.changed.emit();
  }

  /** It is in no pane, though Claude's supervisor may descend from one. */
  private placeInBackground(other: OtherSession): void {
    other.ancestors = new Set();
    this.apply(other, { type: 'tick' });
  }

  /** A session started in a task's own pane, by hand or by a wrapper script, is that task's agent. */
  private async place(other: OtherSession): Promise<void> {
    const { app } = this;
    const { pid, sessionId } = other.file;
    const ancestors = ancestorsOf(await processTable.list(), pid);
    if (this.others.get(pid) !== other) return;
    const task = app.tasks.all().find((task) => ancestors.has(app.servers.agentPane(task)?.pane.pid ?? 0));
    if (task?.run && !isLive(task.status.activity)) {
      const run = { ...task.run, token: '', pid, startTime: startTimeOf(pid), sessionPid: pid };
      app.tasks.update(task, { run });
      const transcript = (sessionId === task.status.sessionId && task.status.transcript) || undefined;
      app.tracker.apply(task, { type: 'launch', sessionId, hasHooks: false, hasPrompt: false, transcript });
    } else if (task?.run && !task.status.report && !(task.run.sessionPid && isRunning(task.run.sessionPid))) {
      app.tasks.update(task, { run: { ...task.run, sessionPid: pid } });
    } else other.ancestors = ancestors;
    this.apply(other, { type: 'tick' });
    this.reconcile();
  }
}

function fileOf({ run, status }: Task, files: Map<number, LiveSession>): LiveSession | undefined {
  const file = files.get(run?.sessionPid ?? 0) ?? files.get(run?.pid ?? 0);
  // A stopped task's pid may since have gone to another session.
  return isLive(status.activity) || file?.sessionId === status.sessionId ? file : undefined;
}

function handStarted(file: LiveSession): Status {
  const at = file.changedAt ?? Date.now();
  const launch = { type: 'launch', sessionId: file.sessionId, hasHooks: false, hasPrompt: false } as const;
  return advance(advance(neverStarted(at), launch, at), { type: 'report', report: file }, at);
}
