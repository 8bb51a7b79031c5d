import type { Pane, SidebarMode, Window } from '../layout.ts';
import { keepApart, killPane, tagPane } from './panes.ts';
import type { TmuxCommand, TmuxServer } from './server.ts';

/** tmux-resurrect restores a pane's title but not its options, so the title marks a former sidebar. */
export const SIDEBAR_TITLE = 'bough-sidebar';

export async function openSidebar(server: TmuxServer, window: Window, width: number, argv: string[]): Promise<void> {
  const split = ['split-window', '-hbfd', '-l', String(width), '-t', window.id, '-c', '/', '-P', '-F', '#{pane_id}'];
  const pane = await server.run(
    ['set-option', '-wF', '-t', window.id, '@bough-before-sidebar', '#{window_layout}'],
    [...split, '--', ...argv],
    ['set-option', '-wF', '-t', window.id, '@bough-after-sidebar', '#{window_layout}'],
  );
  await server.run(...markAsSidebar(pane));
}

export function markAsSidebar(pane: string): TmuxCommand[] {
  return [...tagPane(pane, 'sidebar'), ...keepApart(pane), setTitle(pane, SIDEBAR_TITLE)];
}

export function setTitle(pane: string, title: string): TmuxCommand {
  return ['select-pane', '-t', pane, '-T', title];
}

/** tmux gives a closed pane's columns to one neighbour, so the old sizes are put back if they still apply. */
export function closeSidebar(window: Window, sidebar: Pane): TmuxCommand[] {
  const opened = window.sidebarOpened;
  const restore = opened?.after === window.arrangement ? [['select-layout', '-t', window.id, opened.before]] : [];
  return [forgetSidebar(window), killPane(sidebar.id), ...restore];
}

export function forgetSidebar(window: Window): TmuxCommand {
  return ['set-option', '-wu', '-t', window.id, '@bough-before-sidebar'];
}

export function setSidebarMode(window: Pick<Window, 'id'>, mode: SidebarMode): TmuxCommand {
  return ['set-option', '-w', '-t', window.id, '@bough-sidebar-mode', mode];
}

export function resizeSidebar(sidebar: Pane, width: number): TmuxCommand {
  return ['resize-pane', '-t', sidebar.id, '-x', String(width)];
}

/** Back to the left edge at full height, after `select-layout` or a swap moved it. */
export function dockSidebar(sidebar: Pane, neighbour: Pane, width: number): TmuxCommand {
  return ['join-pane', '-hbfd', '-l', String(width), '-s', sidebar.id, '-t', neighbour.id];
}

export function unzoom(window: Window): TmuxCommand {
  return ['resize-pane', '-Z', '-t', window.id];
}
