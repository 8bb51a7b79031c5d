import type { App } from '../app.ts';

/** What a task's record learns from its agent, beyond the status. */
export function followTasks(app: App): void {
  app.tracker.hooked.on(({ task, event }) => {
    if (event.type === 'prompt') app.tasks.update(task, { wasPrompted: true });
    if (event.type === 'session-start' && event.source === 'clear') app.tasks.update(task, { contextUsed: null });
    if (event.type === 'tool-end') app.changeCounter.soon(task);
  });
  app.tracker.transitioned.on(({ task, before }) => {
    if (before.activity === 'working' && task.status.activity !== 'waiting') app.changeCounter.soon(task);
  });
}
