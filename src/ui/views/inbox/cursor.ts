import type { ListedEntry } from '../../../features/inbox/operations.ts';
import { Selection } from '../../kit/list.ts';

/** Longer than a key takes to repeat, and shorter than a request takes to read. */
export const SETTLE_MS = 700;

export interface Item {
  key: string;
  entry: ListedEntry;
  /** It was answered elsewhere while it was selected. */
  isGone: boolean;
}

/**
 * Makes sure that a key meant for one request never reaches another. A selected request that goes away keeps
 * its row until the person moves on, and one that comes under the cursor as the list shifts takes no answer at first.
 */
export class Cursor {
  readonly selection = new Selection<Item>();
  private entries: ListedEntry[] | null = null;
  private shiftedAt = -Infinity;
  private readyAt = 0;
  private readonly now: () => number;

  constructor(now: () => number = () => performance.now()) {
    this.now = now;
  }

  get current(): Item | undefined {
    return this.selection.current;
  }

  /** How long until the selected request takes an answer. */
  get wait(): number {
    return Math.max(0, this.readyAt - this.now());
  }

  update(entries: ListedEntry[]): void {
    const ids = (list: ListedEntry[]): string => list.map(({ id }) => id).join();
    if (this.entries && ids(entries) !== ids(this.entries)) this.shiftedAt = this.now();
    this.entries = entries;
    this.change(() => this.fill(this.current?.entry.elsewhere ? undefined : this.current));
  }

  /** The person has answered it here, so the cursor goes on. */
  answered(id: string): void {
    this.entries = this.entries?.filter((entry) => entry.id !== id) ?? null;
    this.shiftedAt = this.now();
    this.change(() => this.fill(this.current?.key === id ? undefined : this.current));
  }

  move(step: number): void {
    this.change(() => {
      this.selection.move(step);
      this.fill();
    });
  }

  select(id: string): void {
    this.change(() => {
      this.selection.select(id);
      this.fill();
    });
  }

  /** Whether an answer may be given now. One that is too early starts the wait again, so a held key answers once. */
  admit(): boolean {
    if (!this.wait) return true;
    this.pause();
    return false;
  }

  pause(): void {
    this.readyAt = this.now() + SETTLE_MS;
  }

  private fill(kept?: Item): void {
    const items = (this.entries ?? []).map((entry) => ({ key: entry.id, entry, isGone: false }));
    if (kept && !items.some(({ key }) => key === kept.key)) {
      const later = items.findIndex(({ entry }) => entry.since > kept.entry.since);
      items.splice(later === -1 ? items.length : later, 0, { ...kept, isGone: true });
    }
    this.selection.update(items);
  }

  private change(act: () => void): void {
    const before = this.current?.key;
    act();
    if (this.current?.key !== before) this.readyAt = this.shiftedAt + SETTLE_MS;
  }
}
