import { coalesce, delay } from '../../core/async.ts';
import { markOf, tally } from '../../core/marks.ts';
import { setIcon, setSummary, summaryText } from '../../drivers/mux/tmux/indicators.ts';
import type { TmuxCommand } from '../../drivers/mux/tmux/server.ts';
import type { App } from '../app.ts';
import { summarise } from '../tasks/summary.ts';
import { orderedTasks, type Task } from '../tasks/task.ts';
import type { Server } from './servers.ts';
import { arrangeSidebars } from './sidebars.ts';
import { arrangeSplits } from './splits.ts';

/** Starting tmux holds up the event loop, so it waits until views have been painted. */
const INDICATOR_DELAY_MS = 25;

/** Keeps tmux and the tasks in step: sidebars, splits, window icons, the summary, and what has been seen. */
export function followWindows(app: App): void {
  let watched = new Set<Task>();
  app.servers.changed.on((server) => {
    const before = watched;
    watched = new Set(app.tasks.all().filter((task) => app.servers.isWatched(app.servers.agentPane(task))));
    for (const task of watched) {
      app.tasks.update(task, { unseen: false, ...(before.has(task) ? {} : { visitedAt: Date.now() }) });
    }
    // No hook reports what a person edits, so lines are counted as they come and go.
    for (const task of [...before, ...watched])
      if (before.has(task) !== watched.has(task)) app.changeCounter.soon(task);
    app.sessions.markSeen();
    app.changed.emit();
    app.background('Arranging sidebars', arrangeSidebars(app, server));
  });

  app.changed.onSettled(() => {
    for (const server of app.servers.running()) app.background('Arranging splits', arrangeSplits(app, server));
  });

  const publish = coalesce(async () => {
    await delay(INDICATOR_DELAY_MS);
    await Promise.all(app.servers.running().map((server) => publishIndicators(app, server)));
  });
  app.changed.on(() => app.background('Updating the status line', publish()));
}

async function publishIndicators(app: App, server: Server): Promise<void> {
  const { layout } = server;
  const tasks = new Map(orderedTasks(app, null).map((task) => [task.uid, summarise(app, task)]));
  const summary = summaryText(tally([...tasks.values(), ...app.sessions.list()]));
  const commands: TmuxCommand[] = summary === layout.summary ? [] : [setSummary(summary)];
  layout.summary = summary;
  for (const window of layout.windows.values()) {
    const owner = window.panes.find((pane) => pane.role === 'agent')?.owner;
    const task = tasks.get(owner ?? '');
    // A window of another bough home, such as the demo's, is not ours to change.
    if (owner && !task) continue;
    const icon = task ? markOf(task).glyph : '';
    if (icon !== window.icon) commands.push(setIcon(window.id, icon));
    window.icon = icon;
  }
  // A window may have closed since the layout was read; the next reading sets that right.
  await server.tmux.run(...commands).catch(() => {});
}
