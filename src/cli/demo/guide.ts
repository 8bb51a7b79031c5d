import { GLOBAL_KEYS } from '../../core/keys.ts';
import { BOLD, COLORS, DIM, type Line, span, toAnsi } from '../../core/styled.ts';

export interface Prefix {
  /** As tmux names it, such as `C-b`. */
  key: string;
  isNested: boolean;
}

const SHOWN_ACTIONS = ['next', 'picker', 'new', 'drawer', 'menu'];

function keyOf(action: string): string {
  return GLOBAL_KEYS.find((key) => key.action === action)?.key ?? '';
}

function spelled({ key }: Prefix): string {
  return key.replace('C-', 'Ctrl-');
}

/** The first pane's text. It fits beside the sidebar in an 80 by 24 terminal. */
export function welcomeText(prefix: Prefix, color: boolean): string {
  const accent = { fg: COLORS.cyan, bold: true };
  const keyLine = (key: string, label: string): Line => [span(`  ${key}  `, accent), span(label)];
  const labelOf = (action: string): string => GLOBAL_KEYS.find((key) => key.action === action)?.label ?? '';
  const lines: Line[] = [
    [span('Welcome to the bough demo', BOLD)],
    [],
    [span('The agents are scripts, not Claude. The')],
    [span('worktrees, hooks and keys are real.')],
    [],
    [span('Press '), span(spelled(prefix), accent), span(', then:')],
    ...(prefix.isNested ? [[span('(Your own prefix goes to the outer tmux.)', DIM)]] : []),
    [],
    ...SHOWN_ACTIONS.map((action) => keyLine(keyOf(action), labelOf(action))),
    keyLine('0', 'Back to this page'),
    keyLine('d', 'Leave, and remove the whole demo'),
    [],
    [span('Or click a task, or try '), span('bough ls', BOLD), span(' here.')],
    [],
  ];
  return `${lines.map((line) => toAnsi([span(' '), ...line], { columns: 80, color })).join('\n')}\n`;
}

/** The status line keeps the label and the way out on screen in every window. */
export function tmuxConfig(prefix: Prefix): string {
  const hints = { [keyOf('next')]: 'next', [keyOf('picker')]: 'find', [keyOf('new')]: 'new', d: 'leave' };
  const keys = Object.entries(hints).map(([key, word]) => `#[bold]${key}#[nobold] #[dim]${word}#[nodim]`);
  const label = '#[fg=magenta,bold] bough demo#[default]  #[dim]scripted agents#[default]';
  return `set -g prefix ${prefix.key}
bind ${prefix.key} send-prefix
set -g default-shell /bin/sh
set -g mouse on
set -s escape-time 10
set -g status-style default
set -g status-format[0] '${label}#[align=right]#[dim]${spelled(prefix)} then#[nodim]  ${keys.join('  ')} '
set -g pane-border-style fg=brightblack
set -g pane-active-border-style fg=brightblack
`;
}
