import type { CommentSummary, DiffLine } from '../../../core/diff.ts';

/** `left` and `right` index the diff's lines. In a unified diff they are the same. */
export type Row =
  | { type: 'code'; left: number | undefined; right: number | undefined }
  | { type: 'fold'; first: number; last: number }
  | { type: 'comment'; comment: CommentSummary; after: number }
  | { type: 'note'; text: string };

export function linesOf(row: Row | undefined): number[] {
  if (row?.type !== 'code') return [];
  return [...new Set([row.left, row.right])].filter((index) => index !== undefined);
}

/** The line that a row shows, or is nearest to. */
export function lineNear(row: Row | undefined): number {
  if (row?.type === 'code') return row.right ?? row.left ?? 0;
  return row?.type === 'fold' ? row.first : row?.type === 'comment' ? Math.max(0, row.after) : 0;
}

export function isChanged(line: DiffLine | undefined): boolean {
  return !!line && line.sign !== ' ';
}

/** For each removed line the added one that took its place, and the reverse; else -1. */
export function pairLines(lines: DiffLine[]): Int32Array {
  const partners = new Int32Array(lines.length).fill(-1);
  for (let start = 0; start < lines.length; start++) {
    let added = start;
    while (lines[added]?.sign === '-') added++;
    for (let offset = 0; start + offset < added && lines[added + offset]?.sign === '+'; offset++) {
      partners[start + offset] = added + offset;
      partners[added + offset] = start + offset;
    }
    start = added;
  }
  return partners;
}

/** The line under which a comment goes. */
function anchorOf(lines: DiffLine[], { start, end }: CommentSummary): number {
  const isOnRemoved = end < start;
  return lines.findLastIndex((line) => line.new <= end && (isOnRemoved || line.sign !== '-'));
}

export interface Layout {
  context: number;
  isSplit: boolean;
}

function visibleLines(lines: DiffLine[], context: number, opened: [number, number][]): Uint8Array {
  const visible = new Uint8Array(lines.length);
  let shownTo = 0;
  for (let index = 0; index < lines.length; index++) {
    if (!isChanged(lines[index])) continue;
    visible.fill(1, Math.max(shownTo, index - context), index + context + 1);
    shownTo = index + context + 1;
  }
  if (context === Infinity) visible.fill(1);
  for (const [first, last] of opened) visible.fill(1, Math.max(0, first), last + 1);
  return visible;
}

export function buildRows(
  diff: { lines: DiffLine[]; partners: Int32Array; comments: CommentSummary[]; notes: string[] },
  { context, isSplit }: Layout,
  opened: [number, number][],
): Row[] {
  const { lines, partners } = diff;
  const comments = diff.comments.map((comment) => ({
    type: 'comment' as const,
    comment,
    after: anchorOf(lines, comment),
  }));
  const commented = comments.map(({ comment, after }): [number, number] => [
    after - Math.max(0, comment.end - comment.start),
    after,
  ]);
  const visible = visibleLines(lines, context, [...opened, ...commented]);
  const rows: Row[] = [
    ...diff.notes.map((text) => ({ type: 'note' as const, text })),
    ...comments.filter(({ after }) => after < 0),
  ];
  for (let index = 0; index < lines.length; index++) {
    const next = visible[index] ? index : visible.indexOf(1, index);
    const last = (next === -1 ? lines.length : next) - 1;
    // A fold of one line would hide nothing.
    if (last > index) {
      rows.push({ type: 'fold', first: index, last });
      index = last;
      continue;
    }
    const [sign, partner] = [isSplit ? lines[index]?.sign : ' ', partners[index] ?? -1];
    if (sign === '+' && partner >= 0) continue;
    const left = sign === '+' ? undefined : index;
    const right = sign !== '-' ? index : partner >= 0 ? partner : undefined;
    rows.push({ type: 'code', left, right });
    for (const row of comments) if (row.after === left || row.after === right) rows.push(row);
  }
  return rows;
}
