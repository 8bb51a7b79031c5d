/** The list of automations. With the history in focus, the moves and `open` act on its runs. */
export const AUTO_KEYS = {
  open: { label: "Jump to the run's task", keys: ['enter', 'o'], footer: 'open' },
  run: { label: 'Run it now', keys: ['r'], footer: 'run' },
  new: { label: 'New automation', keys: ['n'], footer: 'new' },
  edit: { label: 'Edit it', keys: ['e'], footer: 'edit' },
  pause: { label: 'Pause or resume it', keys: ['p'], footer: 'pause' },
  focus: { label: 'Between the list and the history', keys: ['tab', 'shift-tab'], footer: 'history' },
  remove: { label: 'Remove it', keys: ['d'], footer: 'remove' },
  review: { label: "Review the run's changes", keys: ['v'] },
  undo: { label: 'Undo the last action', keys: ['u'] },
  down: { label: 'Down', keys: ['j', 'down'] },
  up: { label: 'Up', keys: ['k', 'up'] },
  first: { label: 'To the top', keys: ['g', 'home'] },
  last: { label: 'To the bottom', keys: ['G', 'end'] },
  close: { label: 'Close', keys: ['q', 'escape', 'ctrl-c'], footer: 'close' },
};

export const AUTO_FORM_KEYS = {
  save: { label: 'Save it', keys: ['enter'], footer: 'save' },
  newline: { label: 'New line', keys: ['ctrl-j', 'shift-enter', 'alt-enter'], footer: 'new line' },
  nextField: { label: 'Next field', keys: ['tab'], footer: 'options' },
  previousField: { label: 'Previous field', keys: ['shift-tab'] },
  close: { label: 'Back to the list, keeping what is typed', keys: ['escape', 'ctrl-c'], footer: 'back' },
};
