import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './paths.ts';
import type { RunResult } from './processes.ts';
import type { World } from './world.ts';

/** Too wide to open. A sidebar would start a daemon of its own. */
export const NO_SIDEBAR = 'sidebar: { width: 80 }';

export interface DoomedDaemon {
  pid: number | undefined;
  /** Its exit code and signal. */
  exit: Promise<unknown[]>;
  /** Runs a bough command, during which alone the daemon counts its steps. */
  whileArmed(args: string[]): Promise<RunResult>;
}

/** Starts a daemon that kills itself at the `step`-th change that it makes. No other may be running. */
export async function startDoomedDaemon(world: World, step: number): Promise<DoomedDaemon> {
  const armed = join(world.scratch, 'armed');
  const bundle = join(world.env.XDG_CACHE_HOME ?? '', 'bough/builds', ROOT, 'daemon.cjs');
  const daemon = spawn(process.execPath, ['--require', join(ROOT, 'tests/support/crash-preload.cjs'), bundle], {
    env: { ...world.env, CRASH_AT: String(step), CRASH_ARMED: armed },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const exit = once(daemon, 'exit');
  await once((daemon.stdio[3] as NodeJS.ReadableStream).resume(), 'end');
  return {
    pid: daemon.pid,
    exit,
    whileArmed(args) {
      writeFileSync(armed, '');
      return world.bough(args).finally(() => rmSync(armed));
    },
  };
}
