import { type DiffLine, type FileChange, parseDiff } from '../../../core/diff.ts';
import { literalPattern } from '../../../core/search.ts';
import { COLORS, type Line, span } from '../../../core/styled.ts';
import type { Result } from '../../../features/operations.ts';
import type { Size } from '../../kit/view.ts';
import { Colorist } from './code.ts';
import { paintRow } from './paint.ts';
import { buildRows, isChanged, type Layout, lineNear, linesOf, pairLines, type Row } from './rows.ts';

const MARGIN = 3;
const UNFOLD_LINES = 40;

/** One file's diff on screen: its rows, the cursor, and what is selected. */
export class DiffPane {
  readonly file: FileChange;
  readonly diff: Result<'review file'>;
  readonly lines: DiffLine[];
  rows: Row[] = [];
  cursor = 0;
  /** The other end of the selection. */
  anchor: number | null = null;
  /** The row on each line of the screen. */
  shown: number[] = [];
  private top = 0;
  private layout: Layout;
  private opened: [number, number][] = [];
  private readonly partners: Int32Array;
  private readonly colorist: Colorist;

  /** With `before`, an earlier version of the same file, the cursor stays where it was. */
  constructor(file: FileChange, diff: Result<'review file'>, layout: Layout, before?: DiffPane) {
    this.file = { ...file, to: diff.to };
    this.diff = diff;
    this.lines = parseDiff(diff.body);
    this.partners = pairLines(this.lines);
    this.colorist = new Colorist(file.name, this.lines, this.partners);
    this.layout = layout;
    if (before?.diff.body === diff.body) this.opened = before.opened;
    this.build();
    if (!before) {
      this.toHunk(1, -1);
      return;
    }
    const was = before.lines[lineNear(before.row)];
    const same = this.lines.findIndex((line) => line.new === was?.new && line.old === was.old);
    this.toLine(same >= 0 ? same : this.lines.findIndex((line) => line.new >= (was?.new ?? 0)));
    this.top = Math.max(0, this.cursor - (before.cursor - before.top));
  }

  get row(): Row | undefined {
    return this.rows[this.cursor];
  }

  /** The cursor's line in the new version. */
  get lineNumber(): number {
    const line = this.lines[lineNear(this.row)];
    return line ? line.new + (line.sign === '-' ? 1 : 0) : 1;
  }

  /** The selected lines, or else the cursor's. */
  get selected(): number[] {
    const [first, last] = this.selectedRows();
    return this.rows
      .slice(first, last + 1)
      .flatMap(linesOf)
      .sort((a, b) => a - b);
  }

  /** The changed lines among the selected, or else those of the hunk at the cursor. */
  get chosen(): number[] {
    if (this.anchor !== null) return this.selected.filter((index) => isChanged(this.lines[index]));
    const [first, last] = this.hunk();
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  }

  arrange(layout: Layout): void {
    if (layout.context === this.layout.context && layout.isSplit === this.layout.isSplit) return;
    if (layout.context < this.layout.context) this.opened = [];
    this.layout = layout;
    this.rebuild();
  }

  unfold(): void {
    const { row } = this;
    if (row?.type !== 'fold') return;
    const half = UNFOLD_LINES / 2;
    if (row.first > 0) this.opened.push([row.first, Math.min(row.last, row.first + half - 1)]);
    if (row.last < this.lines.length - 1 || !row.first)
      this.opened.push([Math.max(row.first, row.last - half + 1), row.last]);
    this.rebuild();
  }

  moveTo(row: number): void {
    this.cursor = Math.max(0, Math.min(this.rows.length - 1, row));
  }

  /** Moves the text and the cursor together. */
  scroll(rows: number): void {
    this.top = Math.max(0, this.top + rows);
    this.moveTo(this.cursor + rows);
  }

  /** To the nearest row after `from`, or before it, that passes. False if there is none. */
  seek(step: 1 | -1, from: number, passes: (row: Row, index: number) => boolean): boolean {
    for (let index = from + step; index >= 0 && index < this.rows.length; index += step) {
      if (!passes(this.rows[index] as Row, index)) continue;
      if (!this.shown.slice(0, -2 * MARGIN).includes(index)) this.top = Math.max(0, index - 2 * MARGIN);
      this.cursor = index;
      return true;
    }
    return false;
  }

  toHunk(step: 1 | -1, from: number = this.cursor): boolean {
    return this.seek(step, from, (row) => {
      const [first = -1] = linesOf(row);
      return isChanged(this.lines[first]) && !isChanged(this.lines[first - 1]);
    });
  }

  toMatch(query: string, step: 1 | -1, from: number = this.cursor): boolean {
    const pattern = literalPattern(query);
    const matches = (index: number): boolean => this.lines[index]?.text.search(pattern) !== -1;
    return this.seek(step, from, (row) => linesOf(row).some(matches));
  }

  draw({ rows: height, columns }: Size, query: string, hasSyntax: boolean): Line[] {
    const code = (index: number): Line => this.colorist.line(index, query, hasSyntax);
    const brush = { lines: this.lines, code, columns: columns - 1, isSplit: this.layout.isSplit };
    const painted = new Map<number, Line[]>();
    const paint = (index: number): Line[] => {
      const row = this.rows[index];
      if (row && !painted.has(index)) painted.set(index, paintRow(row, brush));
      return painted.get(index) ?? [];
    };
    this.scrollToCursor(height, (index) => paint(index).length);

    const [[first, last], hunk] = [this.selectedRows(), this.hunk()];
    const lines: Line[] = [];
    this.shown = [];
    for (let index = this.top; index < this.rows.length && lines.length < height; index++) {
      const isInHunk = this.anchor === null && linesOf(this.rows[index]).some((at) => at >= hunk[0] && at <= hunk[1]);
      const glyph = index >= first && index <= last ? (this.anchor === null ? '▌' : '█') : isInHunk ? '▏' : ' ';
      for (const line of paint(index)) {
        lines.push([span(glyph, { fg: COLORS.magenta }), ...line]);
        this.shown.push(index);
      }
    }
    return lines.slice(0, height);
  }

  /** Rows differ in height, so only those near the screen are measured. */
  private scrollToCursor(height: number, heightOf: (index: number) => number): void {
    const highestFor = (bottom: number, limit: number): number => {
      let [first, used] = [bottom, heightOf(bottom)];
      while (first > limit && used + heightOf(first - 1) <= height) used += heightOf(--first);
      return first;
    };
    const [end, margin] = [this.rows.length - 1, Math.min(MARGIN, Math.floor(height / 4))];
    this.top = Math.max(0, Math.min(this.top, this.cursor - margin));
    if (end - this.top < height) this.top = Math.min(this.top, highestFor(end, 0));
    this.top = Math.max(0, Math.min(this.cursor, highestFor(Math.min(end, this.cursor + margin), this.top)));
  }

  private selectedRows(): [number, number] {
    const other = this.anchor ?? this.cursor;
    return [Math.min(other, this.cursor), Math.max(other, this.cursor)];
  }

  /** The run of changed lines at the cursor, or within a few lines of it. Empty if there is none. */
  private hunk(): [number, number] {
    const at = lineNear(this.row);
    const near =
      this.row?.type === 'code' ? [0, 1, -1, 2, -2, 3, -3].find((step) => isChanged(this.lines[at + step])) : undefined;
    if (near === undefined) return [0, -1];
    let [first, last] = [at + near, at + near];
    while (isChanged(this.lines[first - 1])) first--;
    while (isChanged(this.lines[last + 1])) last++;
    return [first, last];
  }

  private build(): void {
    this.rows = buildRows({ ...this.diff, lines: this.lines, partners: this.partners }, this.layout, this.opened);
  }

  private rebuild(): void {
    const [line, offset] = [lineNear(this.row), this.cursor - this.top];
    this.anchor = null;
    this.build();
    this.toLine(line);
    this.top = Math.max(0, this.cursor - offset);
  }

  private toLine(line: number): void {
    const holds = (row: Row): boolean =>
      row.type === 'fold'
        ? row.first <= line && line <= row.last
        : row.type === 'code' && (row.left === line || row.right === line);
    this.moveTo(line < 0 ? this.rows.length : this.rows.findIndex(holds));
  }
}
