import { GLOBAL_KEYS } from '../../src/core/keys.ts';
import { FIELD_KEYS, VIEW_KEYS, type ViewAction } from '../../src/core/view-keys.ts';
import { block, code, codes, table } from './markdown.ts';

export function keysPage(): string[] {
  const globalRows = GLOBAL_KEYS.map(({ action, label, key, menuKey }) => [
    key ? code(key) : '',
    label,
    menuKey && code(menuKey),
    code(`@bough-key-${action}`),
  ]);
  const views = Object.entries<Record<string, ViewAction>>(VIEW_KEYS).flatMap(([view, actions]) => [
    `### ${view}`,
    table(
      ['Keys', 'Action', 'Name'],
      Object.entries(actions).map(([name, { keys, label }]) => [codes(keys), label, code(name)]),
    ),
  ]);
  return [
    '# Keys',
    '## After the tmux prefix',
    table(['Key', 'Action', 'In the menu', 'Option'], globalRows),
    'A key that you have bound yourself is skipped, and `bough doctor` says so. To move a key, give an action one, or turn one off, set its option in `tmux.conf` above the line that loads bough:',
    block('tmux', 'set -g @bough-key-picker f', 'set -g @bough-key-last-task Tab', 'set -g @bough-key-drawer none'),
    '## Inside a view',
    'While there is text in a field, keys that are characters type themselves; `f1` and `f2` still open the help and the palette. To remap an action, list its keys under its view and name in [`config.yaml`](config.md). They replace its defaults, and are taken from any other action that had them. An empty list leaves it in the palette only.',
    block(
      'yaml',
      'keys:',
      '  sidebar:',
      '    remove: [D, delete]',
      '    stop: []',
      '  picker:',
      '    reply: alt-enter',
    ),
    'A key is one character, `enter`, `escape`, `tab`, `space`, `backspace`, `delete`, `up`, `down`, `left`, `right`, `home`, `end`, `pageup`, `pagedown` or `f1` to `f12`. Any of `ctrl-`, `alt-` and `shift-` can go before it, in that order; write a shifted letter as a capital.',
    ...views,
    '## In text fields',
    "Fields take readline's keys and multi-line pastes. These cannot be remapped, and a view's own keys come first.",
    table(
      ['Keys', 'Action'],
      FIELD_KEYS.map(({ keys, label }) => [codes(keys), label]),
    ),
  ];
}
