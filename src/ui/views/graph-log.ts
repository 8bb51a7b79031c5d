import type { LoggedCommit } from '../../drivers/git/history.ts';
import { Lanes } from './graph-lanes.ts';

export interface GraphRow {
  commit: LoggedCommit;
  lanes: string;
}

type Fetch = (from: string[], count: number) => Promise<LoggedCommit[]>;

const FIRST_PAGE = 200;
const PAGE = 2000;

/** History, read a page at a time. Each page goes on from the parents that the last left open. */
export class GraphLog {
  readonly rows: GraphRow[] = [];
  private readonly shown = new Set<string>();
  private readonly open: Set<string>;
  private readonly lanes: Lanes;
  private readonly fetch: Fetch;
  private loading: Promise<void> | undefined;

  constructor(tips: string[], trunk: string | null, fetch: Fetch) {
    this.open = new Set(tips);
    this.lanes = new Lanes(trunk);
    this.fetch = fetch;
  }

  get isComplete(): boolean {
    return !this.open.size;
  }

  more(): Promise<void> {
    this.loading ??= this.readPage().finally(() => {
      this.loading = undefined;
    });
    return this.loading;
  }

  /** The first row from `start` on that matches, or -1. It reads more for as long as `goOn` allows. */
  async find(start: number, matches: (row: GraphRow) => boolean, goOn: () => boolean): Promise<number> {
    for (let index = start; ; await this.more()) {
      for (; index < this.rows.length; index++) if (matches(this.rows[index] as GraphRow)) return index;
      if (this.isComplete || !goOn()) return -1;
    }
  }

  private async readPage(): Promise<void> {
    if (this.isComplete) return;
    const page = await this.fetch([...this.open], this.rows.length ? PAGE : FIRST_PAGE);
    if (!page.length) this.open.clear();
    for (const commit of childrenFirst(page.filter(({ id }) => !this.shown.has(id)))) {
      // A commit with a wrong date can come pages after its parent, and no lane leads back up.
      const parents = commit.parents.filter((parent) => !this.shown.has(parent));
      this.shown.add(commit.id);
      this.open.delete(commit.id);
      for (const parent of parents) this.open.add(parent);
      this.rows.push({ commit, lanes: this.lanes.add(commit.id, parents) });
    }
  }
}

/** Keeps the order, but holds each commit back until its children have gone. */
function childrenFirst(commits: LoggedCommit[]): LoggedCommit[] {
  const children = new Map<string, number>();
  for (const parent of commits.flatMap(({ parents }) => parents)) children.set(parent, (children.get(parent) ?? 0) + 1);
  const held = new Map<string, LoggedCommit>();
  const ordered: LoggedCommit[] = [];
  for (const commit of commits) {
    const ready = children.get(commit.id) ? [] : [commit];
    if (!ready.length) held.set(commit.id, commit);
    for (const next of ready) {
      ordered.push(next);
      for (const parent of next.parents) {
        children.set(parent, (children.get(parent) ?? 1) - 1);
        const waiting = held.get(parent);
        if (waiting && !children.get(parent)) ready.push(waiting);
      }
    }
  }
  return ordered;
}
