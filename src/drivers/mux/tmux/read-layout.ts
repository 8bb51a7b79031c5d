import { BoughError } from '../../../core/errors.ts';
import {
  emptyLayout,
  type Layout,
  PARKING_SESSION,
  type PaneRole,
  type SidebarMode,
  VIEWER_PREFIX,
} from '../layout.ts';
import { ServerGoneError, type TmuxServer } from './server.ts';

// Free text comes last in each list, where a tab in it can do no harm.
const FIELDS = {
  session: [
    'pid',
    'session_id',
    'session_name',
    'window_id',
    'start_time',
    '@bough-blank',
    '@bough-heading',
    '@bough-summary',
    '@bough-project',
  ],
  window: [
    'window_id',
    'session_id',
    'window_width',
    'window_height',
    'window_zoomed_flag',
    'window_layout',
    '@bough-sidebar-mode',
    '@bough-before-sidebar',
    '@bough-after-sidebar',
    '@bough-before-split',
    '@bough-icon',
  ],
  pane: [
    'pane_id',
    'pane_pid',
    'window_id',
    '@bough-role',
    '@bough-owner',
    '@bough-label',
    'pane_active',
    'pane_dead',
    'pane_left',
    'pane_width',
    'pane_height',
    'pane_title',
    'pane_current_path',
  ],
  client: [
    'client_name',
    'client_pid',
    'client_tty',
    'client_flags',
    'client_width',
    'client_height',
    'session_id',
    'window_id',
    'pane_id',
    'client_termname',
    'client_termtype',
  ],
} as const;

type Kind = keyof typeof FIELDS;
type Row<K extends Kind> = Record<(typeof FIELDS)[K][number], string>;

function format(kind: Kind): string {
  return [kind, ...FIELDS[kind].map((field) => `#{${field}}`)].join('\t');
}

/** A server that is not running has an empty layout. Any other failure throws. */
export async function readLayout(server: TmuxServer): Promise<Layout> {
  try {
    return parseLayout(
      await server.run(
        ['list-sessions', '-F', format('session')],
        ['list-windows', '-a', '-F', format('window')],
        ['list-panes', '-a', '-F', format('pane')],
        ['list-clients', '-F', format('client')],
      ),
    );
  } catch (error) {
    // "no current target" is what a server with no session says.
    if (error instanceof ServerGoneError || /no current target/.test(String(error))) return emptyLayout();
    throw error;
  }
}

export function parseLayout(output: string): Layout {
  const lines = output.split('\n').map((line) => line.split('\t'));
  const rows = <K extends Kind>(kind: K): Row<K>[] =>
    lines
      .filter((cells) => cells[0] === kind && cells.length > FIELDS[kind].length)
      .map((cells) => Object.fromEntries(FIELDS[kind].map((field, index) => [field, cells[index + 1]])) as Row<K>);

  const layout = emptyLayout();
  for (const row of rows('session')) {
    layout.pid = Number(row.pid);
    layout.identity = `${row.pid}@${row.start_time}`;
    layout.summary = row['@bough-summary'];
    if (row['@bough-blank']) {
      layout.viewers.push({
        ...{ session: row.session_id, name: row.session_name, pane: null, client: '', heading: row['@bough-heading'] },
        ...{ currentWindow: row.window_id, blankWindow: row['@bough-blank'], linked: [], strays: [] },
      });
      continue;
    }
    const project = row['@bough-project'] || null;
    layout.sessions.push({
      id: row.session_id,
      name: row.session_name,
      currentWindow: row.window_id,
      project,
      // By name, since tmux-resurrect brings a session back without its options.
      isParking: row.session_name === PARKING_SESSION,
    });
  }
  const viewerOf = (session: string) => layout.viewers.find((viewer) => viewer.session === session);
  for (const row of rows('window')) {
    const [activePane, isZoomed, arrangement = ''] = row['@bough-before-split'].split(' ');
    const viewer = viewerOf(row.session_id);
    if (viewer && row.window_id !== viewer.blankWindow) viewer[activePane ? 'linked' : 'strays'].push(row.window_id);
    if (viewer) continue;
    const before = row['@bough-before-sidebar'];
    layout.windows.set(row.window_id, {
      id: row.window_id,
      // A window is listed once for each session that it is linked into.
      sessions: [...(layout.windows.get(row.window_id)?.sessions ?? []), row.session_id],
      width: Number(row.window_width),
      height: Number(row.window_height),
      isZoomed: row.window_zoomed_flag === '1',
      arrangement: row.window_layout,
      sidebarMode: (row['@bough-sidebar-mode'] || null) as SidebarMode | null,
      sidebarOpened: before ? { before, after: row['@bough-after-sidebar'] } : null,
      beforeSplit: activePane ? { activePane, isZoomed: isZoomed === '1', arrangement } : null,
      icon: row['@bough-icon'],
      panes: [],
    });
  }
  const panes = rows('pane');
  for (const row of panes.filter(({ window_id }) => layout.windows.has(window_id))) {
    layout.panes.set(row.pane_id, {
      id: row.pane_id,
      pid: Number(row.pane_pid),
      window: row.window_id,
      role: (row['@bough-role'] || null) as PaneRole | null,
      owner: row['@bough-owner'] || null,
      label: row['@bough-label'],
      isActive: row.pane_active === '1',
      isDead: row.pane_dead === '1',
      left: Number(row.pane_left),
      width: Number(row.pane_width),
      height: Number(row.pane_height),
      title: row.pane_title,
      cwd: row.pane_current_path,
    });
  }
  for (const pane of layout.panes.values()) layout.windows.get(pane.window)?.panes.push(pane);
  for (const row of rows('client')) {
    const viewer = viewerOf(row.session_id);
    const own = viewer && panes.find(({ pane_pid }) => pane_pid === row.client_pid);
    if (viewer && own) Object.assign(viewer, { pane: own.pane_id, client: row.client_name });
    // For a moment, a split's client outlives its pane.
    if (viewer && (own || viewer.name === `${VIEWER_PREFIX}${row.client_pid}`)) continue;
    layout.clients.push({
      name: row.client_name,
      pid: Number(row.client_pid),
      tty: row.client_tty,
      termName: row.client_termname,
      termType: row.client_termtype,
      session: row.session_id,
      window: row.window_id,
      pane: row.pane_id,
      isFocused: row.client_flags.split(',').includes('focused'),
      isControl: row.client_flags.split(',').includes('control-mode'),
      width: Number(row.client_width),
      height: Number(row.client_height),
    });
  }
  // A listing that cannot be read must never pass for "every pane is gone".
  if (output.trim() && !panes.length) throw new BoughError('tmux listed its panes in a form that bough cannot read.');
  return layout;
}
