import { PassThrough } from 'node:stream';
import blessed from 'blessed';
// @ts-expect-error: its typings are for the whole package, which takes ten times as long to load.
import LineChart from 'blessed-contrib/lib/widget/charts/line.js';
import { DIM, type Line } from '../../core/styled.ts';
import { parseScreen } from '../kit/ansi.ts';
import type { Size } from '../kit/view.ts';

export interface Series {
  labels: string[];
  values: number[];
}

/** What the widget keeps free around its canvas, in cells. */
const MARGIN = { columns: 6, rows: 2 };
/** Under the line: a gap, the axis and its labels. */
const AXIS_ROWS = 3;

/** The least of 1, 2, 5, 10, 20... that is not below `value`. */
function roundStep(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 5].find((factor) => factor * unit >= value) ?? 10) * unit;
}

/** blessed-contrib's line chart, drawn on a screen that nobody sees and read back as styled lines. */
export function lineChart({ labels, values }: Series, { rows, columns }: Size): Line[] {
  const highest = Math.max(...values, 0.01);
  const step = Math.max(0.01, roundStep(highest / Math.max(2.5, (rows - AXIS_ROWS) / 2)));
  // It draws the line half a row higher than its scale says.
  const maxY = highest * (1 + 1 / (rows - AXIS_ROWS + 1));
  const streams = { input: new PassThrough(), output: new PassThrough().resume() } as object;
  const screen = blessed.screen({ terminal: 'xterm-256color', ...streams });
  try {
    const chart = new LineChart({
      screen,
      width: columns + MARGIN.columns,
      height: rows + 1 + MARGIN.rows,
      maxY,
      numYLabels: maxY / step,
      xPadding: 14,
      xLabelPadding: 12,
      style: { line: 'cyan', text: 'normal', baseline: 'normal' },
    });
    screen.append(chart);
    chart.setData([{ x: labels, y: values }]);
    const lines = parseScreen(chart.ctx.canvas.frame().split('\n').slice(0, rows));
    return lines.map((line) => line.map((part) => (part.style?.fg === undefined ? { ...part, style: DIM } : part)));
  } finally {
    screen.destroy();
  }
}
