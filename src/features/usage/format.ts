import type { Terminal } from '../../core/operation.ts';
import { BOLD, DIM, type Line, type Style, span, table, toAnsi } from '../../core/styled.ts';
import { age, excerpt } from '../../core/text.ts';
import {
  costLegend,
  type Grouping,
  gauge,
  SPEND_HEADINGS,
  type Spend,
  spendCells,
  type UsageReport,
} from '../../core/usage.ts';

export const GROUPING_TITLES: Record<Grouping, string> = {
  day: 'Day',
  project: 'Project',
  task: 'Task',
  model: 'Model',
};

const WINDOW_NAMES = new Map([
  ['five_hour', '5-hour limit'],
  ['seven_day', 'Weekly limit'],
]);
const GAUGE_WIDTH = 20;
const FIGURE_WIDTH = 6;

/** A name, a gauge and a note for each rate limit, then for each running task's context. */
export function gaugeRows({ limits, contexts }: UsageReport): Line[][] {
  const row = (name: string, percent: number, note: string): Line[] => [
    [span(excerpt(name, 40))],
    gauge(percent, GAUGE_WIDTH),
    [span(note, DIM)],
  ];
  const reset = (at: number): string => `resets in ${age(Math.max(60_000, at - Date.now()))}`;
  return [
    ...limits.map(({ window, usedPercent, resetsAt }) =>
      row(WINDOW_NAMES.get(window) ?? window.replaceAll('_', ' '), usedPercent, reset(resetsAt)),
    ),
    ...contexts.map(({ task, title, usedPercent }) => row(`${task} ${title}`, usedPercent, 'of its context')),
  ];
}

/** Headings, a row for each group, and the total. The figures are aligned to the right. */
export function spendRows(title: string, groups: (Spend & { name: string })[], totals: Spend): Line[][] {
  const rows: [name: string, figures: string[], style?: Style][] = [
    [title, SPEND_HEADINGS, DIM],
    ...groups.map((group): [string, string[]] => [excerpt(group.name, 60), spendCells(group)]),
    ['Total', spendCells(totals), BOLD],
  ];
  const widths = SPEND_HEADINGS.map((_, column) =>
    Math.max(FIGURE_WIDTH, ...rows.map(([, figures]) => figures[column]?.length ?? 0)),
  );
  return rows.map(([name, figures, style]) =>
    [name, ...figures.map((figure, column) => figure.padStart(widths[column] ?? 0))].map((text) => [span(text, style)]),
  );
}

export function formatUsage(report: UsageReport & { by: Grouping }, terminal: Terminal): string {
  const groups = report[`${report.by}s`];
  const spend = groups.length
    ? table(spendRows(GROUPING_TITLES[report.by], groups, report.totals), terminal)
    : 'No usage found. It is read from the transcripts of Claude Code sessions.';
  const legend = costLegend(report.totals);
  const parts = [spend, legend && toAnsi([span(legend, DIM)], terminal), table(gaugeRows(report), terminal)];
  return parts.filter(Boolean).join('\n\n');
}
