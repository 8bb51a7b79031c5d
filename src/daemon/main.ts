import { closeSync, rmSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { poll } from '../core/async.ts';
import { currentBuild } from '../core/build.ts';
import { BoughError, messageOf } from '../core/errors.ts';
import { openLog } from '../core/log.ts';
import { pathsFor } from '../core/paths.ts';
import { HeldHook } from '../drivers/agents/held-hook.ts';
import { type Database, tryLock } from '../drivers/db/sqlite.ts';
import { makePrivateDirectory, writeAtomically } from '../drivers/files.ts';
import { isAnswering } from '../drivers/socket.ts';
import { watchLiveness } from '../features/activity/liveness.ts';
import { recover, startUpkeep } from '../features/upkeep.ts';
import { Control } from './control.ts';
import { collectAfterLargeJobs } from './memory.ts';
import { serve } from './socket.ts';
import { installStubs } from './stubs.ts';
import { createApp, startFollowing } from './wiring.ts';

const LOCK_WAIT_MS = 20_000;

const paths = pathsFor(process.env);
const pidFile = join(paths.run, 'daemon.pid');
const socketDirectory = dirname(paths.socket);
const log = openLog(paths.log);
/** Held for life: a lock that is garbage collected is released. */
let lock: Database | null = null;

/** The client that started this process is waiting on descriptor 3 for an error, or for nothing. */
function answerStarter(error: string): void {
  try {
    writeSync(3, error);
    closeSync(3);
  } catch {
    // It gave up waiting.
  }
}

/** False when another daemon is serving. One that is starting or retiring is waited for. */
async function takeLock(): Promise<boolean> {
  const isSettled = async (): Promise<boolean> => {
    lock = tryLock(join(paths.run, 'daemon.lock'));
    return !!lock || isAnswering(paths.socket);
  };
  if (await poll(isSettled, LOCK_WAIT_MS, 20)) return !!lock;
  throw new BoughError('Another daemon holds the lock but does not answer; end it with bough daemon stop.');
}

async function start(): Promise<void> {
  for (const directory of [paths.state, paths.run, paths.spool]) makePrivateDirectory(directory);
  if (!(await takeLock())) process.exit(0);
  makePrivateDirectory(socketDirectory);
  process.title = 'bough daemon';
  installStubs(paths);
  const { app, close } = createApp(paths, log);

  // Stubs revive a daemon whose pid file outlives it, so only a deliberate stop removes the file.
  const exit = (reason: 'stopped' | 'replaced'): never => {
    if (reason === 'stopped') {
      rmSync(pidFile, { force: true });
      HeldHook.releaseUnread(paths.run);
    }
    rmSync(socketDirectory === paths.run ? paths.socket : socketDirectory, { force: true, recursive: true });
    log.info(`Daemon ${process.pid} ${reason}`);
    close();
    process.exit(0);
  };
  process.on('SIGURG', () => app.drainSpool());
  process.on('SIGWINCH', () => void app.servers.refresh());

  await app.servers.refresh(app.servers.all());
  await recover(app);
  startFollowing(app);
  startUpkeep(app);
  app.sessions.reconcile();
  watchLiveness(app);
  collectAfterLargeJobs();
  await Control.listen(app);
  const server = await serve(app, () => exit('replaced'));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
    process.on(signal, () => void server.finish().then(() => exit('stopped')));
  }
  writeAtomically(pidFile, `${process.pid}\n`);
  log.info(`Daemon ${process.pid} started: bough ${currentBuild().version}, Node ${process.versions.node}`);
  // Until the pid file was there, nothing could wake it.
  app.drainSpool();
  void app.servers.refresh();
}

// One bad event or view must not take every sidebar down with it.
process.on('uncaughtException', (error) => log.error('Uncaught exception', error));
process.on('unhandledRejection', (error) => log.error('Unhandled rejection', error));

start().then(
  () => answerStarter(''),
  (error) => {
    log.error('The daemon could not start', error);
    answerStarter(messageOf(error));
    try {
      if (lock) rmSync(pidFile, { force: true });
    } finally {
      process.exit(1);
    }
  },
);
