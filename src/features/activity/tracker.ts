import { Signal } from '../../core/async.ts';
import type { AgentEvent } from '../../drivers/agents/agent.ts';
import type { Table } from '../../drivers/db/table.ts';
import type { Task } from '../tasks/task.ts';
import { SLOW_CATCH_UP_MS } from './facts.ts';
import { advance, type Status, type StatusSignal } from './status.ts';

export interface Transition {
  task: Task;
  before: Status;
}

/** Feeds what is learned about each task's agent through `advance`, stores the result, and moves the stage. */
export class Tracker {
  /** The activity or the outcome changed. */
  readonly transitioned = new Signal<Transition>();
  readonly hooked = new Signal<{ task: Task; event: AgentEvent }>();
  private readonly ticks = new Map<Task, NodeJS.Timeout>();
  private readonly tasks: Table<Task>;
  private readonly isWatched: (task: Task) => boolean;

  constructor(tasks: Table<Task>, isWatched: (task: Task) => boolean) {
    this.tasks = tasks;
    this.isWatched = isWatched;
    for (const task of tasks.all()) this.scheduleTick(task);
  }

  /** `at` is when it happened, which for a backlog of hooks is long before now. */
  apply(task: Task, signal: StatusSignal, at: number = Date.now()): void {
    if (!this.tasks.get(task.id)) return;
    const before = task.status;
    const status = advance(before, signal, at);
    if (JSON.stringify(status) !== JSON.stringify(before)) {
      this.tasks.update(task, { status, stage: stageAfter(task, status), unseen: this.unseenAfter(task, status) });
      if (isTransition(before, status)) this.transitioned.emit({ task, before });
    }
    this.scheduleTick(task);
    if (signal.type === 'hook' && signal.event.sessionId === status.sessionId) {
      this.hooked.emit({ task, event: signal.event });
    }
  }

  private unseenAfter(task: Task, status: Status): boolean {
    if (status.activity === 'working' || status.activity === 'starting') return false;
    const isNews =
      status.outcome !== task.status.outcome && (status.outcome === 'finished' || status.outcome === 'error');
    return isNews ? !this.isWatched(task) : task.unseen;
  }

  private scheduleTick(task: Task): void {
    clearTimeout(this.ticks.get(task));
    this.ticks.delete(task);
    const until = task.status.lead?.until;
    if (until === undefined) return;
    this.ticks.set(
      task,
      setTimeout(() => this.apply(task, { type: 'tick' }, until), until - Date.now()),
    );
  }
}

/** Running while the agent has work; review once a turn is over, by its end or by an interruption. */
function stageAfter(task: Task, status: Status): Task['stage'] {
  if (status.activity === 'working') return 'running';
  if (task.stage !== 'running' || !isTransition(task.status, status)) return task.stage;
  const hadTurn = task.status.activity === 'working' || status.wasInterrupted || !!task.run?.isResumed;
  return status.outcome === 'finished' || (status.activity === 'idle' && hadTurn) ? 'review' : 'running';
}

function isTransition(before: Status, after: Status): boolean {
  return after.activity !== before.activity || after.outcome !== before.outcome;
}

/** Whether something that happened at this time is only being read now because the daemon was down or held up. */
export function isLate(at: number): boolean {
  return Date.now() - at > SLOW_CATCH_UP_MS;
}
