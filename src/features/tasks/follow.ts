import type { App } from '../app.ts';

/** What a task's record learns from its agent, beyond the status. */
export function followTasks(app: App): void {
  // A window that was closed on purpose is not one to bring back after a reboot.
  app.servers.changed.on((server) => {
    for (const task of app.tasks.all()) {
      const isClosed = task.run?.server === server.layout.identity && !app.servers.agentPane(task);
      if (task.run && isClosed) app.tasks.update(task, { run: { ...task.run, server: undefined } });
    }
  });
  app.tracker.hooked.on(({ task, event }) => {
    if (event.type === 'prompt') app.tasks.update(task, { wasPrompted: true });
    if (event.type === 'session-start' && event.source === 'clear') app.tasks.update(task, { contextUsed: null });
    if (event.type === 'tool-end') app.changeCounter.soon(task);
  });
  app.tracker.transitioned.on(({ task, before }) => {
    if (before.activity === 'working' && task.status.activity !== 'waiting') app.changeCounter.soon(task);
  });
}
