import { literalPattern } from '../../../core/search.ts';
import { DIM, type Line, span } from '../../../core/styled.ts';
import { codeLine, plural, widthOf, wrap } from '../../../core/text.ts';
import type { FileContent } from '../../../features/files/content.ts';
import { highlight } from '../../kit/highlight.ts';
import { cursorBar } from '../../kit/list.ts';
import { type MarkdownRow, markdownRows } from '../../kit/markdown.ts';
import { withMatches } from '../../kit/marking.ts';
import type { Size } from '../../kit/view.ts';
import { dropCells } from './rows.ts';
import { Scroller } from './scroller.ts';

/** Rendering is done in one go, so a longer document is shown as its source. */
const MAX_MARKDOWN_LENGTH = 64_000;
/** Of a longer line, only the part in view is ever looked at. */
const LONG_LINE = 2000;
/** Lines are coloured from a multiple of this, so that scrolling mostly finds them done and a comment keeps its start. */
const COLOR_BLOCK = 32;

function columnAt(raw: string, index: number): number {
  return raw.length > LONG_LINE ? index : widthOf(codeLine(raw.slice(0, index)));
}

function sizeLabel(bytes: number): string {
  if (bytes < 1024) return plural(bytes, 'byte');
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

function describe(content: FileContent): string {
  switch (content.kind) {
    case 'text':
      return 'An empty file.';
    case 'binary':
      return `A binary file of ${sizeLabel(content.size)}.`;
    case 'link':
      return `A link to ${codeLine(content.target)}`;
    case 'directory':
      return 'A submodule, or a repository inside this one.';
    case 'special':
      return 'Not a regular file.';
    case 'missing':
      return 'Deleted, or not checked out.';
    case 'unreadable':
      return 'It cannot be read; check its permissions.';
  }
}

/** One file, scrolled to some line. */
export class FilePreview {
  readonly scroller = new Scroller();
  readonly path: string;
  readonly content: FileContent;
  readonly isMarkdown: boolean;
  /** Cells scrolled off to the left. */
  left = 0;
  private readonly text: string;
  private readonly lines: string[];
  private readonly isCrlf: boolean;
  private rendered: { width: number; rows: MarkdownRow[] } | null = null;
  /** Where to scroll to at the next draw, when the room is known. */
  private target: { line: number; query: string } | null = null;

  constructor(path: string, content: FileContent) {
    this.path = path;
    this.content = content;
    this.text = content.kind === 'text' ? content.text.replace(/^\ufeff/, '') : '';
    // Where endings are mixed, the returns stay in sight.
    this.isCrlf = this.text.includes('\r\n') && !/(?<!\r)\n/.test(this.text);
    this.lines = this.text.split(this.isCrlf ? '\r\n' : '\n');
    if (!this.lines.at(-1)) this.lines.pop();
    this.isMarkdown = /\.(md|markdown)$/i.test(path) && this.text.length <= MAX_MARKDOWN_LENGTH;
    this.scroller.length = this.lines.length;
  }

  /** The line of the file that the cursor is on, from 1. */
  get line(): number {
    const { index } = this.scroller;
    return this.target?.line ?? (this.rendered ? (this.rendered.rows[index]?.source ?? 0) : index) + 1;
  }

  /** What is worth knowing of a text file. */
  get facts(): string[] {
    const { content } = this;
    if (content.kind !== 'text' || !this.lines.length) return [];
    return [
      ...(content.isUtf8 ? [] : ['not UTF-8']),
      ...(this.isCrlf ? ['CRLF'] : []),
      ...(content.isCut ? [`start of ${sizeLabel(content.size)}`] : []),
      ...(this.left ? [`from column ${this.left + 1}`] : []),
      `${this.line}/${this.lines.length}`,
    ];
  }

  goTo(line: number, query: string = ''): void {
    this.target = { line, query };
  }

  scrollRight(step: number): void {
    const { top, height } = this.scroller;
    const lines = this.rendered ? [] : this.lines.slice(top, top + height);
    if (lines.some((raw) => columnAt(raw, raw.length) > this.left + step)) this.left += step;
  }

  /** Keeps the reader's place when the file has changed. */
  takeOver(old: FilePreview): void {
    Object.assign(this.scroller, old.scroller, { length: this.lines.length });
    this.left = old.left;
    this.target = old.target;
    // Rendered rows of the old text stand in until the next draw, which finds their width wrong.
    this.rendered = old.rendered && { ...old.rendered, width: -1 };
    if (!this.rendered) this.scroller.moveTo(old.scroller.index);
  }

  draw(size: Size, options: { asSource: boolean; hasCursor: boolean; query: string }): Line[] {
    const { scroller } = this;
    if (!this.lines.length)
      return wrap(describe(this.content), size.columns - 2).map((text) => [span(` ${text}`, DIM)]);
    if (size.rows <= 0) return [];
    const digits = Math.max(3, String(this.lines.length).length);
    const width = size.columns - digits - 2;
    scroller.height = size.rows;
    this.layOut(this.isMarkdown && !options.asSource ? size.columns - 2 : null);
    this.reachTarget(width);
    const [from, to] = scroller.window(size.rows);
    const rendered = this.rendered?.rows.slice(from, to).map(({ line }) => line);
    return (rendered ?? this.source(from, to, width, options.query)).map((line, y) => {
      const isCurrent = from + y === scroller.index;
      const number = span(`${String(from + y + 1).padStart(digits)} `, isCurrent ? undefined : DIM);
      return [cursorBar(isCurrent && options.hasCursor), ...(rendered ? [] : [number]), ...line];
    });
  }

  /** Renders at `width`, or for null goes back to the source. The cursor keeps its line and its place on screen. */
  private layOut(width: number | null): void {
    if (width === (this.rendered?.width ?? null)) return;
    const { scroller, line } = this;
    const offset = scroller.index - scroller.top;
    this.rendered = width === null ? null : { width, rows: markdownRows(this.text, width) };
    this.left = 0;
    scroller.length = (this.rendered?.rows ?? this.lines).length;
    scroller.moveTo(this.rowOf(line));
    scroller.top = scroller.index - offset;
  }

  private rowOf(line: number): number {
    if (!this.rendered) return line - 1;
    const { rows } = this.rendered;
    const start = rows.findLast(({ source }) => source < line)?.source;
    return rows.findIndex((row) => row.source === start && row.line.length);
  }

  private reachTarget(width: number): void {
    if (!this.target) return;
    const { line, query } = this.target;
    this.target = null;
    this.scroller.jumpTo(this.rowOf(line));
    const raw = this.lines[line - 1] ?? '';
    const index = query ? Math.max(0, raw.search(literalPattern(query))) : 0;
    const column = columnAt(raw, index);
    this.left = column + widthOf(query) < width ? 0 : Math.max(0, column - Math.floor(width / 3));
  }

  private source(from: number, to: number, width: number, query: string): Line[] {
    const { left } = this;
    const start = Math.max(0, Math.floor(from / COLOR_BLOCK - 0.5)) * COLOR_BLOCK;
    const run = this.lines.slice(start, Math.ceil(to / COLOR_BLOCK) * COLOR_BLOCK);
    const colored = highlight(
      this.path,
      run.map((raw) => (raw.length > LONG_LINE ? '' : codeLine(raw))),
    );
    return this.lines
      .slice(from, to)
      .map((raw, y) =>
        raw.length > LONG_LINE
          ? withMatches([{ text: codeLine(raw.slice(left, left + width * 2)) }], query)
          : dropCells(withMatches(colored[from - start + y] ?? [], query), left),
      );
  }
}
