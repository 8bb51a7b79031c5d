import { DIM, span, spread } from '../../core/styled.ts';
import { displayable, plural } from '../../core/text.ts';
import { type Binding, hintLine, keyLabel } from './bindings.ts';
import { cursorBar, fuzzyFilter, highlighted, Selection } from './list.ts';
import { rule, withPrompt } from './sheets.ts';
import { TextField } from './text-field.ts';
import type { Host, Sheet } from './view.ts';

const MAX_ROWS = 12;
/** Any wider, and the eye loses the line from a name to its key. */
const MAX_COLUMNS = 48;
/** The rule and the field. */
const HEAD_ROWS = 2;
const STEPS: Record<string, number> = {
  down: 1,
  'ctrl-n': 1,
  'ctrl-j': 1,
  tab: 1,
  up: -1,
  'ctrl-p': -1,
  'shift-tab': -1,
};

export interface Choice {
  label: string;
  /** Shown dimmed at the right. */
  hint: string;
  /** Another word that finds it. */
  name?: string;
  run(): unknown;
}

/** Every action of the view, by name, whether or not it has a key. */
export function paletteSheet(host: Host, bindings: Binding[]): Sheet {
  const actions = bindings.filter(({ name }) => !['palette', 'up', 'down'].includes(name));
  return choiceSheet(
    host,
    'action',
    actions.map((action) => ({ ...action, hint: keyLabel(action.keys[0] ?? '') })),
  );
}

/** A list to filter and pick one from. `noun` says what is in it. */
export function choiceSheet(host: Host, noun: string, choices: Choice[], verb: string = 'run'): Sheet {
  const field = new TextField();
  const selection = new Selection<{ key: string; item: Choice; hits: number[] }>();
  let keyAt: string[] = [];
  field.onChange = () => {
    const matches = fuzzyFilter(field.text, choices, [({ label }) => displayable(label), ({ name }) => name ?? '']);
    selection.update(matches.map((match) => ({ ...match, key: String(choices.indexOf(match.item)) })));
    selection.moveTo(0);
  };
  field.onChange();

  return {
    field,
    draw({ rows, columns }) {
      const height = Math.max(1, Math.min(MAX_ROWS, rows - 3));
      const shown = selection.window(
        height,
        () => 1,
        (match) => {
          const label = [cursorBar(match === selection.current), ...highlighted(span(match.item.label), match.hits)];
          return [spread(label, [span(`${match.item.hint} `, DIM)], Math.min(columns, MAX_COLUMNS))];
        },
      );
      const input = withPrompt(':', field.draw(columns - 3, 1, 'Type to filter'), 1);
      keyAt = shown.map(({ item }) => item.key);
      const list = Array.from({ length: height }, (_, y) => shown[y]?.line ?? []);
      if (!shown.length) list[0] = [span(` No ${noun} matches.`, DIM)];
      const hints = hintLine([
        ['enter', verb],
        ['escape', 'close'],
      ]);
      return {
        lines: [rule(plural(selection.items.length, noun), columns), ...input.lines, ...list, hints],
        cursor: input.cursor,
      };
    },
    handle(event) {
      const clicked = event.type === 'click' && keyAt[event.y - HEAD_ROWS];
      if (clicked) selection.select(clicked);
      const name = event.type === 'key' ? event.name : clicked ? 'enter' : '';
      selection.move(event.type === 'wheel' ? event.step : (STEPS[name] ?? 0));
      if (!['enter', 'escape', 'ctrl-c'].includes(name)) return;
      host.showSheet(null);
      return name === 'enter' ? selection.current?.item.run() : undefined;
    },
  };
}
