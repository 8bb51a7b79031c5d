/** The project overview's own keys. It also has the sidebar's for the selected task. */
export const PROJECT_KEYS = {
  new: { label: 'New task', keys: ['n'], footer: 'new' },
  down: { label: 'Down', keys: ['j', 'down'] },
  up: { label: 'Up', keys: ['k', 'up'] },
  first: { label: 'To the top', keys: ['g', 'home'] },
  last: { label: 'To the bottom', keys: ['G', 'end'] },
  reload: { label: 'Read it all again', keys: ['ctrl-r'] },
  close: { label: 'Close', keys: ['q', 'escape', 'ctrl-c'], footer: 'close' },
};
