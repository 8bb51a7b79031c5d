import { join } from 'node:path';
import type { Pane, SidebarMode, Window } from '../../drivers/mux/layout.ts';
import { killPane, openPane } from '../../drivers/mux/tmux/panes.ts';
import type { TmuxCommand } from '../../drivers/mux/tmux/server.ts';
import {
  closeSidebar,
  dockSidebar,
  forgetSidebar,
  markAsSidebar,
  openSidebar,
  resizeSidebar,
  SIDEBAR_TITLE,
  setSidebarMode,
  setTitle,
  unzoom,
} from '../../drivers/mux/tmux/sidebar.ts';
import { isChildless } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';
import type { Server } from './servers.ts';

/** The sidebar steps aside when it would leave the rest of the window less than this. */
const MIN_WORK_COLUMNS = 60;

type Fix = () => Promise<unknown>;

export function hasSidebar(window: Window): boolean {
  return window.panes.some((pane) => pane.role === 'sidebar');
}

function hasRoom(app: App, window: Window): boolean {
  return window.width > app.settings.user().sidebar.width + MIN_WORK_COLUMNS;
}

function isWanted(app: App, server: Server, window: Window): boolean {
  if (window.sidebarMode === 'always' || window.sidebarMode === 'off') return window.sidebarMode === 'always';
  if (server.layout.sessions.some((session) => session.isParking && window.sessions.includes(session.id))) return false;
  const isTaskWindow = window.panes.some((pane) => pane.role === 'agent');
  return (
    (window.sidebarMode === 'on' || isTaskWindow || app.settings.user().sidebar.everywhere) && hasRoom(app, window)
  );
}

/** What it takes to bring one window's sidebar in line, or null if it is. */
function fixFor(app: App, server: Server, window: Window): Fix | null {
  const run = (...commands: TmuxCommand[]): Fix => server.tmux.run.bind(server.tmux, ...commands);
  const width = Math.min(app.settings.user().sidebar.width, Math.floor(window.width / 2));
  const argv = ['/bin/sh', join(app.paths.stubs, 'view'), 'sidebar'];
  const [sidebar, extra] = window.panes.filter((pane) => pane.role === 'sidebar');
  const neighbour = window.panes.find((pane) => pane.role !== 'sidebar');

  if (sidebar && !neighbour) return run(killPane(sidebar.id));
  // Any change to a zoomed window would unzoom it.
  if (!neighbour || window.isZoomed || window.beforeSplit) return null;
  if (extra) return run(killPane(extra.id));

  const restored = window.panes.find((pane) => !pane.role && pane.title === SIDEBAR_TITLE);
  if (restored) return () => reviveSidebar(server, window, restored, argv);
  // It was closed by hand, which is a way of saying no.
  if (!sidebar && window.sidebarOpened) return run(forgetSidebar(window), setSidebarMode(window, 'off'));

  const wanted = isWanted(app, server, window);
  if (!sidebar) return wanted ? () => openSidebar(server.tmux, window, width, argv) : null;
  if (!wanted) return run(...closeSidebar(window, sidebar));
  // A pane border status line takes one row.
  if (sidebar.left > 0 || sidebar.height < window.height - 1) return run(dockSidebar(sidebar, neighbour, width));
  return sidebar.width === width ? null : run(resizeSidebar(sidebar, width));
}

/** tmux-resurrect brings a sidebar back as a shell. It becomes a sidebar again, unless someone is using it. */
async function reviveSidebar(server: Server, window: Window, pane: Pane, argv: string[]): Promise<void> {
  if (pane.isActive || hasSidebar(window) || !(await isChildless(pane.pid))) {
    await server.tmux.run(setTitle(pane.id, ''));
    return;
  }
  await openPane(server.tmux, { kind: 'replacing', pane: pane.id }, { argv, cwd: '/', env: {} });
  await server.tmux.run(...markAsSidebar(pane.id), setSidebarMode(window, 'on'));
}

/** What each window looked like when a fix was last tried, so that one that fails is not tried forever. */
const attempts = new WeakMap<Server, Map<string, string>>();

function pendingFixes(app: App, server: Server): { window: string; state: string; fix: Fix }[] {
  const tried = attempts.get(server) ?? new Map<string, string>();
  attempts.set(server, tried);
  for (const id of tried.keys()) if (!server.layout.windows.has(id)) tried.delete(id);
  return [...server.layout.windows.values()].flatMap((window) => {
    const fix = fixFor(app, server, window);
    if (!fix) tried.delete(window.id);
    const state = fix ? JSON.stringify([window, app.settings.user().sidebar]) : '';
    return fix && tried.get(window.id) !== state ? [{ window: window.id, state, fix }] : [];
  });
}

/** Opens, closes and resizes sidebars until every window has what it should. */
export async function arrangeSidebars(app: App, server: Server): Promise<void> {
  if (!pendingFixes(app, server).length) return;
  await server.exclusively(async () => {
    const fixes = pendingFixes(app, server);
    for (const { window, state, fix } of fixes) {
      attempts.get(server)?.set(window, state);
      await fix().catch((error) => app.log.error(`Arranging the sidebar of ${window}`, error));
    }
    if (fixes.length) await server.refresh();
  });
}

/** Shows or hides one window's sidebar; without `show`, whichever it is not. Returns whether it shows. */
export async function setSidebar(app: App, server: Server, windowId: string, show?: boolean): Promise<boolean> {
  return server.exclusively(async (layout) => {
    const window = layout.windows.get(windowId);
    if (!window) return false;
    const shows = show ?? (window.isZoomed || !hasSidebar(window));
    const mode: SidebarMode = !shows ? 'off' : hasRoom(app, window) ? 'on' : 'always';
    const stale = window.sidebarOpened && !hasSidebar(window) ? [forgetSidebar(window)] : [];
    await server.tmux.run(setSidebarMode(window, mode), ...stale, ...(window.isZoomed ? [unzoom(window)] : []));
    const changed = (await server.refresh()).windows.get(windowId);
    await (changed && fixFor(app, server, changed))?.();
    await server.refresh();
    return shows;
  });
}
