import type { Block } from '../../../core/conversation.ts';
import type { Line } from '../../../core/styled.ts';
import { blockLines, startsOpen } from './blocks.ts';
import type { Transcript } from './transcript.ts';

/** A row of a block, by the block's place in the transcript's window. */
export interface Spot {
  index: number;
  row: number;
}

export function compareSpots(a: Spot, b: Spot): number {
  return a.index - b.index || a.row - b.row;
}

/** Blocks as rows. Only those that are looked at are laid out, and each only once. */
export class Layout {
  columns = 80;
  private readonly transcript: Transcript;
  private readonly subagentKey: () => string;
  private readonly toggled = new Map<string, boolean>();
  private isAllOpen = false;
  private readonly cache = new WeakMap<Block['entry'], { look: string; lines: Line[] }>();

  constructor(transcript: Transcript, subagentKey: () => string) {
    this.transcript = transcript;
    this.subagentKey = subagentKey;
  }

  isOpen(block: Block): boolean {
    return this.toggled.get(block.entry.key) ?? (this.isAllOpen || startsOpen(block));
  }

  setOpen(block: Block, isOpen: boolean): void {
    this.toggled.set(block.entry.key, isOpen);
  }

  toggleAll(): void {
    this.isAllOpen = !this.isAllOpen;
    this.toggled.clear();
  }

  lines(index: number): Line[] {
    const { blocks } = this.transcript;
    const block = blocks[index];
    if (!block) return [];
    const { columns } = this;
    const before = blocks[index - 1]?.entry.kind;
    const needsGap = !!before && before !== 'prompt' && before !== 'reply';
    const minute = block.entry.kind === 'prompt' && Math.floor(Date.now() / 60_000);
    const look = [
      columns,
      this.toggled.get(block.entry.key),
      this.isAllOpen,
      needsGap,
      block.result?.key,
      minute,
    ].join();
    const cached = this.cache.get(block.entry);
    if (cached?.look === look) return cached.lines;
    const lines = blockLines(block, { columns, isOpen: this.isOpen(block), needsGap, subagentKey: this.subagentKey() });
    this.cache.set(block.entry, { look, lines });
    return lines;
  }

  get last(): Spot {
    const index = Math.max(0, this.transcript.blocks.length - 1);
    return {
      index,
      row: Math.max(
        0,
        this.lines(index).findLastIndex((line) => line.length > 0),
      ),
    };
  }

  /** Some rows on, or back; it stops at either end. */
  step(from: Spot, rows: number): Spot {
    let { index } = from;
    let row = from.row + rows;
    while (row < 0 && index > 0) row += this.lines(--index).length;
    while (row >= this.lines(index).length && index < this.transcript.blocks.length - 1)
      row -= this.lines(index++).length;
    return { index, row: Math.max(0, Math.min(row, this.lines(index).length - 1)) };
  }
}
