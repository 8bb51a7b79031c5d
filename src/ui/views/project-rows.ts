import type { TaskSummary } from '../../core/model.ts';
import { BOLD, DIM, fit, joined, type Line, lineWidth, span, spread } from '../../core/styled.ts';
import { excerpt, plural } from '../../core/text.ts';
import { namedUpstreamLine, STANDING_HEADS, standingCells } from '../../features/projects/format.ts';
import type { ProjectState, Standing } from '../../features/projects/state.ts';
import { conflictSpan, fileLabel, rivalOf } from '../../features/radar/format.ts';
import { cursorBar } from '../kit/list.ts';
import { rule } from '../kit/sheets.ts';
import { type AgentItem, ageSpan, detailSpan, glyphSpan } from './agents.ts';

/** `standing` is missing for a task that was made since git was last read. */
export type ProjectRow = AgentItem & { task: TaskSummary; standing?: Standing };

const MAX_TITLE_WIDTH = 48;
const MIN_DETAIL_WIDTH = 12;
/** More than a line has room for. */
const MAX_FILES = 100;
const GAP = '  ';

const titleOf = ({ task }: ProjectRow): string => (task.pinned ? '▲ ' : '') + excerpt(task.title, 100);
const cellsOf = ({ task, standing }: ProjectRow): Line[] => [[ageSpan(task)], ...standingCells(task, standing)];

/** Columns as wide as their widest cell. One that is empty in every row is left out. */
export function layOut(
  rows: ProjectRow[],
  columns: number,
): { head: Line; draw(row: ProjectRow, isSelected: boolean): Line } {
  const heads = ['FOR', ...STANDING_HEADS].map((name) => [span(name, DIM)]);
  const cells = rows.map(cellsOf);
  const widths = heads.map((head, column) => {
    const widest = Math.max(0, ...cells.map((row) => lineWidth(row[column] ?? [])));
    return widest && Math.max(widest, lineWidth(head));
  });
  const figures = (row: Line[]): Line =>
    joined(
      row.map((cell, column) => fit(cell, widths[column] ?? 0)),
      GAP,
    );
  const room = columns - 1 - lineWidth(figures(heads)) - 5;
  const widestTitle = Math.min(MAX_TITLE_WIDTH, Math.max(4, ...rows.map((row) => lineWidth([span(titleOf(row))]))));
  const titleWidth = Math.min(widestTitle, Math.ceil(room * 0.6));
  const hasDetail = room - titleWidth - GAP.length >= MIN_DETAIL_WIDTH;
  const line = (lead: Line, title: Line, detail: Line, row: Line[]): Line => {
    const words = hasDetail ? [...fit(title, titleWidth), span(GAP), ...detail] : title;
    return spread([...lead, ...words], [span(' '), ...figures(row)], columns - 1);
  };
  return {
    head: line([span('   ')], [span('TASK', DIM)], [span('ACTIVITY', DIM)], heads),
    draw: (row, isSelected) =>
      line(
        [cursorBar(isSelected), glyphSpan(row), span(' ')],
        [span(titleOf(row), isSelected ? BOLD : undefined)],
        [detailSpan(row)],
        cellsOf(row),
      ),
  };
}

/** What the selected task's row has no room for. */
export function detailsOf(row: ProjectRow, { conflicts }: ProjectState, columns: number): Line[] {
  const { task, standing } = row;
  const base = standing?.againstBase;
  const facts = [
    [span(task.branch ?? (task.stage === 'backlog' ? 'Not started' : 'Works in the main checkout'))],
    base ? [span(`${base.ahead} ahead of ${base.name}, ${base.behind} behind`, DIM)] : [],
    standing && task.branch ? namedUpstreamLine(standing.upstream) : [],
    task.changes?.files ? [span(plural(task.changes.files, 'file'), DIM)] : [],
  ];
  const clashes = conflicts
    .filter(({ tasks }) => task.conflicts && tasks.includes(task.id))
    .map((entry): Line => {
      const files = entry.files.slice(0, MAX_FILES).map(fileLabel).join(', ');
      return [conflictSpan(entry), span(` ${rivalOf(entry, task.id)}: `), span(files, DIM)];
    });
  const lines = [joined(facts, ' · '), [detailSpan(row)], ...clashes];
  return [rule(`${task.id}  ${excerpt(task.title, 200)}`, columns), ...lines.map((line) => [span(' '), ...line])];
}
