import { hostname } from 'node:os';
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
  /** An absolute file path or a URL, for terminals that let it be clicked. */
  link?: string;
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

/** VTE and iTerm2 take no longer address. */
const MAX_URL_LENGTH = 2083;

function percentEncoded(text: string): string {
  return Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');
}

/** The OSC 8 sequences to put around linked text. Other schemes could start programs, so they get none. */
export function hyperlink(link: string = ''): { open: string; close: string } | null {
  if (!/^(\/|https?:\/\/|mailto:)/i.test(link)) return null;
  const url = link.startsWith('/')
    ? `file://${(hostname() + link).replace(/[^\w/.~-]+/g, percentEncoded)}`
    : link.replace(/[^!-~]+/g, percentEncoded);
  return url.length > MAX_URL_LENGTH ? null : { open: `\x1b]8;;${url}\x1b\\`, close: '\x1b]8;;\x1b\\' };
}

function colorCode(base: 30 | 40, color: number | undefined): string | undefined {
  if (color === undefined) return undefined;
  return color < 8 ? String(base + color) : `${base + 8};5;${color}`;
}

export function toAnsi(line: Line, terminal: Terminal): string {
  const paint = ({ text, style }: Span): string => {
    if (!terminal.color || !style) return text;
    const switches = [style.bold && 1, style.dim && 2, style.underline && 4, style.inverse && 7];
    const codes = [...switches, colorCode(30, style.fg), colorCode(40, style.bg)].filter(Boolean);
    const link = hyperlink(style.link);
    const linked = link ? link.open + text + link.close : text;
    return codes.length ? `\x1b[${codes.join(';')}m${linked}\x1b[m` : linked;
  };
  return line.map(paint).join('').trimEnd();
}

const MIN_COLUMN_WIDTH = 12;

/** Rows as aligned columns. When there is too little room, the widest columns give way. */
export function columnise(rows: Line[][], columns: number): Line[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => lineWidth(row[column] ?? []))));
  let excess = widths.reduce((sum, width) => sum + width + 2, -2) - columns;
  for (; excess > 0 && Math.max(...widths) > MIN_COLUMN_WIDTH; excess--) {
    const widest = Math.max(...widths);
    widths[widths.lastIndexOf(widest)] = widest - 1;
  }
  const cells = (row: Line[]): Line[] => widths.map((width, column) => fit(row[column] ?? [], width));
  return rows.map((row) => joined(cells(row), '  '));
}

export function table(rows: Line[][], terminal: Terminal): string {
  return columnise(rows, terminal.columns)
    .map((line) => toAnsi(line, terminal))
    .join('\n');
}
