import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { poll } from '../../core/async.ts';
import { BoughError } from '../../core/errors.ts';
import { abbreviateHome, type Paths } from '../../core/paths.ts';
import { readIfExists } from '../../drivers/files.ts';
import { isSameProcess, signalProcess } from '../../drivers/process-table.ts';
import { isAnswering } from '../../drivers/socket.ts';
import { clientOperation } from '../client-operation.ts';

const STOP_MS = 15_000;

export interface DaemonStatus {
  running: boolean;
  pid: number | null;
  socket: string;
  log: string;
}

/** A pid file can outlive its daemon, and its pid go to another process; the socket cannot. */
export async function daemonStatus(paths: Paths): Promise<DaemonStatus> {
  const running = await isAnswering(paths.socket);
  const pid = running ? Number(readIfExists(join(paths.run, 'daemon.pid'))) : null;
  return { running, pid, socket: paths.socket, log: paths.log };
}

export async function stopDaemon(paths: Paths): Promise<DaemonStatus> {
  const { pid } = await daemonStatus(paths);
  // Without this, hooks and sidebars would take the stop for a crash and start it again.
  rmSync(join(paths.run, 'daemon.pid'), { force: true });
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (!pid || !isSameProcess(pid)) break;
    signalProcess(pid, signal);
    await poll(() => !isSameProcess(pid), STOP_MS);
  }
  if (pid && isSameProcess(pid)) throw new BoughError(`The daemon (pid ${pid}) would not end.`);
  return daemonStatus(paths);
}

function describe({ pid, log }: DaemonStatus): string {
  return pid ? `Running as pid ${pid}; its log is ${abbreviateHome(log)}` : 'Not running. Agents carry on without it.';
}

export const daemonCommands = {
  'daemon start': clientOperation({
    summary: 'Start the daemon; any other command does this by itself',
    input: z.object({}),
    callers: 'anyone',
    async run({ client, paths }) {
      await client('ping', {});
      return daemonStatus(paths);
    },
    text: describe,
  }),

  'daemon stop': clientOperation({
    summary: 'Stop the daemon; agents keep running, and their events wait for it',
    input: z.object({}),
    callers: 'person',
    run: ({ paths }) => stopDaemon(paths),
    text: describe,
  }),

  'daemon status': clientOperation({
    summary: 'Say whether the daemon is running',
    input: z.object({}),
    callers: 'anyone',
    readOnly: true,
    run: ({ paths }) => daemonStatus(paths),
    text: describe,
  }),
};
