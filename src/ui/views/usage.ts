import { messageOf } from '../../core/errors.ts';
import { BOLD, DIM, type Line, span, spread } from '../../core/styled.ts';
import { compact, costLabel, GROUPINGS, type Grouping, tokenCount, type UsageReport } from '../../core/usage.ts';
import { Rereader } from '../kit/rereader.ts';
import type { Host, Size, View } from '../kit/view.ts';
import type { lineChart } from './usage-chart.ts';
import {
  dailySeries,
  gaugeLines,
  indented,
  legendLine,
  type Measure,
  tabAt,
  tableLines,
  tabsLine,
} from './usage-draw.ts';

/** In days. Undefined is all of them. */
const PERIODS = [30, 90, undefined, 7];
const CHART_ROWS = { least: 6, most: 16, share: 0.36 };
const MIN_CHART_COLUMNS = 30;
const GAUGES_SHARE = 0.2;
const WHEEL_ROWS = 3;

export function usageView(host: Host): View<'usage'> {
  const closing = new AbortController();
  let shown: { report: UsageReport; period: number | undefined; chart: typeof lineChart } | undefined;
  let period = PERIODS[0];
  let grouping: Grouping = 'day';
  let measure: Measure = 'cost';
  let status = 'Reading transcripts…';
  let hasStarted = false;
  let drawn = { key: '', lines: [] as Line[] };
  let [top, height, tabsRow] = [0, 1, -1];

  const reader = new Rereader(host, async () => {
    const onNotice = (message: string): void => {
      status = message;
      host.redraw();
    };
    const asked = period;
    const report = await host.client('usage', { days: asked }, { signal: closing.signal, onNotice });
    shown = { report, period: asked, chart: (await import('./usage-chart.ts')).lineChart };
  });
  const read = (): void =>
    void reader.now().catch((error) => {
      status = messageOf(error);
      if (shown) host.flash(status);
      host.redraw();
    });
  const group = (next: Grouping | undefined): void => {
    [grouping, top] = [next ?? grouping, 0];
  };
  const step = (by: number): void => group(GROUPINGS.at((GROUPINGS.indexOf(grouping) + by) % GROUPINGS.length));
  const scroll = (rows: number): void => {
    top += rows;
  };

  function chartLines({ report, period, chart }: NonNullable<typeof shown>, { rows, columns }: Size): Line[] {
    const size = { rows: Math.min(CHART_ROWS.most, Math.floor(rows * CHART_ROWS.share)), columns: columns - 1 };
    if (size.rows < CHART_ROWS.least || columns < MIN_CHART_COLUMNS) return [];
    // An unknown cost must not be drawn as a line at zero.
    const series = dailySeries(report, period, report.totals.costUsd === null ? 'tokens' : measure);
    const key = JSON.stringify([series, size]);
    if (key !== drawn.key) drawn = { key, lines: [indented([span(series.title, DIM)]), ...chart(series, size)] };
    return drawn.lines;
  }

  return {
    name: 'usage',
    handlers: {
      nextGrouping: () => step(1),
      previousGrouping: () => step(-1),
      period() {
        [period, top] = [PERIODS[(PERIODS.indexOf(period) + 1) % PERIODS.length], 0];
        read();
      },
      measure() {
        measure = measure === 'cost' ? 'tokens' : 'cost';
      },
      down: () => scroll(1),
      up: () => scroll(-1),
      pageDown: () => scroll(height),
      pageUp: () => scroll(-height),
      reload: read,
      close: () => host.close(),
    },

    async refresh() {
      // The first read may have every transcript to go through, so the popup opens without it.
      if (shown) await reader.refresh();
      else if (!hasStarted) read();
      hasStarted = true;
    },

    draw(size) {
      const { rows, columns } = size;
      if (!shown) return { lines: [[], indented([span(status, DIM)])] };
      const { report } = shown;
      const periodName = shown.period ? `Last ${shown.period} days` : 'All time';
      const gauges = gaugeLines(report, Math.max(3, Math.floor(rows * GAUGES_SHARE)), columns);
      const heading = indented([span(periodName, BOLD)]);
      if (!report.days.length) {
        const advice = shown.period ? `Press ${host.keyFor('period')} for another period.` : 'Run Claude Code first.';
        return { lines: [heading, ...gauges, [], indented([span(`No usage found. ${advice}`, DIM)])] };
      }
      const sum = [span(`${compact(tokenCount(report.totals))} tokens  `), span(`${costLabel(report.totals)} `, BOLD)];
      const above = [spread(heading, sum, columns), ...gauges, [], ...chartLines(shown, size)];
      const groups = grouping === 'day' ? report.days.toReversed() : report[`${grouping}s`];
      const [headings = [], ...body] = tableLines(groups, report.totals, measure, columns);
      const total = body.pop() ?? [];
      [tabsRow, height] = [above.length, Math.max(1, rows - above.length - 3)];
      top = Math.max(0, Math.min(top, body.length - height));
      const place = body.length > height ? `  ${top + 1}-${top + height} of ${body.length}` : '';
      const tabs = spread([...tabsLine(grouping), span(place, DIM)], legendLine(report), columns);
      return { lines: [...above, tabs, headings, ...body.slice(top, top + height), total] };
    },

    handle(event) {
      if (event.type === 'wheel') scroll(event.step * WHEEL_ROWS);
      if (event.type === 'click' && event.y === tabsRow) group(tabAt(event.x));
    },

    dispose() {
      closing.abort();
      reader.stop();
    },
  };
}
