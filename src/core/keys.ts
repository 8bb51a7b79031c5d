export interface GlobalKey {
  /** Also names the tmux option that sets the key: `@bough-key-<action>`. */
  action: string;
  label: string;
  /** The default key after the prefix. Without one, the action is only in the menu until a key is set. */
  key?: string;
  menuKey: string;
  /** A view to open in a popup of this size. Otherwise the action is an operation. */
  popup?: { width: string; height: string };
  operation?: string;
}

/** What bough binds in tmux. It feeds the bindings, the menu, `doctor` and the docs. */
export const GLOBAL_KEYS: GlobalKey[] = [
  { action: 'picker', label: 'Find a task', key: 'a', menuKey: 'a', popup: { width: '90%', height: '80%' } },
  { action: 'new', label: 'New task', key: 'A', menuKey: 'A', popup: { width: '76', height: '20' } },
  { action: 'sidebar', label: 'Show or hide the sidebar', key: 'b', menuKey: 'b', operation: 'sidebar' },
  { action: 'board', label: 'Board', key: 'B', menuKey: 'B', popup: { width: '100%', height: '100%' } },
  { action: 'next', label: 'Next that needs me', key: 'g', menuKey: 'g', operation: 'next' },
  { action: 'inbox', label: 'Inbox', key: 'G', menuKey: 'G', popup: { width: '90%', height: '90%' } },
  { action: 'review', label: 'Review', key: 'v', menuKey: 'v', popup: { width: '100%', height: '100%' } },
  { action: 'history', label: 'History', key: 'H', menuKey: 'H', popup: { width: '100%', height: '100%' } },
  { action: 'drawer', label: 'Shell drawer', key: '`', menuKey: '`', operation: 'drawer' },
  { action: 'auto', label: 'Automations', menuKey: 'S', popup: { width: '90%', height: '80%' } },
  { action: 'usage', label: 'Usage', menuKey: 'U', popup: { width: '90%', height: '90%' } },
  { action: 'next-task', label: 'Next task', menuKey: 'n', operation: 'go next' },
  { action: 'previous-task', label: 'Previous task', menuKey: 'p', operation: 'go previous' },
  { action: 'last-task', label: 'Last task', menuKey: 'l', operation: 'go last' },
  { action: 'menu', label: 'Menu of these actions', key: 'e', menuKey: '' },
];

export interface KeyState {
  action: string;
  label: string;
  key: string | null;
  /** `taken`: the user has bound it, so bough has not. `invalid`: tmux knows no such key. */
  state: 'bound' | 'unbound' | 'taken' | 'off' | 'invalid';
}

export interface Keys {
  prefix: string;
  keys: KeyState[];
}

export function describeKeys({ prefix, keys }: Keys): string {
  return keys
    .filter(({ key }) => key)
    .map(({ action, label, key, state }) => {
      const reason = state === 'taken' ? 'you have bound it' : 'tmux has no such key';
      const problem = state === 'bound' ? '' : ` (skipped: ${reason}; set @bough-key-${action} to another)`;
      return `${prefix} ${key}  ${label}${problem}`;
    })
    .join('\n');
}
