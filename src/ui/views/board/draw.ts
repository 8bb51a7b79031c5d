import { changesLine, conflictsLine, markSpan } from '../../../core/marks.ts';
import { isLive, STAGES, type TaskSummary } from '../../../core/model.ts';
import {
  BOLD,
  COLORS,
  DIM,
  fit,
  joined,
  type Line,
  lineWidth,
  type Style,
  span,
  spread,
} from '../../../core/styled.ts';
import { displayable, excerpt, widthOf, wrap } from '../../../core/text.ts';
import { cursorBar } from '../../kit/list.ts';
import { withMatches } from '../../kit/marking.ts';
import type { Size } from '../../kit/view.ts';
import { ageSpan, detailSpan, gaugesLine, progressLine, tallyLine, taskItem } from '../agents.ts';
import type { Cards } from './cards.ts';

export const COLUMN_NAMES = ['Backlog', 'Running', 'Review', 'Done'];
/** Any narrower, and one column is shown at a time. */
const ALL_COLUMNS_FROM = 72;
/** The bar, the mark and a space. */
const INDENT = 3;
const BAR_CELLS = 5;
const TAG_COLORS = { bug: COLORS.red, feature: COLORS.green, chore: COLORS.blue, epic: COLORS.magenta };

export interface Drawn {
  lines: Line[];
  /** What is at a cell. */
  at(x: number, y: number): { column: number; task?: TaskSummary } | undefined;
}

function progressBar({ epic }: TaskSummary): Line {
  if (!epic?.total) return [];
  const filled = Math.floor((BAR_CELLS * epic.done) / epic.total);
  return [span('━'.repeat(filled), { fg: COLORS.green }), span('─'.repeat(BAR_CELLS - filled), DIM)];
}

function hasDetail({ stage, detail }: TaskSummary): boolean {
  return !!detail || (stage !== 'backlog' && stage !== 'done');
}

function titleOf(task: TaskSummary): string {
  return displayable(`${task.pinned ? '▲ ' : ''}${task.title.slice(0, 400)}`);
}

function heightOf(task: TaskSummary, width: number): number {
  return (widthOf(titleOf(task)) > width - INDENT ? 4 : 3) + +hasDetail(task);
}

function drawCard(cards: Cards, task: TaskSummary, width: number, showsProject: boolean): Line[] {
  const isSelected = task === cards.current;
  const isMarked = cards.marks.has(task.id);
  const title = titleOf(task);
  const [first = ''] = wrap(title, width - INDENT);
  const style: Style = { bold: isSelected, inverse: isMarked };
  const titled = (text: string): Line =>
    (cards.filter.query ?? '').split(' ').reduce((line, word) => withMatches(line, word), [span(text, style)]);
  const rest = widthOf(title) > width - INDENT ? [titled(title.slice(first.length).trimStart())] : [];
  const facts = joined([
    [span(`#${task.id}`, DIM)],
    progressLine(task),
    task.epic?.total ? progressBar(task) : task.tag ? [span(task.tag, { fg: TAG_COLORS[task.tag] })] : [],
    task.plan ? [span('▸', DIM)] : [],
    conflictsLine(task.conflicts),
    task.epic?.total ? [] : changesLine(task.changes),
    showsProject ? [span(task.project, { fg: COLORS.cyan })] : [],
  ]);
  // What goes on inside an epic is seen from outside it.
  const inside = task.epic ? tallyLine(cards.descendantsOf(task)) : [];
  const detail = hasDetail(task) ? [joined([inside, [detailSpan(taskItem(task))]], '  ')] : [];
  const hasAge = task.stage !== 'backlog' && lineWidth(facts) + 4 <= width - INDENT;
  const body = [...rest, spread(facts, hasAge ? [ageSpan(task)] : [], width - INDENT), ...detail];
  const bar = cursorBar(isSelected);
  const mark = task.stage === 'done' && !isLive(task.activity) ? span('✓', DIM) : markSpan(task);
  return [
    [bar, mark, span(isMarked ? '*' : ' ', BOLD), ...titled(first)],
    ...body.map((line) => [bar, span('  '), ...line]),
    [],
  ];
}

function columnTitle(cards: Cards, index: number, letters?: number): Line {
  const isCurrent = index === cards.column;
  const name = COLUMN_NAMES[index]?.slice(0, isCurrent ? undefined : letters);
  const count = span(` ${cards.columns[index]?.items.length}`, DIM);
  return [span(` ${name}`, isCurrent ? { fg: COLORS.magenta, bold: true } : BOLD), count];
}

export function drawColumns(cards: Cards, { rows, columns }: Size, showsProject: boolean): Drawn {
  const isWide = columns >= ALL_COLUMNS_FROM;
  const indexes = isWide ? [...STAGES.keys()] : [cards.column];
  const width = Math.floor(columns / indexes.length);
  const lists = indexes.map(
    (index) =>
      cards.columns[index]?.window(
        rows - 1,
        ({ task }) => heightOf(task, width - 1),
        ({ task }) => drawCard(cards, task, width - 1, showsProject),
      ) ?? [],
  );
  const titles = (letters?: number): Line[] => STAGES.map((_, index) => columnTitle(cards, index, letters));
  const tabs = isWide
    ? titles().map((title) => fit(title, width))
    : ([titles(), titles(3)].find((all) => lineWidth(all.flat()) <= columns) ?? titles(1));
  const row = (y: number): Line => lists.flatMap((list) => [...fit(list[y]?.line ?? [], width - 1), span(' ')]);
  return {
    lines: [tabs.flat(), ...Array.from({ length: Math.max(0, rows - 1) }, (_, y) => row(y))],
    at(x, y) {
      const slot = Math.floor(x / width);
      const column = y ? indexes[slot] : tabs.findIndex((_, index) => x < lineWidth(tabs.slice(0, index + 1).flat()));
      const hit = lists[slot]?.[y - 1];
      if (column === undefined || column < 0 || y < 0 || y >= rows) return undefined;
      return { column, task: hit?.line.length ? hit.item.task : undefined };
    },
  };
}

/** Where the board is, what narrows it, and who needs what. In a split it is also the border that shows the focus. */
export function drawHeading(cards: Cards, columns: number, hasFocus: boolean | undefined): Line {
  const { project, tag, needsMe, query } = cards.filter;
  const path = ['Tasks', ...cards.pathTo(cards.epic).map(({ title }) => excerpt(title, 30))];
  const place = (columns < ALL_COLUMNS_FROM ? path.slice(-1) : path).join(' › ');
  const [line, style] = hasFocus ? ['━', { fg: COLORS.cyan, bold: true }] : ['─', DIM];
  const notes = [
    project,
    tag,
    needsMe && 'needs me',
    query && `/${query}`,
    cards.marks.size && `${cards.marks.size} marked`,
  ];
  const left = joined([
    [span(line, style)],
    [span(place, hasFocus === undefined ? BOLD : style)],
    progressLine(cards.epic),
    cards.epic?.epic?.unattended ? [span('unattended', DIM)] : [],
    ...notes.map((note) => (note ? [span(`[${note}]`, { fg: COLORS.yellow })] : [])),
  ]);
  const counts = tallyLine(cards.descendantsOf(cards.epic).filter((task) => !project || task.project === project));
  const right = counts.length ? [span(' '), ...counts, span(` ${line}`, style)] : [];
  const room = columns - lineWidth(left) - lineWidth(right) - 1;
  return room < 0 ? fit(left, columns) : [...left, span(` ${line.repeat(room)}`, style), ...right];
}

/** What the selected card has no room for. */
export function drawSelected(cards: Cards, columns: number): Line[] {
  const task = cards.current;
  if (!task) return [[], []];
  const epic = cards.get(task.parent);
  const title = [span(` ${excerpt(task.title, 200)}`, BOLD)];
  const place = epic && epic !== cards.epic ? [span(`in ${excerpt(epic.title, 40)}`, DIM)] : [];
  const branch = task.branch ? [span(task.branch, { fg: COLORS.cyan })] : [];
  return [
    fit(joined([title, place, branch], '  '), columns - 1),
    spread([span(' '), detailSpan(taskItem(task))], gaugesLine(task), columns - 1),
  ];
}
