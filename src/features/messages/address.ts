import { isLive, type TaskSummary } from '../../core/model.ts';
import { bypassesPermissions } from '../access/bypass.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';

/** Where a running Claude Code takes messages from other sessions. */
export function peerSocketOf(app: App, { run, status }: Task): string | undefined {
  if (!run || !isLive(status.activity)) return undefined;
  return app.sessionFiles.all().find(({ pid }) => pid === (run.sessionPid ?? run.pid))?.peerSocket;
}

export function messagingOf(app: App, task: Task): Pick<TaskSummary, 'messageAddress' | 'messaging'> {
  const socket = peerSocketOf(app, task);
  return {
    messageAddress: socket ? `uds:${socket}` : null,
    messaging: bypassesPermissions(task) ? 'needs-approval' : 'direct',
  };
}
