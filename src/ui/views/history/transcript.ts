import { type Block, type Direction, type Entry, pairResults } from '../../../core/conversation.ts';
import type { Client } from '../../../features/operations.ts';

/** Entries kept on either side of the one that is being read. */
const KEPT_ENTRIES = 250;

/** The part of a transcript that is in memory. It slides along the file, and never holds more than a few pages. */
export class Transcript {
  file: string;
  blocks: Block[] = [];
  /** The size of the file when it was last read. */
  size = 0;
  reachesEnd = false;
  start = 0;
  private end = 0;
  private entries: Entry[] = [];
  private readonly client: Client;

  constructor(client: Client, file: string) {
    this.client = client;
    this.file = file;
  }

  /** Starts afresh at a line, or at the end. */
  async load(from?: number): Promise<void> {
    const direction = from === undefined ? 'backward' : 'forward';
    const page = await this.client('transcript page', { file: this.file, from, direction });
    [this.start, this.end, this.size] = [page.start, page.end, page.size];
    this.reachesEnd = from === undefined || page.isLast;
    this.hold(page.entries);
  }

  hasMore(direction: Direction): boolean {
    return direction === 'forward' ? !this.reachesEnd : this.start > 0;
  }

  async extend(direction: Direction): Promise<void> {
    const from = direction === 'forward' ? this.end : this.start;
    const page = await this.client('transcript page', { file: this.file, from, direction });
    if (direction === 'backward') {
      this.start = page.start;
      this.hold([...page.entries, ...this.entries]);
      return;
    }
    [this.end, this.size, this.reachesEnd] = [page.end, page.size, page.isLast];
    this.hold([...this.entries, ...page.entries]);
  }

  /** The nearest line outside the window that holds some text. */
  findBeyond(query: string, direction: Direction, signal: AbortSignal): Promise<number | null> {
    const from = direction === 'forward' ? this.end : this.start;
    return this.client('transcript find', { file: this.file, from, direction, query }, { signal });
  }

  /** Lets go of what is far from a line. */
  keepAround(offset: number): void {
    const at = this.entries.findLastIndex((entry) => entry.offset <= offset);
    const [first, last] = [this.entries[at - KEPT_ENTRIES], this.entries[at + KEPT_ENTRIES]];
    if (first) this.start = first.offset;
    if (last) [this.end, this.reachesEnd] = [last.end, false];
    if (first || last) this.hold(this.entries.filter((entry) => entry.offset >= this.start && entry.end <= this.end));
  }

  private hold(entries: Entry[]): void {
    this.entries = entries;
    this.blocks = pairResults(entries);
  }
}
