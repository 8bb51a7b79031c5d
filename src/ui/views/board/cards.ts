import { needsYou, STAGES, type Stage, type Tag, type TaskSummary } from '../../../core/model.ts';
import { literalPattern } from '../../../core/search.ts';
import { Selection } from '../../kit/list.ts';

export interface Card {
  key: string;
  task: TaskSummary;
}

export interface Filter {
  project?: string;
  tag?: Tag;
  needsMe?: boolean;
  query?: string;
}

/** Which cards are in which column, and where the cursor is. */
export class Cards {
  readonly columns = STAGES.map(() => new Selection<Card>());
  readonly marks = new Set<number>();
  filter: Filter = {};
  column = 0;
  /** The epic that has been entered. */
  epic: TaskSummary | undefined;
  private tasks = new Map<number, TaskSummary>();
  private children = new Map<number, TaskSummary[]>();

  get current(): TaskSummary | undefined {
    return this.list.current?.task;
  }

  get list(): Selection<Card> {
    return this.columns[this.column] as Selection<Card>;
  }

  /** Anything but a project looks inside epics too. */
  get isSearching(): boolean {
    const { tag, needsMe, query } = this.filter;
    return !!(tag || needsMe || query?.trim());
  }

  get shown(): TaskSummary[] {
    return this.columns.flatMap(({ items }) => items.map(({ task }) => task));
  }

  get marked(): TaskSummary[] {
    return this.marks.size ? this.shown.filter(({ id }) => this.marks.has(id)) : [];
  }

  get(id: number | null | undefined): TaskSummary | undefined {
    return this.tasks.get(id ?? 0);
  }

  childrenOf(epic: TaskSummary | undefined): TaskSummary[] {
    return this.children.get(epic?.id ?? 0) ?? [];
  }

  descendantsOf(epic: TaskSummary | undefined): TaskSummary[] {
    return this.childrenOf(epic).flatMap((task) => [task, ...this.descendantsOf(task)]);
  }

  /** The epics above a task, from the outermost, and then the task. */
  pathTo(task: TaskSummary | undefined): TaskSummary[] {
    return task ? [...this.pathTo(this.get(task.parent)), task] : [];
  }

  /** The cursor stays on its card, even when that changes column, so that a key never lands on another by surprise. */
  update(tasks: TaskSummary[]): void {
    const held = this.current?.id;
    this.tasks = new Map(tasks.map((task) => [task.id, task]));
    this.children = new Map();
    for (const task of tasks) {
      const parent = this.get(task.parent)?.id ?? 0;
      if (!this.children.get(parent)?.push(task)) this.children.set(parent, [task]);
    }
    this.epic = this.get(this.epic?.id);
    this.deal(held);
    if (held) this.select(held);
  }

  setFilter(filter: Filter): void {
    const held = this.current?.id;
    this.filter = filter;
    this.deal();
    if (!this.select(held)) this.selectFirst();
  }

  enter(epic: TaskSummary | undefined): void {
    const left = this.epic;
    this.epic = epic;
    this.filter = { project: this.filter.project };
    this.deal();
    if (!this.select(left?.id)) this.selectFirst();
  }

  /** Returns whether the task has a card here. */
  select(id: number | undefined): boolean {
    const column = STAGES.indexOf(this.get(id)?.stage as Stage);
    if (!this.columns[column]?.items.some(({ task }) => task.id === id)) return false;
    this.column = column;
    this.list.select(String(id));
    return true;
  }

  /** Selects a task wherever it is, entering its epic and clearing filters as needed. */
  reveal(id: number): void {
    const task = this.get(id);
    if (!task || this.select(id)) return;
    if (this.filter.project !== task.project) this.filter = {};
    this.enter(this.get(task.parent));
    this.select(id);
  }

  selectFirst(): void {
    for (const column of this.columns) column.moveTo(0);
    this.column = Math.max(
      0,
      this.columns.findIndex(({ items }) => items.length),
    );
  }

  /** `held` stays though it no longer needs anyone: seeing it is enough for that, and the next would follow. */
  private deal(held?: number): void {
    const { project, tag, needsMe, query = '' } = this.filter;
    const words = query.split(' ').filter(Boolean).map(literalPattern);
    const textOf = (task: TaskSummary): string => `#${task.id} ${task.title} ${task.branch ?? ''} ${task.tag ?? ''}`;
    const wantsMe = (task: TaskSummary): boolean =>
      needsYou(task) || !!task.problem || task.landing?.state === 'failed' || task.id === held;
    const matches = (this.isSearching ? this.descendantsOf(this.epic) : this.childrenOf(this.epic)).filter(
      (task) =>
        (!project || task.project === project) &&
        (!tag || task.tag === tag) &&
        (!needsMe || wantsMe(task)) &&
        words.every((word) => textOf(task).search(word) >= 0),
    );
    for (const [index, stage] of STAGES.entries()) {
      const own = matches.filter((task) => task.stage === stage);
      this.columns[index]?.update(own.map((task) => ({ key: String(task.id), task })));
    }
    // What cannot be seen is not acted on.
    const ids = new Set(this.marks.size ? matches.map(({ id }) => id) : []);
    for (const id of this.marks) if (!ids.has(id)) this.marks.delete(id);
  }
}
