import { literalPattern } from '../../../core/search.ts';
import { COLORS, DIM, type Line, lineWidth, type Style, span, spread } from '../../../core/styled.ts';
import { cellWidth, codeLine, widthOf } from '../../../core/text.ts';
import { type RawPath, readable, toRaw } from '../../../drivers/git/git.ts';
import type { FileMark } from '../../../features/files/listing.ts';
import { highlighted } from '../../kit/list.ts';
import { withMatches } from '../../kit/marking.ts';
import { type Entry, type FileTree, isFolder, shownPath } from './tree.ts';

const MARK_COLORS: Record<FileMark, number> = {
  A: COLORS.green,
  '?': COLORS.green,
  M: COLORS.yellow,
  D: COLORS.red,
  U: COLORS.red,
};

/** Undefined for a name that is not UTF-8, which no other program can be told. */
export function absolutePath(root: string, path: RawPath): string | undefined {
  return toRaw(readable(path)) === path ? `${root}/${readable(path)}` : undefined;
}

export function dropCells(line: Line, count: number): Line {
  let left = count;
  return line.map(({ text, style }) => {
    let start = 0;
    for (const character of left > 0 ? text : '') {
      if (left <= 0) break;
      left -= cellWidth(character);
      start += character.length;
    }
    // Half of a wide character leaves a gap.
    return { text: (start && left < 0 ? ' ' : '') + text.slice(start), style };
  });
}

/** The end of a path says more than its start. */
export function keepEnd(line: Line, width: number): Line {
  const excess = lineWidth(line) - width;
  return excess > 0 ? [span('…', DIM), ...dropCells(line, excess + 1)] : line;
}

export interface RowContext {
  tree: FileTree;
  root: string;
  query: string;
  width: number;
}

function matchRow({ path, match }: Entry, style: Style, { query, width }: RowContext): Line {
  const place = keepEnd([span(shownPath(path), { ...style, fg: COLORS.cyan })], Math.floor(width * 0.4));
  if (!match?.line) return [...place, span(' past the part shown', DIM)];
  const label = [...place, span(`:${match.line} `, DIM)];
  const text = codeLine(match.text);
  const hit = literalPattern(codeLine(query)).exec(text);
  const room = width - lineWidth(label);
  const lead = widthOf(text.slice(0, hit?.index ?? 0));
  const skipped = lead + widthOf(hit?.[0] ?? '') < room ? 0 : Math.max(0, lead - Math.floor(room / 4));
  const shown = dropCells(withMatches([{ text, style: { bold: style.bold } }], query), skipped);
  return [...label, ...(skipped ? [span('…', DIM)] : []), ...shown];
}

export function drawEntry(entry: Entry, isSelected: boolean, context: RowContext): Line {
  const { tree, root, width } = context;
  const { path, parent = '', depth = 0, hits } = entry;
  const style: Style = { bold: isSelected, link: absolutePath(root, path) };
  if (entry.match) return matchRow(entry, style, context);
  const indent = '  '.repeat(Math.min(depth, Math.floor(width / 5)));
  const name = shownPath(path.slice(parent.length));
  if (isFolder(entry)) {
    const arrow = span(`${indent}${tree.isUnfolded(path) ? '▾' : '▸'} `, DIM);
    const dot = tree.holdsChanges(path) ? [span('•', { fg: COLORS.yellow })] : [];
    return spread([arrow, span(name, { ...style, fg: COLORS.blue })], dot, width);
  }
  const mark = tree.markOf(path);
  const fg = mark && MARK_COLORS[mark];
  const label = span(name, { ...style, fg });
  const left = hits ? keepEnd(highlighted(label, hits), width - (mark ? 2 : 0)) : [span(`${indent}  `), label];
  return spread(left, mark ? [span(mark, { fg })] : [], width);
}
