export const INBOX_KEYS = {
  allow: { label: 'Allow it, or approve the plan', keys: ['y'] },
  always: { label: 'Allow it, and do not ask again in this session', keys: ['A'] },
  deny: { label: 'Deny it', keys: ['n'] },
  reply: { label: 'Deny it with a reason, or answer in your own words', keys: ['r'] },
  confirm: { label: 'Send the options that are ticked; with none, jump', keys: ['enter'] },
  back: { label: 'Back to the previous question', keys: ['left', 'backspace'] },
  down: { label: 'Next request', keys: ['j', 'down', 'tab'], footer: 'next' },
  up: { label: 'Previous request', keys: ['k', 'up', 'shift-tab'], footer: 'previous' },
  pageDown: { label: 'Scroll the request down', keys: ['space', 'pagedown', 'ctrl-d'], footer: 'scroll' },
  pageUp: { label: 'Scroll the request up', keys: ['b', 'pageup', 'ctrl-u'] },
  open: { label: 'Jump to its agent', keys: ['o'], footer: 'jump' },
  close: { label: 'Close', keys: ['q', 'escape', 'ctrl-c'], footer: 'close' },
};
