/** What can be done to a session, from the list and from inside it. */
const SESSION_ACTIONS = {
  resume: { label: 'Jump to it, attach to it or resume it', keys: ['o'], footer: 'go there' },
  reply: { label: 'Send it a message', keys: ['r'], footer: 'reply' },
  adopt: { label: 'Adopt it as a task', keys: ['A'] },
  stop: { label: 'Stop it', keys: ['x'] },
  rename: { label: 'Give it a name', keys: ['e'] },
  status: { label: 'Give it a status', keys: ['s'] },
  note: { label: 'Edit its note', keys: ['m'], footer: 'note' },
  taskNote: { label: "Edit its task's note", keys: ['M'] },
  taskStatus: { label: 'Give its task a status', keys: ['S'] },
  export: { label: 'Export it as Markdown', keys: ['E'] },
  remote: { label: 'Show its Remote Control link as a QR code', keys: ['Q'] },
  removeWorktree: { label: 'Remove its worktree', keys: ['d'] },
  remove: { label: "Take it off Claude's list of background sessions", keys: ['D'] },
  undo: { label: 'Undo the last action', keys: ['u'] },
};

export type SessionActionName = keyof typeof SESSION_ACTIONS;

const MOVES = {
  down: { label: 'Down', keys: ['j', 'down', 'ctrl-n'] },
  up: { label: 'Up', keys: ['k', 'up', 'ctrl-p'] },
  pageDown: { label: 'A page down', keys: ['pagedown', 'space'] },
  pageUp: { label: 'A page up', keys: ['pageup', 'b'] },
  first: { label: 'To the top', keys: ['g'] },
  last: { label: 'To the bottom', keys: ['G'] },
};

export const HISTORY_KEYS = {
  open: { label: 'Read it', keys: ['enter'], footer: 'read' },
  search: { label: 'Search every session', keys: ['/'], footer: 'search' },
  ...SESSION_ACTIONS,
  filter: { label: 'Choose which sessions to list', keys: ['f'], footer: 'filter' },
  usage: { label: 'Tokens and cost', keys: ['U'], footer: 'usage' },
  ...MOVES,
  back: { label: 'End the search; else close', keys: ['escape'], footer: 'back' },
  close: { label: 'Close', keys: ['q', 'ctrl-c'] },
};

export const SESSION_KEYS = {
  fold: { label: 'Unfold or fold it', keys: ['enter'], footer: 'unfold' },
  foldAll: { label: 'Unfold or fold everything', keys: ['z'] },
  subagent: { label: "Read the subagent's conversation", keys: ['l', 'right'] },
  search: { label: 'Search the conversation', keys: ['/'], footer: 'search' },
  nextMatch: { label: 'Next match', keys: ['n'] },
  previousMatch: { label: 'Previous match', keys: ['N'] },
  ...SESSION_ACTIONS,
  ...MOVES,
  last: { label: 'To the bottom, and follow', keys: ['G'] },
  nextFold: { label: 'Next tool call', keys: ['tab'] },
  previousFold: { label: 'Previous tool call', keys: ['shift-tab'] },
  nextPrompt: { label: 'Next prompt', keys: [']'] },
  previousPrompt: { label: 'Previous prompt', keys: ['['] },
  conversationTab: { label: 'Conversation', keys: ['1'] },
  gitTab: { label: 'Git', keys: ['2'] },
  notesTab: { label: 'Notes', keys: ['3'] },
  back: { label: 'Leave the subagent, or go back to the list', keys: ['escape', 'h', 'left'], footer: 'back' },
  close: { label: 'Close', keys: ['q', 'ctrl-c'] },
};
