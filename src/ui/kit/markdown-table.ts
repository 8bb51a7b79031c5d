import { DIM, fit, type Line, lineWidth, span } from '../../core/styled.ts';
import { wrapLine } from './wrap-line.ts';

export interface TableCell {
  line: Line;
  align: string;
}

const MIN_COLUMN_WIDTH = 8;
const GAP = span(' │ ', DIM);

/** The widest columns give way. Null if they cannot give enough. */
function widthsFor(rows: TableCell[][], columns: number): number[] | null {
  const wanted = (rows[0] ?? []).map((_, x) =>
    rows.reduce((most, row) => Math.max(most, lineWidth(row[x]?.line ?? [])), 1),
  );
  for (let limit = Math.max(columns, MIN_COLUMN_WIDTH); limit >= MIN_COLUMN_WIDTH; limit--) {
    const widths = wanted.map((width) => Math.min(width, limit));
    if (widths.reduce((sum, width) => sum + width + GAP.text.length, -GAP.text.length) <= columns) return widths;
  }
  return null;
}

function aligned(line: Line, align: string | undefined, width: number): Line {
  const spare = Math.max(0, width - lineWidth(line));
  const before = align === 'right' ? spare : align === 'center' ? Math.floor(spare / 2) : 0;
  return fit([span(' '.repeat(before)), ...line], width);
}

/** The lines of each row of a table; the first row is its head. One too wide for columns is a list of records. */
export function tableLines(rows: TableCell[][], columns: number): Line[][] {
  const widths = widthsFor(rows, columns);
  if (!widths) {
    return rows.map((row, y) => {
      if (!y && rows.length > 1) return [];
      const labelled = row.flatMap(({ line }, x) =>
        lineWidth(line) ? [y ? [...(rows[0]?.[x]?.line ?? []), span(': ', DIM), ...line] : line] : [],
      );
      return [...(y > 1 ? [[]] : []), ...labelled.flatMap((line) => wrapLine(line, columns))];
    });
  }
  const rule = [span(widths.map((width) => '─'.repeat(width)).join('─┼─'), DIM)];
  return rows.map((row, y) => {
    const cells = widths.map((width, x) => wrapLine(row[x]?.line ?? [], width));
    const lines = Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, part) =>
      widths.flatMap((width, x) => [...(x ? [GAP] : []), ...aligned(cells[x]?.[part] ?? [], row[x]?.align, width)]),
    );
    return y ? lines : [...lines, rule];
  });
}
