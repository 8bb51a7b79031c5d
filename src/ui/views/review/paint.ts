import type { CommentSummary, DiffLine } from '../../../core/diff.ts';
import { COLORS, DIM, fit, type Line, span } from '../../../core/styled.ts';
import { codeLine, plural, wrap } from '../../../core/text.ts';
import { wrapLine } from '../../kit/wrap-line.ts';
import { signStyle } from './code.ts';
import type { Row } from './rows.ts';

export interface Brush {
  lines: DiffLine[];
  code(index: number): Line;
  columns: number;
  isSplit: boolean;
}

const MAX_COMMENT_ROWS = 12;
const HEADING_REACH = 400;

function digitsOf(lines: DiffLine[]): number {
  const last = lines.at(-1);
  return Math.max(2, String(Math.max(last?.old ?? 0, last?.new ?? 0)).length);
}

function codeCell({ lines, code }: Brush, index: number | undefined, side: 'old' | 'new', columns: number): Line[] {
  const line = lines[index ?? -1];
  if (!line || index === undefined) return [];
  const digits = digitsOf(lines);
  const number = String(line[line.sign === '-' ? 'old' : side]).padStart(digits);
  const style = signStyle(line);
  // The sign is a block of colour, since a background would not suit every theme.
  const sign = span(line.sign, line.sign === ' ' ? undefined : { ...style, inverse: true });
  return wrapLine(code(index), Math.max(4, columns - digits - 3)).map((part, row) => [
    span(`${row ? ' '.repeat(digits) : number} `, style),
    row ? { ...sign, text: ' ' } : sign,
    span(' '),
    ...part,
  ]);
}

/** As git does: the last line before the hunk that starts at the margin. */
function headingBefore(lines: DiffLine[], last: number): string {
  if (last === lines.length - 1) return '';
  const heading = lines
    .slice(Math.max(0, last - HEADING_REACH), last + 1)
    .findLast(({ text }) => /^[\p{L}_$#]/u.test(text));
  return heading && /^\s|^$/.test(lines[last + 1]?.text ?? '')
    ? `  ${codeLine(heading.text.slice(0, 200).trim())}`
    : '';
}

function commentLines(
  { start, end, text, isSent, hasChanged }: CommentSummary,
  indent: string,
  columns: number,
): Line[] {
  const style = isSent ? DIM : { fg: COLORS.yellow };
  const place = end < start ? 'removed lines' : end > start ? `lines ${start}-${end}` : `line ${start}`;
  const head = [span(`${indent}┌ ${isSent ? 'Sent' : 'Unsent'}, on ${place}`, style)];
  if (hasChanged) head.push(span(', changed since', { fg: COLORS.cyan, bold: true }));
  const body = wrap(text.slice(0, 4000), Math.max(8, columns - indent.length - 3)).slice(0, MAX_COMMENT_ROWS);
  const edge = (index: number): string => (index === body.length - 1 ? '└' : '│');
  return [head, ...body.map((words, index) => [span(`${indent}${edge(index)} `, style), span(words)])];
}

export function paintRow(row: Row, brush: Brush): Line[] {
  const { lines, columns, isSplit } = brush;
  const indent = ' '.repeat(digitsOf(lines) + 1);
  switch (row.type) {
    case 'note':
      return wrap(codeLine(row.text), columns - 2).map((text) => [span(` ${text}`, { fg: COLORS.cyan })]);
    case 'comment':
      return commentLines(row.comment, indent, columns);
    case 'fold': {
      const count = span(`${indent}⋯ ${plural(row.last - row.first + 1, 'line')}`, { fg: COLORS.cyan, dim: true });
      return [[count, span(headingBefore(lines, row.last), DIM)]];
    }
    case 'code': {
      if (!isSplit) return codeCell(brush, row.right, 'new', columns);
      const half = Math.floor((columns - 1) / 2);
      const [left, right] = [codeCell(brush, row.left, 'old', half), codeCell(brush, row.right, 'new', half)];
      return Array.from({ length: Math.max(left.length, right.length) }, (_, y) => [
        ...fit(left[y] ?? [], half),
        span('│', DIM),
        ...(right[y] ?? []),
      ]);
    }
  }
}
