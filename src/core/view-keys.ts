import { AUTO_FORM_KEYS, AUTO_KEYS } from './auto-keys.ts';
import { BOARD_KEYS } from './board-keys.ts';
import { FILES_KEYS } from './files-keys.ts';
import { GRAPH_KEYS } from './graph-keys.ts';
import { HISTORY_KEYS, SESSION_KEYS } from './history-keys.ts';
import { INBOX_KEYS } from './inbox-keys.ts';
import { PROJECT_KEYS } from './project-keys.ts';
import { REVIEW_KEYS, TAB_KEYS } from './review-keys.ts';
import { USAGE_KEYS } from './usage-keys.ts';

export interface ViewAction {
  label: string;
  keys: string[];
  /** Its word in the footer. Actions without one are only in the help and the palette. */
  footer?: string;
}

export const KEY_NAME =
  /^(ctrl-)?(alt-)?(shift-)?(\S|enter|escape|tab|space|backspace|delete|up|down|left|right|home|end|pageup|pagedown|f\d\d?)$/u;

/** What can be done to the selected task, with its keys in the sidebar and in the picker. */
const TASK_ACTIONS = {
  open: { label: 'Jump to it', footer: 'open', sidebar: ['enter', 'o'], picker: ['enter'] },
  reply: { label: 'Send it a message', footer: 'reply', sidebar: ['r'], picker: ['tab', 'ctrl-r'] },
  review: { label: 'Review its changes', footer: 'review', sidebar: ['v'], picker: ['ctrl-v'] },
  inbox: { label: 'Answer its request', sidebar: ['i'], picker: ['alt-i'] },
  conversation: { label: 'Read its conversation', sidebar: ['H'], picker: ['alt-h'] },
  start: { label: 'Dispatch or wake it', sidebar: ['s'], picker: ['alt-s'] },
  stop: { label: 'Stop its agent', sidebar: ['x'], picker: ['alt-x'] },
  restart: { label: 'Restart its agent', sidebar: ['R'], picker: ['alt-r'] },
  rename: { label: 'Rename it', sidebar: ['e'], picker: ['alt-e'] },
  pin: { label: 'Pin or unpin it', sidebar: ['p'], picker: ['alt-p'] },
  drawer: { label: 'Open its shell', sidebar: ['`'], picker: ['alt-`'] },
  land: { label: 'Land it', sidebar: ['L'], picker: ['alt-l'] },
  remove: { label: 'Remove it', sidebar: ['d'], picker: ['ctrl-x'] },
  archive: { label: 'Archive it', sidebar: ['a'], picker: ['alt-a'] },
  undo: { label: 'Undo the last action', sidebar: ['u'], picker: ['alt-u'] },
  fork: { label: 'Fork it', sidebar: ['f'], picker: ['alt-k'] },
  rewind: { label: 'Rewind its files', sidebar: ['w'], picker: ['alt-w'] },
  conflicts: { label: 'Show its conflicts', sidebar: ['C'], picker: ['alt-c'] },
  compare: { label: 'Compare its attempts', sidebar: ['c'], picker: ['alt-='] },
  services: { label: 'Start or stop its services', sidebar: ['S'], picker: ['alt-v'] },
  terminal: { label: 'New terminal', sidebar: ['t'], picker: ['alt-t'] },
  resume: { label: 'Resume lost agents', sidebar: ['W'], picker: ['alt-m'] },
};

export type TaskActionName = keyof typeof TASK_ACTIONS;

function taskActions(view: 'sidebar' | 'picker'): Record<TaskActionName, ViewAction> {
  const entries = Object.entries(TASK_ACTIONS).map(([name, action]) => [
    name,
    { label: action.label, keys: action[view], footer: 'footer' in action ? action.footer : undefined },
  ]);
  return Object.fromEntries(entries);
}

/** The board's keys, then the other task actions. One whose key the board has taken keeps the picker's. */
function boardKeys(): typeof BOARD_KEYS & Record<TaskActionName, ViewAction> {
  const taken = Object.values(BOARD_KEYS).flatMap(({ keys }) => keys);
  const shared = Object.entries(TASK_ACTIONS).map(([name, { label, sidebar, picker }]) => [
    name,
    { label, keys: sidebar.some((key) => taken.includes(key)) ? picker : sidebar },
  ]);
  return { ...BOARD_KEYS, ...Object.fromEntries(shared), ...BOARD_KEYS };
}

const FORM_KEYS = {
  newline: { label: 'New line', keys: ['ctrl-j', 'shift-enter', 'alt-enter'], footer: 'new line' },
  nextField: { label: 'Next field', keys: ['tab'], footer: 'options' },
  previousField: { label: 'Previous field', keys: ['shift-tab'] },
};

const COMMON = {
  palette: { label: 'Run any action by name', keys: [':', 'f2'] },
  help: { label: 'Help', keys: ['?', 'f1'], footer: 'help' },
};

/** Every key inside every view. It feeds dispatch, the footer, help, the palette, remapping and the docs. */
export const VIEW_KEYS = {
  sidebar: {
    ...taskActions('sidebar'),
    new: { label: 'New task', keys: ['n'], footer: 'new' },
    next: { label: 'Next that needs me', keys: ['g'] },
    down: { label: 'Down', keys: ['j', 'down'] },
    up: { label: 'Up', keys: ['k', 'up'] },
    first: { label: 'To the top', keys: ['home'] },
    last: { label: 'To the bottom', keys: ['G', 'end'] },
    moveDown: { label: 'Move it down', keys: ['J', 'shift-down'] },
    moveUp: { label: 'Move it up', keys: ['K', 'shift-up'] },
    fold: { label: 'Fold or unfold project', keys: ['space', 'z'] },
    close: { label: 'Hide the sidebar', keys: ['q'] },
    ...COMMON,
  },
  picker: {
    ...taskActions('picker'),
    new: { label: 'New task, from what is typed', keys: ['ctrl-t'], footer: 'new' },
    down: { label: 'Down', keys: ['down', 'ctrl-n', 'ctrl-j'] },
    up: { label: 'Up', keys: ['up', 'ctrl-p', 'ctrl-k'] },
    previewUp: { label: 'Scroll the preview up', keys: ['shift-up', 'pageup'] },
    previewDown: { label: 'Scroll the preview down', keys: ['shift-down', 'pagedown'] },
    close: { label: 'Close', keys: ['escape', 'ctrl-c'], footer: 'close' },
    ...COMMON,
  },
  new: {
    start: { label: 'Start the task', keys: ['enter'], footer: 'start' },
    backlog: { label: 'Put it in the backlog', keys: ['ctrl-s'], footer: 'backlog' },
    ...FORM_KEYS,
    close: { label: 'Close, keeping the prompt', keys: ['escape', 'ctrl-c'], footer: 'close' },
    ...COMMON,
  },
  inbox: { ...INBOX_KEYS, ...COMMON },
  edit: {
    save: { label: 'Save the changes', keys: ['enter', 'ctrl-s'], footer: 'save' },
    ...FORM_KEYS,
    close: { label: 'Close without saving', keys: ['escape', 'ctrl-c'], footer: 'cancel' },
    ...COMMON,
  },
  board: { ...boardKeys(), ...COMMON },
  review: { ...REVIEW_KEYS, ...TAB_KEYS, ...COMMON },
  project: { ...taskActions('sidebar'), ...PROJECT_KEYS, ...TAB_KEYS, ...COMMON },
  files: { ...FILES_KEYS, ...TAB_KEYS, ...COMMON },
  graph: { ...GRAPH_KEYS, ...TAB_KEYS, ...COMMON },
  usage: { ...USAGE_KEYS, ...COMMON },
  history: { ...HISTORY_KEYS, ...COMMON },
  session: { ...SESSION_KEYS, ...COMMON },
  auto: { ...AUTO_KEYS, ...COMMON },
  'auto-form': { ...AUTO_FORM_KEYS, ...COMMON },
} satisfies Record<string, Record<string, ViewAction>>;

export type ViewName = keyof typeof VIEW_KEYS;

/** The keys of text fields that are worth listing. */
export const FIELD_KEYS: ViewAction[] = [
  { label: 'Edit in $EDITOR', keys: ['ctrl-g'] },
  { label: 'To the line start', keys: ['ctrl-a', 'home'] },
  { label: 'To the line end', keys: ['ctrl-e', 'end'] },
  { label: 'Cut a word', keys: ['ctrl-w'] },
  { label: 'Cut to the line start', keys: ['ctrl-u'] },
  { label: 'Put it back', keys: ['ctrl-y'] },
];
