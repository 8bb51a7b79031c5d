import type { Keys } from '../../core/keys.ts';
import { CONFLICT_MARKS, MARKS, markStyle } from '../../core/marks.ts';
import { BOLD, COLORS, type Line, span } from '../../core/styled.ts';
import { pad, widthOf } from '../../core/text.ts';
import { FIELD_KEYS } from '../../core/view-keys.ts';
import { type Binding, hintLine, keyLabel } from './bindings.ts';
import type { Host, Sheet } from './view.ts';

const SCROLL_STEPS: Record<string, number> = { j: 1, down: 1, k: -1, up: -1, space: 10, pagedown: 10, pageup: -10 };
const NARROW_COLUMNS = 50;

export function helpSheet(host: Host, bindings: Binding[]): Sheet {
  let tmux: Keys | undefined;
  let top = 0;
  // Outside tmux there are none to list.
  host.client('tmux keys', {}).then(
    (keys) => {
      tmux = keys;
      host.redraw();
    },
    () => {},
  );

  return {
    draw({ rows, columns }) {
      const section = (title: string, entries: [string[], string][]): Line[] => {
        const shown = (keys: string[]): string =>
          keys
            .slice(0, columns < NARROW_COLUMNS ? 1 : 3)
            .map(keyLabel)
            .join(' ');
        const width = Math.max(...entries.map(([keys]) => widthOf(shown(keys))));
        const lines = entries.map(([keys, label]) => [
          span(` ${pad(shown(keys), width)} `, { fg: COLORS.cyan }),
          span(` ${label}`),
        ]);
        return [[span(` ${title}`, BOLD)], ...lines, []];
      };
      const bound = tmux?.keys.filter(({ state }) => state === 'bound') ?? [];
      const lines = [
        ...section(
          'Keys',
          bindings.map(({ keys, label }) => [keys, label]),
        ),
        ...(bound.length
          ? section(
              `Anywhere, after ${tmux?.prefix}`,
              bound.map(({ key, label }) => [[key ?? ''], label]),
            )
          : []),
        ...section(
          'In text',
          FIELD_KEYS.map(({ keys, label }) => [keys, label]),
        ),
        [span(' Marks', BOLD)],
        ...Object.values({ ...MARKS, ...CONFLICT_MARKS }).map((mark) => [
          span(` ${mark.glyph}`, markStyle(mark)),
          span(`  ${mark.meaning}`),
        ]),
        [span(' ▲  pinned')],
        [span(' ↳2 subagents')],
        [span(' &  a shell in the background')],
        [span(' 9% of the context used')],
      ];
      top = Math.max(0, Math.min(top, lines.length - (rows - 1)));
      const page = Array.from({ length: rows - 1 }, (_, y) => lines[top + y] ?? []);
      return {
        lines: [
          ...page,
          hintLine([...(lines.length >= rows ? [['↑↓', 'scroll'] as [string, string]] : []), ['escape', 'close']]),
        ],
      };
    },
    handle(event) {
      const step =
        event.type === 'wheel' ? event.step * 3 : event.type === 'key' ? SCROLL_STEPS[event.name] : undefined;
      if (step) top += step;
      else host.showSheet(null);
    },
  };
}
