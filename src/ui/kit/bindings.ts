import { BOLD, DIM, joined, type Line, lineWidth, span } from '../../core/styled.ts';
import { VIEW_KEYS, type ViewAction, type ViewName } from '../../core/view-keys.ts';
import type { Handler, View } from './view.ts';

export type Remaps = Record<string, Record<string, string[] | undefined> | undefined>;

export interface Binding extends ViewAction {
  name: string;
  run: Handler;
}

/** A key that the user gave to one action is taken from the others. */
export function keysOf(view: ViewName, action: string, remaps: Remaps): string[] {
  const own = remaps[view];
  const usual = (VIEW_KEYS[view] as Record<string, ViewAction>)[action]?.keys ?? [];
  if (!own) return usual;
  const moved = Object.values(own).flat();
  return own[action] ?? usual.filter((key) => !moved.includes(key));
}

/** A view's actions with their handlers and keys. */
export function bindingsOf(view: View, remaps: Remaps, shared: Record<string, Handler>): Binding[] {
  const handlers: Record<string, Handler> = view.handlers;
  return Object.entries<ViewAction>(VIEW_KEYS[view.name]).map(([name, { label, footer }]) => {
    return {
      name,
      label,
      footer,
      keys: keysOf(view.name, name, remaps),
      run: (handlers[name] ?? shared[name]) as Handler,
    };
  });
}

const KEY_LABELS: Record<string, string> = {
  enter: '⏎',
  escape: 'esc',
  up: '↑',
  down: '↓',
  pageup: 'pgup',
  pagedown: 'pgdn',
};

export function keyLabel(key: string): string {
  return key.replace(/[^-]+$/, (last) => KEY_LABELS[last] ?? last).replace(/^ctrl-/, '^');
}

export function hintLine(hints: [key: string, word: string][]): Line {
  return [
    span(' '),
    ...joined(
      hints.map(([key, word]) => [span(keyLabel(key), BOLD), span(` ${word}`, DIM)]),
      '  ',
    ),
  ];
}

/** As many hints as fit. The last, which is help, always stays. While text is being typed, characters are no keys. */
export function footerLine(bindings: Binding[], columns: number, isTyping: boolean): Line {
  const hints = bindings.flatMap(({ keys, footer }): [string, string][] => {
    const key = keys.find((name) => !isTyping || [...name].length > 1);
    return key && footer ? [[key, footer]] : [];
  });
  while (hints.length > 1 && lineWidth(hintLine(hints)) > columns) hints.splice(-2, 1);
  return hintLine(hints);
}
