import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { watch } from 'chokidar';
import { KeyedQueue, Signal } from '../core/async.ts';
import { withoutLocalVariables } from '../core/caller.ts';
import type { Log } from '../core/log.ts';
import type { Paths } from '../core/paths.ts';
import { configDirectory } from '../drivers/agents/claude/sessions.ts';
import { Table } from '../drivers/db/table.ts';
import { Values } from '../drivers/db/values.ts';
import { receive } from '../features/activity/reports.ts';
import { SessionFiles } from '../features/activity/session-files.ts';
import { Sessions } from '../features/activity/sessions.ts';
import { Tracker } from '../features/activity/tracker.ts';
import type { App } from '../features/app.ts';
import { followAutomations } from '../features/automations/follow.ts';
import { followNames } from '../features/completions/names.ts';
import { followEpics } from '../features/epics/follow.ts';
import { IndexProcess } from '../features/history/index-process.ts';
import { followRequests } from '../features/inbox/held.ts';
import { followLandingFailures } from '../features/landing/notify.ts';
import { followLandings } from '../features/landing/queue.ts';
import { followOutcomes } from '../features/notifications/follow.ts';
import { followConflicts } from '../features/radar/radar.ts';
import { followConversations } from '../features/rest/conversation.ts';
import { followSleep } from '../features/rest/sleep.ts';
import { followUsageLimit } from '../features/scheduling/holds.ts';
import { followQueue } from '../features/scheduling/queue.ts';
import { followServices } from '../features/services/state.ts';
import { Settings } from '../features/settings/settings.ts';
import { followTurns } from '../features/snapshots/snapshots.ts';
import { followTasks } from '../features/tasks/follow.ts';
import { followNaming } from '../features/tasks/quick.ts';
import { gitOf, type Task } from '../features/tasks/task.ts';
import { followWindows } from '../features/windows/follow.ts';
import { Servers } from '../features/windows/servers.ts';
import { ChangeCounter } from '../features/workspace/change-counter.ts';
import { drainSpool } from './spool.ts';
import { openStore } from './store.ts';

export function createApp(paths: Paths, log: Log): { app: App; close: () => void } {
  const db = openStore(paths);
  const env = withoutLocalVariables(process.env);
  const changed = new Signal();
  const tasks = new Table<Task>(db, 'tasks', () => changed.emit());
  const servers = new Servers(new Values(db, 'tmux program'), paths.stubs, log);
  let isDraining = false;

  const app: App = {
    paths,
    log,
    env,
    changed,
    tasks,
    servers,
    settings: new Settings(paths.configFile, new Values(db, 'last good config')),
    projects: new Table(db, 'projects', () => changed.emit()),
    prompts: new Values(db, 'prompt'),
    drafts: new Values(db, 'draft'),
    snapshots: new Values(db, 'snapshots'),
    reviews: new Values(db, 'review'),
    sessionNotes: new Values(db, 'session note'),
    taskNotes: new Values(db, 'task note'),
    heldMessages: new Table(db, 'heldMessages', () => changed.emit()),
    grants: new Values(db, 'grant'),
    trash: new Table(db, 'trash', () => {}),
    actions: new Table(db, 'actions', () => {}),
    landings: new Table(db, 'landings', () => changed.emit()),
    automations: new Table(db, 'automations', () => changed.emit()),
    automationRuns: new Table(db, 'automationRuns', () => changed.emit()),
    workbenches: new Values(db, 'workbench'),
    spares: new Values(db, 'spares'),
    fetches: new Values(db, 'fetch'),
    shredding: new Values(db, 'shredding'),
    usageLimit: new Values(db, 'usage limit'),
    rateLimits: new Values(db, 'rate limit'),
    openPorts: new Set(),
    heldRequests: new Set(),
    tracker: new Tracker(tasks, (task) => servers.isWatched(servers.agentPane(task))),
    sessionFiles: new SessionFiles(new Values(db, 'claude directory'), env, log),
    sessions: new Sessions(() => app),
    changeCounter: new ChangeCounter(tasks, (task) => gitOf(app, task)),
    index: new IndexProcess(paths.historyIndex, log),
    radars: new Map(),
    filesChanged: new Signal(),
    taskQueue: new KeyedQueue(),
    projectQueue: new KeyedQueue(),
    drainSpool() {
      // Applying an event can ask for the spool to be drained.
      if (isDraining) return;
      isDraining = true;
      try {
        drainSpool(paths.spool, log, (entry) => receive(app, entry));
      } finally {
        isDraining = false;
      }
    },
    background: (what, work) => void work.catch((error) => log.error(what, error)),
    transaction(writes) {
      try {
        return db.transaction(writes)();
      } catch (error) {
        if (!db.inTransaction) for (const table of Object.values(app)) if (table instanceof Table) table.reload();
        throw error;
      }
    },
    durably(writes) {
      db.pragma('synchronous = FULL');
      try {
        return app.transaction(writes);
      } finally {
        db.pragma('synchronous = NORMAL');
      }
    },
  };
  return { app, close: () => db.close() };
}

/** Connects the features to the events that they react to. */
export function startFollowing(app: App): void {
  followTasks(app);
  followWindows(app);
  followRequests(app);
  followOutcomes(app);
  followTurns(app);
  followConflicts(app);
  followConversations(app);
  followSleep(app);
  followServices(app);
  followUsageLimit(app);
  followQueue(app);
  followEpics(app);
  followNaming(app);
  followNames(app);
  followLandings(app);
  followLandingFailures(app);
  followAutomations(app);
  app.index.progressed.on(() => app.changed.emit());
  app.sessionFiles.changed.on(() => app.sessions.reconcileSoon());
  app.sessionFiles.watch(configDirectory(app.env), app.env.PATH);

  // Settings are read afresh at each use; this is for what is already on screen.
  mkdirSync(dirname(app.paths.configFile), { recursive: true });
  watch(app.paths.configFile, { ignoreInitial: true, awaitWriteFinish: { stabilityThreshold: 60, pollInterval: 20 } })
    .on('all', () => {
      app.changed.emit();
      void app.servers.refresh();
    })
    .on('error', (error) => app.log.error('Watching the config', error));
}
