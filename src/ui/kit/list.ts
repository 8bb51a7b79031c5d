import fuzzysort from 'fuzzysort';
import { COLORS, type Line, type Span, span } from '../../core/styled.ts';

/** A cursor in a list that changes under it. It follows its item, so a key never lands on another by surprise. */
export class Selection<T extends { key: string }> {
  items: T[] = [];
  private key: string | null = null;
  private index = 0;
  private top = 0;

  get current(): T | undefined {
    return this.items[this.index];
  }

  update(items: T[]): void {
    this.items = items;
    const found = items.findIndex((item) => item.key === this.key);
    this.moveTo(found === -1 ? this.index : found);
  }

  select(key: string): void {
    const found = this.items.findIndex((item) => item.key === key);
    if (found !== -1) this.moveTo(found);
  }

  move(step: number): void {
    this.moveTo(this.index + step);
  }

  moveTo(index: number): void {
    this.index = Math.max(0, Math.min(this.items.length - 1, index));
    this.key = this.current?.key ?? null;
  }

  /** The lines that fit, scrolled to the cursor, each with its item. Only those in view are drawn. */
  window(height: number, heightOf: (item: T) => number, draw: (item: T) => Line[]): { item: T; line: Line }[] {
    // Covered by a sheet, it keeps its place.
    if (height <= 0) return [];
    const starts = [0];
    for (const item of this.items) starts.push((starts.at(-1) ?? 0) + heightOf(item));
    const [start = 0, end = 0] = starts.slice(this.index);
    this.top = Math.max(0, end - height, Math.min(this.top, start, (starts.at(-1) ?? 0) - height));
    return this.items.flatMap((item, index) => {
      const [from = 0, to = 0] = starts.slice(index, index + 2);
      if (to <= this.top || from >= this.top + height) return [];
      const lines = draw(item).slice(Math.max(0, this.top - from), this.top + height - from);
      return lines.map((line) => ({ item, line }));
    });
  }
}

export function cursorBar(isSelected: boolean): Span {
  return isSelected ? span('▌', { fg: COLORS.magenta }) : span(' ');
}

/** The items that match, best first, with where the first of their texts matched. An empty query keeps them all. */
export function fuzzyFilter<T>(
  query: string,
  items: T[],
  texts: ((item: T) => string)[],
): { item: T; hits: number[] }[] {
  if (!query.trim()) return items.map((item) => ({ item, hits: [] }));
  const results = fuzzysort.go(query, items, { keys: texts, threshold: 0, limit: items.length });
  return results.map((result) => ({ item: result.obj, hits: [...(result[0]?.indexes ?? [])] }));
}

/** Displayable text with the characters at `hits` picked out. */
export function highlighted({ text, style }: Span, hits: number[]): Line {
  if (!hits.length) return [{ text, style }];
  const hit = { ...style, fg: COLORS.magenta, underline: true };
  return [...text.matchAll(/./gu)].map(({ 0: character, index }) => ({
    text: character,
    style: hits.includes(index) ? hit : style,
  }));
}
