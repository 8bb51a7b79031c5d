import { BOLD, COLORS, columnise, DIM, joined, type Line, lineWidth, span } from '../../core/styled.ts';
import {
  costLegend,
  dayAfter,
  GROUPINGS,
  type Grouping,
  type Spend,
  tokenCount,
  type UsageGroup,
  type UsageReport,
} from '../../core/usage.ts';
import { GROUPING_TITLES, gaugeRows, spendRows } from '../../features/usage/format.ts';
import type { Series } from './usage-chart.ts';

export type Measure = 'cost' | 'tokens';

const MAX_CHART_DAYS = 730;
const MIN_CHART_DAYS = 7;
const MAX_BAR_WIDTH = 30;
const TOKEN_UNITS = ['', 'Thousand ', 'Million ', 'Billion '];

function amountOf(spend: Spend, measure: Measure): number {
  return measure === 'cost' ? (spend.costUsd ?? 0) : tokenCount(spend);
}

export function indented(line: Line): Line {
  return [span(' '), ...line];
}

/** Every day of the period, those with no use too. Without a period, from the first day of use. */
export function dailySeries(
  report: UsageReport,
  period: number | undefined,
  measure: Measure,
): Series & { title: string } {
  const days = new Map(report.days.map((day) => [day.key, amountOf(day, measure)]));
  const first = report.days.find(({ key }) => key)?.key ?? report.today;
  const sinceFirst = (Date.parse(report.today) - Date.parse(first)) / 86_400_000 + 1;
  const length = period ?? Math.max(MIN_CHART_DAYS, Math.min(MAX_CHART_DAYS, sinceFirst || 0));
  const dates = Array.from({ length }, (_, index) => dayAfter(report.today, index + 1 - length));
  const amounts = dates.map((date) => days.get(date) ?? 0);
  const power = measure === 'cost' ? 0 : Math.min(3, Math.floor(Math.log10(Math.max(1, ...amounts)) / 3));
  return {
    title: measure === 'cost' ? 'Dollars a day' : `${TOKEN_UNITS[power]}tokens a day`.replace(/^t/, 'T'),
    labels: dates.map((date) => date.slice(5)),
    values: amounts.map((amount) => amount / 1000 ** power),
  };
}

export function gaugeLines(report: UsageReport, most: number, columns: number): Line[] {
  const rows = gaugeRows(report);
  const shown = rows.length > most ? rows.slice(0, Math.max(0, most - 1)) : rows;
  const rest =
    rows.length > most ? [[span(`and ${rows.length - shown.length} more, with less context used`, DIM)]] : [];
  return [...columnise(shown, columns - 2), ...rest].map(indented);
}

function tabOf(grouping: Grouping): string {
  return ` ${GROUPING_TITLES[grouping]} `;
}

export function tabsLine(current: Grouping): Line {
  return GROUPINGS.map((grouping) => span(tabOf(grouping), grouping === current ? { ...BOLD, inverse: true } : DIM));
}

export function tabAt(x: number): Grouping | undefined {
  return GROUPINGS.find(
    (_, index) =>
      x <
      GROUPINGS.slice(0, index + 1)
        .map(tabOf)
        .join('').length,
  );
}

export function legendLine({ totals }: UsageReport): Line {
  return [span(`${costLegend(totals)} `, DIM)];
}

/** Headings, each group and the total. Where there is room, a bar compares each group with the largest. */
export function tableLines(groups: UsageGroup[], totals: Spend, measure: Measure, columns: number): Line[] {
  const lines = columnise(spendRows('', groups, totals), columns - 2);
  const room = Math.min(MAX_BAR_WIDTH, columns - 4 - lineWidth(lines[0] ?? []));
  const largest = Math.max(Number.MIN_VALUE, ...groups.map((group) => amountOf(group, measure)));
  return lines.map((line, index) => {
    const group = groups[index - 1];
    const length = group && room > 4 ? Math.ceil((amountOf(group, measure) / largest) * room) : 0;
    return indented(joined([line, length ? [span('━'.repeat(length), { fg: COLORS.cyan })] : []], '  '));
  });
}
