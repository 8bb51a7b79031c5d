import type { Terminal } from './operation.ts';
import { displayable, truncate, widthOf } from './text.ts';

/** Indexes into the terminal's own palette, so that any theme works. */
export const COLORS = { red: 1, green: 2, yellow: 3, blue: 4, magenta: 5, cyan: 6 } as const;

export interface Style {
  fg?: number;
  bg?: number;
  bold?: boolean;
  dim?: boolean;
  inverse?: boolean;
  underline?: boolean;
}

/** Style travels beside text, never inside it, so no text can pass for markup. */
export interface Span {
  text: string;
  style?: Style;
}

export type Line = Span[];

export const DIM: Style = { dim: true };
export const BOLD: Style = { bold: true };

export function span(text: string, style?: Style): Span {
  return { text: displayable(text), style };
}

export function lineWidth(line: Line): number {
  return line.reduce((sum, { text }) => sum + widthOf(text), 0);
}

/** Cuts or pads a line to exactly `width` cells. */
export function fit(line: Line, width: number): Line {
  const fitted: Line = [];
  let room = width;
  for (const [index, { text, style }] of line.entries()) {
    if (room <= 0) break;
    // A span that just fills the room still needs the ellipsis if more follows.
    const overflows = widthOf(text) >= room && lineWidth(line.slice(index)) > room;
    const shown = overflows ? truncate(`${text} `, room) : text;
    fitted.push({ text: shown, style });
    room -= widthOf(shown);
    if (overflows) break;
  }
  return room > 0 ? [...fitted, { text: ' '.repeat(room) }] : fitted;
}

/** `left` and `right` at the two ends of a line. The left part gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  const rightWidth = lineWidth(right);
  if (rightWidth >= width) return fit(right, width);
  return rightWidth ? [...fit(left, width - rightWidth - 1), span(' '), ...right] : fit(left, width);
}

export function joined(parts: Line[], separator: string = ' '): Line {
  return parts.filter((part) => part.length).flatMap((part, index) => (index ? [span(separator), ...part] : part));
}

export function toAnsi(line: Line, terminal: Terminal): string {
  const paint = ({ text, style }: Span): string => {
    const codes = [style?.bold && 1, style?.dim && 2, style?.fg !== undefined && 30 + style.fg].filter(Boolean);
    return terminal.color && codes.length ? `\x1b[${codes.join(';')}m${text}\x1b[m` : text;
  };
  return line.map(paint).join('').trimEnd();
}

const MIN_COLUMN_WIDTH = 12;

/** Rows as aligned columns. When the terminal is too narrow, the widest columns give way. */
export function table(rows: Line[][], terminal: Terminal): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => lineWidth(row[column] ?? []))));
  let excess = widths.reduce((sum, width) => sum + width + 2, -2) - terminal.columns;
  for (; excess > 0 && Math.max(...widths) > MIN_COLUMN_WIDTH; excess--) {
    const widest = Math.max(...widths);
    widths[widths.lastIndexOf(widest)] = widest - 1;
  }
  const cells = (row: Line[]): Line[] => widths.map((width, column) => fit(row[column] ?? [], width));
  return rows.map((row) => toAnsi(joined(cells(row), '  '), terminal)).join('\n');
}
