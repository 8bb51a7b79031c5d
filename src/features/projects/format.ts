import { changesLine, conflictsLine } from '../../core/marks.ts';
import type { TaskSummary } from '../../core/model.ts';
import type { Terminal } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { BOLD, COLORS, DIM, joined, type Line, span, table, toAnsi } from '../../core/styled.ts';
import { excerpt, plural } from '../../core/text.ts';
import type { Divergence, Upstream } from '../../drivers/git/divergence.ts';
import { stateLine, taskTable } from '../tasks/format.ts';
import type { CheckoutState, ProjectState, Standing } from './state.ts';

function divergenceLine({ ahead, behind }: Divergence, level: string): Line {
  if (!ahead && !behind) return [span(level, DIM)];
  return joined([ahead ? [span(`↑${ahead}`)] : [], behind ? [span(`↓${behind}`, { fg: COLORS.yellow })] : []]);
}

function upstreamLine(upstream: Upstream | null): Line {
  if (!upstream) return [span('no upstream', DIM)];
  const { ahead, behind } = upstream;
  if (ahead === null || behind === null) return [span('gone', { fg: COLORS.yellow })];
  return divergenceLine({ ahead, behind }, 'in sync');
}

export function namedUpstreamLine(upstream: Upstream | null): Line {
  return joined([upstream ? [span(upstream.name, DIM)] : [], upstreamLine(upstream)]);
}

export const STANDING_HEADS = ['LINES', 'BASE', 'UPSTREAM', 'CLASH'];

/** One cell for each of `STANDING_HEADS`. */
export function standingCells(task: TaskSummary, standing: Standing | undefined): Line[] {
  return [
    changesLine(task.changes),
    standing?.againstBase ? divergenceLine(standing.againstBase, 'level') : [],
    standing && task.branch ? upstreamLine(standing.upstream) : [],
    conflictsLine(task.conflicts),
  ];
}

export function checkoutLine(checkout: CheckoutState | null): Line {
  if (!checkout) return [span('A bare repository, with no main checkout', DIM)];
  const { branch, head, uncommitted, operation, upstream } = checkout;
  const warning = { fg: COLORS.yellow };
  const parts = [
    [branch ? span(branch, { fg: COLORS.green }) : span(`detached at ${head?.slice(0, 7)}`, warning)],
    operation ? [span(`${operation} in progress`, { fg: COLORS.red })] : [],
    [uncommitted ? span(plural(uncommitted, 'uncommitted file'), warning) : span('clean', DIM)],
    branch ? namedUpstreamLine(upstream) : [],
  ];
  return joined(parts, ' · ');
}

export function projectLine({ name, path, checkout }: ProjectState): Line {
  return [span(name, { fg: COLORS.cyan, bold: true }), span(`  ${abbreviateHome(checkout?.path ?? path)}`, DIM)];
}

export function projectSheet(state: ProjectState, terminal: Terminal): string {
  const heads = ['ID', 'STATE', 'TITLE', 'BRANCH', ...STANDING_HEADS].map((name) => [span(name, DIM)]);
  const rows = state.tasks.map((task) => [
    [span(String(task.id))],
    stateLine(task),
    [span(excerpt(task.title, 60), BOLD)],
    [span(task.branch ?? '', DIM)],
    ...standingCells(task, task),
  ]);
  const top = [projectLine(state), checkoutLine(state.checkout)].map((line) => toAnsi(line, terminal));
  const tasks = rows.length ? table([heads, ...rows], terminal) : taskTable([], terminal);
  return [...top, '', tasks].join('\n');
}
