import type { App } from '../app.ts';
import { byPosition } from '../ordering.ts';
import type { Task } from '../tasks/task.ts';

export type Member = Pick<Task, 'id' | 'parent' | 'position' | 'after' | 'stage' | 'archived'>;

/** Who is part of what, and who follows whom, among some tasks. */
export class Family<T extends Member> {
  private readonly byId: Map<number, T>;
  private readonly children = new Map<number, T[]>();

  constructor(tasks: T[]) {
    this.byId = new Map(tasks.map((task) => [task.id, task]));
    // One that was put away unfinished has been dropped from its epic.
    const counted = tasks.filter((task) => task.parent !== null && (!task.archived || task.stage === 'done'));
    for (const task of counted.sort(byPosition)) {
      const siblings = this.children.get(task.parent ?? 0) ?? [];
      this.children.set(task.parent ?? 0, siblings);
      siblings.push(task);
    }
  }

  get(id: number): T | undefined {
    return this.byId.get(id);
  }

  parentOf({ parent }: T): T | undefined {
    return this.byId.get(parent ?? 0);
  }

  childrenOf({ id }: T): T[] {
    return this.children.get(id) ?? [];
  }

  /** The task, then each epic above it. */
  lineOf(task: T): T[] {
    const line: T[] = [];
    // A restored epic can close a loop that was made while it was away.
    for (let one: T | undefined = task; one && !line.includes(one); one = this.parentOf(one)) line.push(one);
    return line;
  }

  /** Those that it was told to follow, or else every earlier subtask of its epic. */
  predecessorsOf(task: T): number[] {
    if (task.after) return task.after;
    const parent = this.parentOf(task);
    const siblings = parent ? this.childrenOf(parent) : [];
    return siblings.filter(({ position }) => position < task.position).map(({ id }) => id);
  }

  /** What must be done before it can start: its own predecessors, and those of epics above it that have not begun. */
  awaitedBy(task: T): number[] {
    const waiting = this.lineOf(task).filter(({ stage }) => stage === 'backlog');
    return waiting.flatMap((one) => this.predecessorsOf(one)).filter((id) => this.get(id)?.stage !== 'done');
  }

  /** Tasks that could never finish because each waits for the next, starting and ending with the same one. */
  findCycle(): number[] | null {
    type Step = `${'start' | 'end'} ${number}`;
    const idOf = (step: Step): number => Number(step.split(' ')[1]);
    const needs = (step: Step): Step[] => {
      const task = this.get(idOf(step));
      if (!task) return [];
      const ends = (ids: number[]): Step[] => ids.map((id): Step => `end ${id}`);
      if (step.startsWith('end')) return [`start ${task.id}`, ...ends(this.childrenOf(task).map(({ id }) => id))];
      const before = task.stage === 'backlog' ? ends(this.predecessorsOf(task)) : [];
      return task.parent === null ? before : [`start ${task.parent}`, ...before];
    };
    const cleared = new Set<Step>();
    const visit = (step: Step, path: Step[]): Step[] | null => {
      if (cleared.has(step)) return null;
      if (path.includes(step)) return [...path.slice(path.indexOf(step)), step];
      path.push(step);
      for (const next of needs(step)) {
        const cycle = visit(next, path);
        if (cycle) return cycle;
      }
      cleared.add(path.pop() as Step);
      return null;
    };
    for (const id of this.byId.keys()) {
      const ids = visit(`end ${id}`, [])?.map(idOf);
      if (ids)
        return ids.filter(
          (one, index) => one !== ids[index - 1] || (index === ids.length - 1 && ids.every((other) => other === one)),
        );
    }
    return null;
  }
}

const families = new WeakMap<App, Family<Task>>();

/** Worked out once for each change, since every row of a list asks. */
export function familyOf(app: App): Family<Task> {
  const known = families.get(app);
  if (known) return known;
  const family = new Family(app.tasks.all());
  families.set(app, family);
  const forget = app.changed.on(() => {
    families.delete(app);
    forget();
  });
  return family;
}

export function isEpic(app: App, task: Task): boolean {
  return task.tag === 'epic' || familyOf(app).childrenOf(task).length > 0;
}

/** Whether it, or an epic above it, runs with nobody watching. */
export function isUnattended(app: App, task: Task): boolean {
  return familyOf(app)
    .lineOf(task)
    .some(({ unattended }) => unattended);
}

export function unfinishedSubtasks(app: App, task: Task): Task[] {
  return familyOf(app)
    .childrenOf(task)
    .filter(({ stage }) => stage !== 'done');
}

/** Whether an unfinished task still counts on it: as its epic, as one of its subtasks, or as what it follows. */
export function isCountedOn(app: App, { id, parent }: Task): boolean {
  const open = app.tasks.all().filter(({ archived, stage }) => !archived && stage !== 'done');
  return open.some(
    (other) => other.id === parent || (other.stage === 'backlog' && (other.parent === id || other.after?.includes(id))),
  );
}
