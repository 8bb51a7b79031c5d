import { join } from 'node:path';
import type { Call } from '../../core/operation.ts';
import { parkPane, unparkPane } from '../../drivers/mux/tmux/drawer.ts';
import { focusPane, openPane, tagPane } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import { taskPaneSpec } from '../tasks/environment.ts';
import type { Task } from '../tasks/task.ts';
import { jumpTo } from './navigate.ts';
import type { Located } from './servers.ts';

const DRAWER_PERCENT = 35;

/** Shows the task's shell under its agent, or puts it away with whatever it is running. Returns whether it shows. */
export async function toggleDrawer(app: App, task: Task, agent: Located, call: Call): Promise<boolean> {
  const { server } = agent;
  const isOpen = await server.exclusively(async (layout) => {
    const drawer = app.servers.paneOf(task, 'drawer');
    const isHere = app.servers.callerPane(call.caller)?.window.id === agent.window.id;
    if (!drawer) {
      const { pane } = await openPane(
        server.tmux,
        { kind: 'below', pane: agent.pane.id, percent: DRAWER_PERCENT },
        taskPaneSpec(app, task, ['/bin/sh', join(app.paths.stubs, 'shell')]),
      );
      await server.tmux.run(...tagPane(pane, 'drawer', task.uid));
    } else if (drawer.window.id !== agent.window.id) {
      await unparkPane(server.tmux, drawer.pane.id, agent.pane.id, DRAWER_PERCENT);
    } else if (isHere && !(drawer.window.isZoomed && !drawer.pane.isActive)) {
      await parkPane(server.tmux, layout, drawer.pane.id);
      await server.tmux.run(focusPane(agent.pane.id));
      return false;
    }
    return true;
  });
  await server.refresh();
  const drawer = app.servers.paneOf(task, 'drawer');
  if (isOpen && drawer) await jumpTo(app, drawer, call);
  return isOpen;
}
