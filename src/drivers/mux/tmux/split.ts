import type { Environment } from '../../../core/caller.ts';
import { truncate, widthOf } from '../../../core/text.ts';
import { VIEWER_PREFIX, type Viewer, type Window } from '../layout.ts';
import { openPane, script } from './panes.ts';
import { literal, type TmuxCommand, type TmuxServer } from './server.ts';

// A pane dies with the window that it is in, and no hook runs early enough to save it. So an agent's pane is never
// moved beside the board. The pane there is a tmux client, attached to a session that the agent's window is linked into.

const BOARD_PERCENT = 40;
const BLANK = String.raw`printf '\033[?25l\n \033[2mNo agent to show here.'; stty -echo; exec cat`;

/** For that session alone. Its status line is the border over the agent, and it lets every key through. */
const VIEWER_OPTIONS = {
  'destroy-unattached': 'on',
  'detach-on-destroy': 'on',
  prefix: 'None',
  prefix2: 'None',
  status: 'on',
  'status-position': 'top',
  'status-interval': '0',
  'status-format[0]': '#{@bough-heading}',
  'set-titles': 'off',
  'lock-after-time': '0',
  'bell-action': 'none',
  'activity-action': 'none',
};

/** Returns the new pane. Its session comes a moment later, and goes when the pane does. */
export async function openSplit(server: TmuxServer, beside: string, env: Environment): Promise<string> {
  const options = { ...VIEWER_OPTIONS, 'status-style': `bg=default,fg=${env.NO_COLOR ? 'default' : 'cyan'}` };
  const setUp = [
    ...Object.entries(options).map((option) => ['set-option', ...option]),
    ['select-pane', '-d'],
    ['set-option', '-F', '@bough-blank', '#{window_id}'],
  ];
  // Named after the client's pid. One list of commands, so that nothing sees the session half made.
  const attach = `unset TMUX TMUX_PANE; tmux=$1 socket=$2; shift 2
exec "$tmux" -u -S "$socket" -T 256,RGB,extkeys,focus new-session -E -s "${VIEWER_PREFIX}$$" "$@"`;
  const words = ['/bin/sh', '-c', BLANK, ...setUp.flatMap((command) => [';', ...command])];
  const argv = ['/bin/sh', '-c', attach, 'bough', server.program, server.socket, ...words];
  const place = { kind: 'beside', pane: beside, percent: 100 - BOARD_PERCENT } as const;
  return (await openPane(server, place, { argv, cwd: '/', env })).pane;
}

/** Makes a pane fill its window, having noted how that was. */
export function zoomForSplit(window: Window, pane: string): TmuxCommand[] {
  const active = window.panes.find(({ isActive }) => isActive)?.id;
  const before = `${active} ${+window.isZoomed} ${window.arrangement}`;
  const note = window.beforeSplit ? [] : [['set-option', '-w', '-t', window.id, '@bough-before-split', before]];
  const isAlone = window.panes.length === 1 || (window.isZoomed && active === pane);
  return isAlone ? note : [...note, ['select-pane', '-t', pane], zoom(pane)];
}

function zoom(pane: string): TmuxCommand {
  return ['if-shell', '-F', '-t', pane, '#{window_zoomed_flag}', '', script([['resize-pane', '-Z', '-t', pane]])];
}

function panesIn(arrangement: string): string {
  return String(arrangement.match(/(?<=\d+x\d+,\d+,\d+,)\d+/g));
}

/** Puts back the zoom, and unless panes have come or gone, the sizes and the active pane too. */
export function restoreAfterSplit(window: Window, keepsFocus: boolean): TmuxCommand[] {
  const { id, beforeSplit: before } = window;
  if (!before) return [];
  const forget = ['set-option', '-wu', '-t', id, '@bough-before-split'];
  const unzoom = window.isZoomed ? [['resize-pane', '-Z', '-t', id]] : [];
  if (panesIn(before.arrangement) !== panesIn(window.arrangement)) return [forget, ...unzoom];
  const focus = keepsFocus ? [] : [['select-pane', '-t', before.activePane]];
  const rezoom = before.isZoomed ? [zoom(id)] : [];
  return [forget, ...unzoom, ['select-layout', '-t', id, before.arrangement], ...focus, ...rezoom];
}

/** Has a viewer show this window, or its blank one, and hold on to no other. */
export function showInViewer(viewer: Viewer, window: string = viewer.blankWindow): TmuxCommand[] {
  const { session, client, linked } = viewer;
  const isThere = window === viewer.blankWindow || linked.includes(window);
  return [
    ...(isThere ? [] : [['link-window', '-d', '-s', window, '-t', `${session}:`]]),
    // Unlike select-window, this makes the window take the client's size.
    ...(viewer.currentWindow === window ? [] : [['switch-client', '-E', '-c', client, '-t', `${session}:${window}`]]),
    // -k applies only to a window whose own session has been killed meanwhile.
    ...linked.filter((other) => other !== window).map((other) => ['unlink-window', '-k', '-t', `${session}:${other}`]),
  ];
}

export function setHeading(viewer: Viewer, title: string, width: number, hasFocus: boolean): TmuxCommand[] {
  const [style, line] = hasFocus ? ['#[bold]', '━'] : ['#[fg=terminal,dim]', '─'];
  const label = ` ${truncate(title, width - 4)} `;
  const heading = `${style}${line}${literal(label)}${line.repeat(Math.max(0, width - 1 - widthOf(label)))}`;
  return heading === viewer.heading ? [] : [['set-option', '-t', viewer.session, '@bough-heading', heading]];
}

/** Sends to a real session the windows and people that have ended up in a viewer's. */
export function clearOut(viewer: Viewer, clients: string[], session: string): TmuxCommand[] {
  return [
    ...viewer.strays.map((window) => ['move-window', '-d', '-s', `${viewer.session}:${window}`, '-t', `${session}:`]),
    ...clients.map((client) => ['switch-client', '-c', client, '-t', session]),
  ];
}

export function killViewer({ session }: Viewer): TmuxCommand {
  return ['kill-session', '-t', session];
}
