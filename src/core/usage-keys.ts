export const USAGE_KEYS = {
  nextGrouping: { label: 'By day, project, task or model', keys: ['tab', 'l', 'right'], footer: 'group' },
  previousGrouping: { label: 'The grouping before', keys: ['shift-tab', 'h', 'left'] },
  period: { label: 'Last 30 days, 90, all, or 7', keys: ['p'], footer: 'period' },
  measure: { label: 'Chart cost or tokens', keys: ['c'], footer: 'cost/tokens' },
  down: { label: 'Down', keys: ['j', 'down'] },
  up: { label: 'Up', keys: ['k', 'up'] },
  pageDown: { label: 'A page down', keys: ['pagedown', 'space', 'ctrl-d'] },
  pageUp: { label: 'A page up', keys: ['pageup', 'ctrl-u'] },
  reload: { label: 'Read the transcripts again', keys: ['ctrl-r'] },
  close: { label: 'Close', keys: ['q', 'escape', 'ctrl-c'], footer: 'close' },
};
