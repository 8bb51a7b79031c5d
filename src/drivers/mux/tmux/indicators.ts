import type { Mark } from '../../../core/marks.ts';
import { script } from './panes.ts';
import type { TmuxCommand } from './server.ts';

const STOCK_WINDOW_FORMAT = '#I:#W#{?window_flags,#{window_flags}, }';
const ICON_WINDOW_FORMAT = '#I:#{?@bough-icon,#{@bough-icon} ,}#W#{?window_flags,#{window_flags}, }';

/** No colours: they would clash with some status lines, and every state has its own glyph. */
export function summaryText(counts: { mark: Mark; count: number }[]): string {
  return counts.map(({ mark, count }) => `${mark.glyph} ${count}`).join('  ');
}

export function setSummary(summary: string): TmuxCommand {
  return ['set-option', '-g', '@bough-summary', summary];
}

export function setIcon(window: string, icon: string): TmuxCommand {
  return ['set-option', '-w', '-t', window, '@bough-icon', icon];
}

/** Shows the icon in a task's own window, but only where the user has kept tmux's stock format. */
export function showIconByDefault(window: string): TmuxCommand[] {
  const stock = STOCK_WINDOW_FORMAT.replace(/[#,}]/g, '#$&');
  return ['window-status-format', 'window-status-current-format'].map((option) => [
    ...['if-shell', '-F', '-t', window, `#{==:#{${option}},${stock}}`],
    script([['set-option', '-w', '-t', window, option, ICON_WINDOW_FORMAT]]),
  ]);
}
