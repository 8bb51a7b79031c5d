import { DIM, type Line, span } from '../../core/styled.ts';
import { displayable, widthOf } from '../../core/text.ts';
import type { InputEvent } from './input.ts';
import type { Picture } from './view.ts';

/** What a person takes for one character. Intl.Segmenter is quadratic on long text in Node 20. */
const CLUSTER = /\n|\p{RI}\p{RI}|[\s\S](?:\p{M}|\p{Emoji_Modifier}|\u200d\p{Extended_Pictographic})*/gu;
const LONGEST_CLUSTER = 64;
const LONGEST_WORD = 1000;

interface Row {
  start: number;
  end: number;
}

/** Editable text with readline's keys. It keeps what was pasted exactly, and only draws it tamed. */
export class TextField {
  onChange: () => void = () => {};
  readonly isMultiline: boolean;
  private value = '';
  private caret = 0;
  private killed = '';
  private width = 80;
  private top = 0;
  private layout = { value: '', width: 0, rows: [] as Row[] };

  constructor(options: { multiline?: boolean } = {}) {
    this.isMultiline = options.multiline ?? false;
  }

  get text(): string {
    return this.value;
  }

  set text(text: string) {
    this.value = text;
    this.caret = text.length;
  }

  insert(text: string): void {
    this.replace(this.caret, this.caret, this.isMultiline ? text : text.replace(/\n+$/, '').replaceAll('\n', ' '));
  }

  /** Returns whether the event was one that a field takes. */
  handle(event: InputEvent): boolean {
    if (event.type !== 'key' && event.type !== 'paste') return false;
    if (event.text !== undefined) {
      this.insert(event.text);
      return true;
    }
    const name = event.type === 'key' ? event.name : '';
    const target = this.motion(name);
    const cut = this.deletion(name);
    if (target !== undefined) this.caret = target;
    else if (name === 'ctrl-y') this.insert(this.killed);
    else if (cut === undefined) return false;
    else {
      const [from, to] = [Math.min(cut, this.caret), Math.max(cut, this.caret)];
      if (!['backspace', 'delete', 'ctrl-d'].includes(name) && to > from) this.killed = this.value.slice(from, to);
      this.replace(from, to, '');
    }
    return true;
  }

  /** At most `height` rows, scrolled to the caret. */
  draw(width: number, height: number, placeholder: string = ''): Required<Picture> {
    this.width = Math.max(2, width);
    if (!this.value) return { lines: [[span(placeholder, DIM)]], cursor: { x: 0, y: 0 } };
    const rows = this.rows();
    const index = this.caretRow(rows);
    this.top = Math.max(0, index - height + 1, Math.min(this.top, index, rows.length - height));
    const lines = rows
      .slice(this.top, this.top + height)
      .map((row): Line => [span(this.value.slice(row.start, row.end))]);
    return { lines, cursor: { x: this.column(rows[index]), y: index - this.top } };
  }

  private replace(from: number, to: number, text: string): void {
    const isLaidOut = this.layout.value === this.value && this.layout.width === this.width;
    this.value = this.value.slice(0, from) + text + this.value.slice(to);
    if (isLaidOut) this.layout = { ...this.layout, value: this.value, rows: this.rewrapped(from, to, text.length) };
    this.caret = from + text.length;
    this.onChange();
  }

  private motion(key: string): number | undefined {
    const { value, caret } = this;
    const before = (length: number): string => value.slice(Math.max(0, caret - length), caret);
    const after = (length: number): string => value.slice(caret, caret + length);
    switch (key) {
      case 'left':
      case 'ctrl-b':
        return caret - (before(LONGEST_CLUSTER).match(CLUSTER)?.at(-1)?.length ?? 0);
      case 'right':
      case 'ctrl-f':
        return caret + (after(LONGEST_CLUSTER).match(CLUSTER)?.[0]?.length ?? 0);
      case 'alt-b':
      case 'alt-left':
      case 'ctrl-left':
        return caret - (/[\p{L}\p{M}\p{N}]*[^\p{L}\p{M}\p{N}]*$/u.exec(before(LONGEST_WORD))?.[0].length ?? 0);
      case 'alt-f':
      case 'alt-right':
      case 'ctrl-right':
        return caret + (/^[^\p{L}\p{M}\p{N}]*[\p{L}\p{M}\p{N}]*/u.exec(after(LONGEST_WORD))?.[0].length ?? 0);
      case 'home':
      case 'ctrl-a':
        return caret && value.lastIndexOf('\n', caret - 1) + 1;
      case 'end':
      case 'ctrl-e':
        return `${value}\n`.indexOf('\n', caret);
      case 'up':
      case 'ctrl-p':
        return this.isMultiline ? this.vertical(-1) : undefined;
      case 'down':
      case 'ctrl-n':
        return this.isMultiline ? this.vertical(1) : undefined;
      default:
        return undefined;
    }
  }

  /** The other end of what a key deletes. */
  private deletion(key: string): number | undefined {
    const recent = this.value.slice(Math.max(0, this.caret - LONGEST_WORD), this.caret);
    if (key === 'ctrl-w') return this.caret - (/\S*\s*$/.exec(recent)?.[0].length ?? 0);
    const motions: Record<string, string> = {
      ...{ backspace: 'left', delete: 'right', 'ctrl-d': 'right' },
      ...{ 'alt-backspace': 'alt-b', 'alt-d': 'alt-f', 'ctrl-u': 'home', 'ctrl-k': 'end' },
    };
    const target = this.motion(motions[key] ?? '');
    // At the edge of a line, these take the line break.
    if (target === this.caret && key === 'ctrl-k') return this.motion('right');
    return target === this.caret && key === 'ctrl-u' ? this.motion('left') : target;
  }

  private vertical(step: number): number {
    const rows = this.rows();
    const index = this.caretRow(rows);
    const row = rows[index + step];
    if (!row) return step < 0 ? 0 : this.value.length;
    let room = this.column(rows[index]);
    let position = row.start;
    // The end of a wrapped row is the start of the next.
    const last = rows[index + step + 1]?.start === row.end ? row.end - 1 : row.end;
    for (const cluster of this.value.slice(row.start, row.end).match(CLUSTER) ?? []) {
      room -= widthOf(displayable(cluster));
      if (room < 0 || position + cluster.length > last) break;
      position += cluster.length;
    }
    return position;
  }

  private caretRow(rows: Row[]): number {
    return rows.findLastIndex((row) => row.start <= this.caret);
  }

  private column(row: Row | undefined): number {
    return widthOf(displayable(this.value.slice(row?.start, this.caret)));
  }

  /** Remembered, since a long paste takes tens of milliseconds to wrap and is redrawn at any agent's event. */
  private rows(): Row[] {
    const { value, width, layout } = this;
    if (layout.value !== value || layout.width !== width) this.layout = { value, width, rows: [...this.wrapped(0)] };
    return this.layout.rows;
  }

  /** The rows after `from` to `to` was replaced: wrapped anew only until they fall in step with the old ones. */
  private rewrapped(from: number, to: number, length: number): Row[] {
    const old = this.layout.rows;
    const shift = from + length - to;
    // A shortened word may now fit on the row above, and a mark may join the character before it.
    let next = Math.max(0, old.findLastIndex((row) => row.start <= from) - 2);
    const rows = old.slice(0, next);
    for (const row of this.wrapped(old[next]?.start ?? 0)) {
      while ((old[next]?.start ?? Infinity) + shift < row.start) next++;
      if (row.start > from + length && old[next]?.start === row.start - shift) {
        return rows.concat(old.slice(next).map(({ start, end }) => ({ start: start + shift, end: end + shift })));
      }
      rows.push(row);
    }
    return rows;
  }

  /** Wraps at spaces from the start of a row, leaving the last column for the caret. */
  private *wrapped(from: number): Generator<Row> {
    let [start, used, wordStart, wordWidth] = [from, 0, from, 0];
    for (const { 0: cluster, index: offset } of this.value.slice(from).matchAll(CLUSTER)) {
      const index = from + offset;
      if (cluster === '\n') {
        yield { start, end: index };
        [start, used, wordStart, wordWidth] = [index + 1, 0, index + 1, 0];
        continue;
      }
      const width = widthOf(displayable(cluster));
      if (used + width >= this.width && index > start) {
        const breaksAtWord = wordStart > start && wordWidth + width < this.width;
        yield { start, end: breaksAtWord ? wordStart : index };
        [start, used] = breaksAtWord ? [wordStart, wordWidth] : [index, 0];
      }
      used += width;
      [wordStart, wordWidth] = cluster === ' ' ? [index + 1, 0] : [wordStart, wordWidth + width];
    }
    yield { start, end: this.value.length };
  }
}
