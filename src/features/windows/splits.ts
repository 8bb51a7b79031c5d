import type { Environment } from '../../core/caller.ts';
import { excerpt } from '../../core/text.ts';
import { type Layout, ownedPane, type Pane, splitLabel, viewersOf } from '../../drivers/mux/layout.ts';
import { focusPane, keepApart, killPane, tagPane } from '../../drivers/mux/tmux/panes.ts';
import type { TmuxCommand } from '../../drivers/mux/tmux/server.ts';
import {
  clearOut,
  killViewer,
  openSplit,
  restoreAfterSplit,
  setHeading,
  showInViewer,
  zoomForSplit,
} from '../../drivers/mux/tmux/split.ts';
import { isSameProcess } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';
import { type Located, locate, type Server } from './servers.ts';

export function splitBeside({ window, pane }: Located): Pane | undefined {
  return window.panes.find((other) => other.role === 'split' && splitLabel(other).board === pane.id);
}

export function taskOfSplit(app: App, split: Pane): Task | undefined {
  return app.tasks.all().find(({ uid, archived }) => uid === split.owner && !archived);
}

function hasBoard(layout: Layout, split: Pane): boolean {
  const { board, pid } = splitLabel(split);
  const pane = layout.panes.get(board);
  return !split.isDead && pane?.window === split.window && !pane.isDead && isSameProcess(pid);
}

function isOnScreen(layout: Layout, window: string): boolean {
  return layout.clients.some((client) => client.window === window);
}

/** A split shows an agent only while someone looks at the split, and nobody at the agent's own window. */
function contentOf(app: App, layout: Layout, split: Pane): { agent?: Pane; title: string } {
  const task = taskOfSplit(app, split);
  if (!task) return { title: 'No task' };
  const title = `${splitLabel(split).isPinned ? '▲ ' : ''}${excerpt(task.title, 200)}`;
  const agent = ownedPane(layout, task.uid, 'agent');
  if (!agent) return { title: `${app.servers.agentPane(task) ? 'On another server' : 'No window'}: ${title}` };
  if (isOnScreen(layout, agent.window)) return { title: `Already on screen: ${title}` };
  return { agent: viewersOf(layout, split.id).length ? agent : undefined, title };
}

/** Follows from what tmux holds and nothing else, so any daemon can finish what another began. Each step stands alone. */
function pendingSteps(app: App, { layout }: Server): TmuxCommand[][] {
  const splits = [...layout.panes.values()].filter(({ role }) => role === 'split');
  const kept = splits.filter((split) => hasBoard(layout, split));
  const shown = new Set<string>();
  const steps = layout.viewers.flatMap((viewer) => {
    const split = kept.find(({ id }) => id === viewer.pane);
    const home = layout.windows.get(split?.window ?? '')?.sessions[0] ?? layout.sessions[0]?.id;
    const visitors = layout.clients.filter(({ session }) => session === viewer.session).map(({ name }) => name);
    const rescue = home ? clearOut(viewer, visitors, home) : [];
    if (!split) return [rescue, [killViewer(viewer)]];
    const { agent, title } = contentOf(app, layout, split);
    const window = agent && layout.windows.get(agent.window);
    if (window) shown.add(window.id);
    const zoom = window ? zoomForSplit(window, agent.id) : [];
    return [
      rescue,
      [...zoom, ...showInViewer(viewer, window?.id), ...setHeading(viewer, title, split.width, split.isActive)],
    ];
  });
  const released = [...layout.windows.values()].filter(({ id, beforeSplit }) => beforeSplit && !shown.has(id));
  return [
    ...splits.filter((split) => !kept.includes(split)).map(({ id }) => [killPane(id)]),
    ...steps,
    // Whoever has jumped there chose their pane.
    ...released.map((window) => restoreAfterSplit(window, isOnScreen(layout, window.id))),
  ].filter((step) => step.length);
}

/** So that steps that fail are not tried forever. */
const lastTried = new WeakMap<Server, string>();

function isDue(server: Server, steps: TmuxCommand[][]): boolean {
  if (!steps.length) lastTried.delete(server);
  return steps.length > 0 && lastTried.get(server) !== JSON.stringify(steps);
}

async function takeSteps(app: App, server: Server): Promise<void> {
  const steps = pendingSteps(app, server);
  if (!isDue(server, steps)) return;
  lastTried.set(server, JSON.stringify(steps));
  // What a step names may have closed since the layout was read; the next reading sets that right.
  for (const step of steps) await server.tmux.run(...step).catch(() => {});
  await server.refresh();
}

/** Has each split show its task, closes those whose board has gone, and puts back the windows that none shows. */
export async function arrangeSplits(app: App, server: Server): Promise<void> {
  if (isDue(server, pendingSteps(app, server))) await server.exclusively(() => takeSteps(app, server));
}

export interface SplitChange {
  /** The board's process, which the split does not outlive. */
  pid: number;
  task: Task | undefined;
  isPinned: boolean;
  /** Without it, a split that has been closed by hand stays closed. */
  opens: boolean;
  env: Environment;
}

/** Runs a job on the board's pane and its split as they are now, then brings tmux in line. */
function changeSplit(
  app: App,
  { server, pane }: Located,
  job: (split: Pane | undefined) => Promise<unknown>,
): Promise<void> {
  return server.exclusively(async () => {
    const board = locate(server, server.layout.panes.get(pane.id));
    await job(board && splitBeside(board));
    await server.refresh();
    await takeSteps(app, server);
  });
}

export function setSplit(app: App, board: Located, { pid, task, isPinned, opens, env }: SplitChange): Promise<void> {
  const { tmux } = board.server;
  return changeSplit(app, board, async (split) => {
    const pane = split?.id ?? (opens && (await openSplit(tmux, board.pane.id, env)));
    const label = `${board.pane.id} ${pid} ${isPinned ? 'pinned' : 'following'}`;
    if (pane) await tmux.run(...keepApart(pane), ...tagPane(pane, 'split', task?.uid, label));
  });
}

export function closeSplit(app: App, board: Located): Promise<void> {
  return changeSplit(app, board, async (split) => split && board.server.tmux.run(killPane(split.id)));
}

export function focusSplit(app: App, board: Located): Promise<void> {
  return changeSplit(app, board, async (split) => split && board.server.tmux.run(focusPane(split.id)));
}
