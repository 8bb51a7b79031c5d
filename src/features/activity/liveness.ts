import { delay } from '../../core/async.ts';
import { isLive } from '../../core/model.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import { captureScreen } from '../../drivers/mux/tmux/panes.ts';
import { isRunning, isSameProcess } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';
import type { Run, Task } from '../tasks/task.ts';

const CHECK_EVERY_MS = 400;
/** An agent that says nothing for this long is stuck on something that only its pane shows. */
const SILENT_START_MS = 30_000;

export function isAgentRunning(run: Run): boolean {
  return run.pid ? isSameProcess(run.pid, run.startTime) : !!run.launcherPid && isSameProcess(run.launcherPid);
}

/** A kill can take the launcher with the agent, and then nothing reports it. Starts no process. */
export function watchLiveness(app: App): () => void {
  const check = (isAlive: (run: Run) => boolean): void => {
    for (const task of app.tasks.all()) {
      if (!isLive(task.status.activity) || !task.run || app.taskQueue.isBusy(task.uid) || isAlive(task.run)) continue;
      // Its exit code may be waiting there.
      app.drainSpool();
      app.tracker.apply(task, { type: 'exit', code: null });
    }
  };
  const timer = setInterval(() => {
    check((run) => isRunning(run.pid ?? run.launcherPid ?? process.pid));
    app.sessionFiles.check(Date.now());
    app.servers.noticeDeaths();
  }, CHECK_EVERY_MS);

  // The dearer test, which also sees through zombies and reused pids, runs when a pane has gone.
  app.servers.changed.on(() => check((run) => hasPane(app, run) || isAgentRunning(run)));
  check(isAgentRunning);
  for (const task of app.tasks.all()) if (task.status.phase === 'launching') watchStartup(app, task);
  return () => clearInterval(timer);
}

function hasPane(app: App, run: Run): boolean {
  return !!app.servers.findPane((pane) => pane.pid === run.launcherPid && !pane.isDead);
}

/** Until its first hook, only an agent's screen can say that a dialog is holding it up. */
export function watchStartup(app: App, task: Task): void {
  const { conversation } = agentFor(task.agent).driver;
  if (!conversation || !task.status.hasHooks) return;
  const token = task.run?.token;
  const isLaunching = (): boolean =>
    !!app.tasks.get(task.id) && task.status.phase === 'launching' && task.run?.token === token;
  const watch = async (): Promise<void> => {
    let silentSince = Date.now();
    while (isLaunching()) {
      await delay(Date.now() - silentSince < 5000 ? 350 : 1000);
      if (task.status.isSettingUp) {
        silentSince = Date.now();
        continue;
      }
      const located = app.servers.agentPane(task);
      // A dialog may stay up for days, and gives way to the next only while someone is there to answer it.
      if (!isLaunching() || (task.status.startupDialog && !app.servers.isWatched(located))) continue;
      // The pane may close at any moment.
      const screen = located && (await captureScreen(located.server.tmux, located.pane.id).catch(() => null));
      const shown = screen ? conversation.readStartupDialog(screen.lines) : null;
      if (shown) silentSince = Date.now();
      const dialog = shown ?? (Date.now() - silentSince > SILENT_START_MS ? 'other' : null);
      if (isLaunching()) app.tracker.apply(task, { type: 'startup-dialog', dialog });
    }
  };
  app.background('Watching an agent start', watch());
}
