import { conflictsLine, markSpan } from '../../core/marks.ts';
import type { TaskSummary } from '../../core/model.ts';
import { BOLD, COLORS, DIM, fit, joined, type Line, lineWidth, type Span, span, spread } from '../../core/styled.ts';
import { age, ago, excerpt } from '../../core/text.ts';
import type { LoggedCommit, Ref } from '../../drivers/git/history.ts';
import { cursorBar, highlighted } from '../kit/list.ts';
import { rule } from '../kit/sheets.ts';
import { COMMIT_GLYPH, MERGE_GLYPH } from './graph-lanes.ts';
import type { GraphRow } from './graph-log.ts';

/** What points at a commit. A task stands for its branch. */
export interface Labels {
  tasks: TaskSummary[];
  refs: Ref[];
}

const LANE_COLORS = [COLORS.green, COLORS.blue, COLORS.magenta, COLORS.cyan, COLORS.yellow];
const REF_COLORS = { branch: COLORS.green, remote: COLORS.cyan, tag: COLORS.yellow };
const NODE = new RegExp(`[${COMMIT_GLYPH}${MERGE_GLYPH}]`);
const LABELS_SHARE = 0.6;
const COLUMNS_FOR_AUTHOR = 100;
const AUTHOR_WIDTH = 16;

export function labelsByCommit(refs: Ref[], tasks: TaskSummary[]): Map<string, Labels> {
  const byBranch = new Map(tasks.map((task) => [task.branch, task]));
  const labels = new Map<string, Labels>();
  for (const ref of refs) {
    const own = labels.get(ref.commit) ?? { tasks: [], refs: [] };
    const task = ref.kind === 'branch' && byBranch.get(ref.name);
    if (task) own.tasks.push(task);
    else own.refs.push(ref);
    labels.set(ref.commit, own);
  }
  return labels;
}

/** `query` is in lower case. */
export function isMatch({ id, subject, author }: LoggedCommit, labels: Labels | undefined, query: string): boolean {
  const has = (text: string | null): boolean => !!text?.toLowerCase().includes(query);
  if (has(subject) || has(author) || (query.length >= 4 && id.startsWith(query))) return true;
  return (
    !!labels &&
    (labels.refs.some(({ name }) => has(name)) || labels.tasks.some((task) => has(task.title) || has(task.branch)))
  );
}

function lanesLine(lanes: string, width: number): Line {
  const node = lanes.search(NODE);
  // A commit beyond the last lane that fits is drawn at the edge.
  const text = node < width ? lanes.slice(0, width).padEnd(width) : `${lanes.slice(0, width - 2)}…${lanes[node]}`;
  return [...text].map((character, x) => {
    const lane = Math.floor((character === '─' ? node : x) / 2);
    return { text: character, style: { fg: LANE_COLORS[lane % LANE_COLORS.length] } };
  });
}

/** As many as fit, and a count of the rest. Branches come before tasks, since new tasks crowd their base's commit. */
function labelsLine(labels: Labels | undefined, room: number): Line {
  if (!labels) return [];
  const refLine = ({ name, kind }: Ref): Line => [span(name, { fg: REF_COLORS[kind], bold: kind === 'branch' })];
  const taskLine = (task: TaskSummary): Line =>
    joined([[markSpan(task)], [span(excerpt(task.title, 32), BOLD)], conflictsLine(task.conflicts)]);
  const [first, ...refs] = labels.refs.map(refLine);
  const all = [...(first ? [first] : []), ...labels.tasks.map(taskLine), ...refs];
  const fitting = all.findIndex((_, index) => index && lineWidth(joined(all.slice(0, index + 1), ', ')) > room);
  const shown = fitting === -1 ? all : [...all.slice(0, fitting), [span(`+${all.length - fitting}`, DIM)]];
  return [span('(', DIM), ...joined(shown, ', '), span(')', DIM)];
}

function withHits(text: Span, query: string): Line {
  const start = query ? text.text.toLowerCase().indexOf(query) : -1;
  return highlighted(text, start === -1 ? [] : Array.from({ length: query.length }, (_, index) => start + index));
}

export interface RowLook {
  columns: number;
  lanesWidth: number;
  query: string;
}

export function drawCommit(row: GraphRow, labels: Labels | undefined, isSelected: boolean, look: RowLook): Line {
  const { columns, lanesWidth, query } = look;
  const { id, subject, author, at } = row.commit;
  const left = joined([
    [cursorBar(isSelected), span(id.slice(0, 7), DIM)],
    lanesLine(row.lanes, lanesWidth),
    labelsLine(labels, (columns - lanesWidth - 16) * LABELS_SHARE),
    withHits(span(subject, isSelected ? BOLD : undefined), query),
  ]);
  const who = columns < COLUMNS_FOR_AUTHOR ? [] : fit(withHits(span(author, DIM), query), AUTHOR_WIDTH);
  return spread(left, joined([who, [span(age(Date.now() - at).padStart(5), DIM)]]), columns - 1);
}

export const DETAIL_ROWS = 3;

export function commitDetails(
  commit: LoggedCommit,
  labels: Labels | undefined,
  title: string,
  columns: number,
): Line[] {
  const facts = [[span(`${commit.id.slice(0, 12)} · ${commit.author} · ${ago(commit.at)}`, DIM)]];
  const room = columns - lineWidth(facts.flat()) - 10;
  return [
    rule(title, columns),
    [span(` ${commit.subject}`)],
    [span(' '), ...joined([...facts, labelsLine(labels, room)])],
  ];
}
