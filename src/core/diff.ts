/** One version of a file. A working file has no blob until it is read. */
export interface Side {
  mode: string;
  blob: string | null;
}

export const SUBMODULE_MODE = '160000';
export const LINK_MODE = '120000';

export interface Change {
  /** One character per byte, since a file's name need not be UTF-8. */
  path: string;
  oldPath: string | null;
  from: Side | null;
  to: Side | null;
  /** Null for a file that is binary or too large to compare. */
  counts: { added: number; removed: number } | null;
  isConflicted: boolean;
}

export type Section = 'changes' | 'staged' | 'unstaged' | 'untracked' | 'viewed';

export interface FileChange extends Change {
  name: string;
  oldName: string | null;
  section: Section;
  /** Differs whenever either side does. */
  version: string;
  /** Its blob where the work left the base, which `from` is not when only the new part is shown. */
  base: string | null;
  /** `changed`: it was marked viewed, and has changed since. */
  viewed: 'yes' | 'changed' | 'no';
}

export const SCOPES = ['all', 'unseen', 'uncommitted', 'turn', 'commit'] as const;

export interface Scope {
  scope: (typeof SCOPES)[number];
  commit?: string;
  /** The id of the snapshot that ended it. */
  turn?: number;
}

export function statusOf({ from, to, oldPath, isConflicted }: Change): 'U' | 'A' | 'D' | 'R' | 'M' {
  if (isConflicted) return 'U';
  return !from ? 'A' : !to ? 'D' : oldPath ? 'R' : 'M';
}

export interface DiffLine {
  sign: ' ' | '+' | '-';
  text: string;
  /** Its number in each version. In a version that lacks it, that of the line before. */
  old: number;
  new: number;
  lacksNewline: boolean;
}

/** Reads the body of a diff that has the whole file for context. */
export function parseDiff(body: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [old, next] = [0, 0];
  for (const line of body.split('\n')) {
    const sign = line[0];
    if (sign === '\\') (lines.at(-1) as DiffLine).lacksNewline = true;
    if (sign !== ' ' && sign !== '+' && sign !== '-') continue;
    if (sign !== '+') old++;
    if (sign !== '-') next++;
    lines.push({ sign, text: line.slice(1), old, new: next, lacksNewline: false });
  }
  return lines;
}

/**
 * The lines' indexes in the order in which they are put together. Where each replaced line of a run goes with its
 * replacement, as side by side, the two are neighbours; otherwise the lines that stay would all come first.
 */
function orderOf(lines: DiffLine[], isMade: (index: number) => boolean): number[] {
  const order = [...lines.keys()];
  for (let start = 0; start < lines.length; start++) {
    let added = start;
    while (lines[added]?.sign === '-') added++;
    let end = added;
    while (lines[end]?.sign === '+') end++;
    const run = order.slice(start, end);
    const rowOf = (index: number): number => index - (index < added ? start : added);
    if (run.slice(added - start, 2 * (added - start)).every((index) => isMade(index) === isMade(start + rowOf(index))))
      for (const [offset, index] of run.sort((a, b) => rowOf(a) - rowOf(b)).entries()) order[start + offset] = index;
    start = Math.max(start, end - 1);
  }
  return order;
}

/** The old version, with only some of the changes made. */
export function applySome(lines: DiffLine[], isMade: (index: number) => boolean): string {
  const kept = orderOf(lines, isMade).flatMap((index) => {
    const line = lines[index] as DiffLine;
    return line.sign === ' ' || (line.sign === '+') === isMade(index) ? line : [];
  });
  const text = kept.map((line) => `${line.text}\n`).join('');
  return kept.at(-1)?.lacksNewline ? text.slice(0, -1) : text;
}

/** Lines of one version, both ends included. With `end` before `start`, the gap after line `end`. */
export interface Range {
  start: number;
  end: number;
}

/** Where some of the old version's lines are in the new one, and whether they are still the same. */
export function followRange(lines: DiffLine[], { start, end }: Range): Range & { hasChanged: boolean } {
  if (end < start) {
    const after = lines.find((line) => line.old === end && line.sign !== '+')?.new ?? 0;
    const hasChanged = lines.some((line) => line.old === end && line.sign === '+');
    return { start: after + 1, end: after, hasChanged };
  }
  const first = lines.findIndex((line) => line.old === start);
  let last = lines.findLastIndex((line) => line.old === end && line.sign !== '+');
  const own = lines.slice(first, last + 1);
  const hasChanged = own.some((line) => line.sign !== ' ');
  const moved = hasChanged && findMoved(lines, own);
  if (moved) return { ...moved, hasChanged: false };
  // What replaced the last line comes after it.
  if (lines[last]?.sign === '-') while ((lines[last + 1]?.sign ?? ' ') !== ' ') last++;
  const top = lines[first];
  return { start: top ? top.new + (top.sign === '-' ? 1 : 0) : 1, end: lines[last]?.new ?? 0, hasChanged };
}

/** git shows a move as a removal here and an addition there. */
function findMoved(lines: DiffLine[], own: DiffLine[]): Range | undefined {
  const wanted = own.filter(({ sign }) => sign !== '+').map(({ text }) => text);
  const now = lines.filter(({ sign }) => sign !== '-');
  const [only, other] = now.filter(
    (_, at) =>
      wanted.every((text, offset) => now[at + offset]?.text === text) &&
      wanted.some((_text, offset) => now[at + offset]?.sign === '+'),
  );
  return only && !other ? { start: only.new, end: only.new + wanted.length - 1 } : undefined;
}

export interface CommentSummary extends Range {
  id: number;
  path: string;
  file: string;
  text: string;
  /** The lines that it was written on, each with its sign in the diff. */
  quote: string[];
  isSent: boolean;
  /** Its lines are no longer what they were. */
  hasChanged: boolean;
}

export function placeOfComment({ file, start, end }: Pick<CommentSummary, 'file' | 'start' | 'end'>): string {
  return `${file}:${start}${end > start ? `-${end}` : ''}`;
}
