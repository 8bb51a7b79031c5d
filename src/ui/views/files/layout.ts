import type { Size } from '../../kit/view.ts';
import type { SearchKind } from './search.ts';

export type Pane = 'list' | 'preview';

/** Its first row is its head. */
export interface Box extends Size {
  x: number;
  y: number;
}

const MIN_SPLIT_COLUMNS = 60;
/** Below this, a file that is being read takes the whole width. */
const MIN_READING_COLUMNS = 100;
/** Below this, the lines that a search found go above the preview. */
const MIN_MATCHES_COLUMNS = 150;

export function layoutOf(size: Size, focus: Pane, search: SearchKind | null): Partial<Record<Pane, Box>> {
  const { rows, columns } = size;
  const whole = { ...size, x: 0, y: 0 };
  if (search === 'text' && columns < MIN_MATCHES_COLUMNS) {
    const height = Math.ceil(rows * 0.4);
    return { list: { ...whole, rows: height }, preview: { ...whole, y: height + 1, rows: rows - height - 1 } };
  }
  if (columns < (focus === 'list' ? MIN_SPLIT_COLUMNS : MIN_READING_COLUMNS)) return { [focus]: whole };
  const widths = { text: Math.min(90, columns * 0.48), name: Math.min(60, columns * 0.42) };
  const width = Math.floor(search ? widths[search] : Math.min(44, columns * 0.34));
  return { list: { ...whole, columns: width }, preview: { ...whole, x: width + 1, columns: columns - width - 1 } };
}

export function isWithin(box: Box | undefined, x: number, y: number): boolean {
  return !!box && x >= box.x && x < box.x + box.columns && y >= box.y && y < box.y + box.rows;
}
