/** `shell` and `command` are the extra panes that a project's config asks for. */
export type PaneRole = 'agent' | 'sidebar' | 'drawer' | 'shell' | 'command' | 'service' | 'terminal' | 'split';

export interface Pane {
  id: string;
  pid: number;
  window: string;
  role: PaneRole | null;
  /** The uid of the task that it belongs to. Pane ids are reused after a restart; this is not. */
  owner: string | null;
  /** Which service or terminal it is; for a split, whose. */
  label: string;
  isActive: boolean;
  /** Its process has ended, and `remain-on-exit` keeps it on screen. */
  isDead: boolean;
  left: number;
  width: number;
  height: number;
  title: string;
  cwd: string;
}

/** `on` gives way in a narrow window; `always` was asked for in one. Null follows the config. */
export type SidebarMode = 'on' | 'always' | 'off';

export interface Window {
  id: string;
  sessions: string[];
  width: number;
  height: number;
  isZoomed: boolean;
  arrangement: string;
  sidebarMode: SidebarMode | null;
  /** The arrangements just before and just after the sidebar opened. */
  sidebarOpened: { before: string; after: string } | null;
  /** How it was before a split showed it. Null unless one does, or has yet to put it back. */
  beforeSplit: { activePane: string; isZoomed: boolean; arrangement: string } | null;
  icon: string;
  panes: Pane[];
}

export interface Session {
  id: string;
  name: string;
  currentWindow: string;
  /** The path of the project that bough made it for. */
  project: string | null;
  /** Holds services and hidden shell drawers. */
  isParking: boolean;
}

export interface Client {
  name: string;
  pid: number;
  tty: string;
  termName: string;
  termType: string;
  session: string;
  window: string;
  pane: string;
  /** False only when the terminal has said that it lost the focus. */
  isFocused: boolean;
  /** A program that speaks tmux's protocol, such as iTerm2, in place of a terminal. */
  isControl: boolean;
  width: number;
  height: number;
}

/** The session that a split's pane is attached to. It and its client are in none of the layout's other lists. */
export interface Viewer {
  session: string;
  name: string;
  /** The pane whose process is its client. Null until that has attached. */
  pane: string | null;
  client: string;
  currentWindow: string;
  /** Its own window, for when there is no agent to show. */
  blankWindow: string;
  /** Tasks' windows that are linked into it. */
  linked: string[];
  /** Windows that something opened in it by mistake, and that would die with it. */
  strays: string[];
  heading: string;
}

/** All of one server at one moment. */
export interface Layout {
  /** The server's process; 0 when it is not running. */
  pid: number;
  /** Differs for each start of the server, even one that gets the same pid after a reboot. */
  identity: string;
  sessions: Session[];
  windows: Map<string, Window>;
  panes: Map<string, Pane>;
  clients: Client[];
  viewers: Viewer[];
  summary: string;
}

export const PARKING_SESSION = 'bough-hidden';
export const VIEWER_PREFIX = 'bough-split-';

export function emptyLayout(): Layout {
  return {
    pid: 0,
    identity: '',
    sessions: [],
    windows: new Map(),
    panes: new Map(),
    clients: [],
    viewers: [],
    summary: '',
  };
}

/** The clients that have a pane on screen, in its own window or beside a board. */
export function viewersOf(layout: Layout, paneId: string): Client[] {
  const window = visibleIn(layout, paneId);
  if (!window) return [];
  const splits = layout.viewers.filter(({ currentWindow }) => currentWindow === window);
  const windows = [window, ...splits.map(({ pane }) => visibleIn(layout, pane ?? ''))];
  return layout.clients.filter((client) => windows.includes(client.window));
}

/** A pane's window, unless another pane is zoomed over it. */
function visibleIn(layout: Layout, paneId: string): string | undefined {
  const pane = layout.panes.get(paneId);
  return pane && (pane.isActive || !layout.windows.get(pane.window)?.isZoomed) ? pane.window : undefined;
}

export function ownedPane(layout: Layout, owner: string, role: PaneRole): Pane | undefined {
  for (const pane of layout.panes.values()) if (pane.owner === owner && pane.role === role) return pane;
  return undefined;
}

/** The pane and the process of the board that a split belongs to. */
export function splitLabel(split: Pane | undefined): { board: string; pid: number; isPinned: boolean } {
  const [board = '', pid, pin] = split?.label.split(' ') ?? [];
  return { board, pid: Number(pid), isPinned: pin === 'pinned' };
}
