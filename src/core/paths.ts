import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve } from 'node:path';
import type { Environment } from './caller.ts';

export interface Paths {
  configFile: string;
  state: string;
  data: string;
  worktrees: string;
  trash: string;
  database: string;
  historyIndex: string;
  log: string;
  /** The daemon's pid file, lock, control FIFO and view relays. */
  run: string;
  socket: string;
  spool: string;
  /** Holds only `bough`, so that it can go on an agent's PATH. */
  bin: string;
  /** Copies of the package's `tmux/` and `hooks/`, at paths that upgrades do not move. */
  stubs: string;
  hooks: string;
}

/** The variables that decide where bough keeps its files. */
export const HOME_VARIABLES = ['BOUGH_HOME', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME'];

const MAX_SOCKET_PATH_BYTES = 100;

export function pathsFor(env: Environment): Paths {
  const home = env.BOUGH_HOME && resolve(env.BOUGH_HOME);
  const xdg = (variable: string, fallback: string): string =>
    join(env[variable] || join(env.HOME || homedir(), fallback), 'bough');
  const state = home ? join(home, 'state') : xdg('XDG_STATE_HOME', '.local/state');
  const data = home || xdg('XDG_DATA_HOME', '.local/share');
  return {
    configFile: join(home || xdg('XDG_CONFIG_HOME', '.config'), 'config.yaml'),
    state,
    data,
    worktrees: join(data, 'worktrees'),
    trash: join(data, 'trash'),
    database: join(state, 'bough.db'),
    historyIndex: join(state, 'history.db'),
    log: join(state, 'bough.log'),
    run: join(state, 'run'),
    socket: socketPath(join(state, 'run', 'daemon.sock')),
    spool: join(state, 'spool'),
    bin: join(state, 'bin'),
    stubs: join(state, 'tmux'),
    hooks: join(state, 'hooks'),
  };
}

/** The kernel cuts socket paths short, so a deep home gets a directory under /tmp. */
function socketPath(preferred: string): string {
  if (Buffer.byteLength(preferred) <= MAX_SOCKET_PATH_BYTES) return preferred;
  const digest = process.getBuiltinModule('node:crypto').hash('sha256', preferred).slice(0, 16);
  return `/tmp/bough-${digest}/daemon.sock`;
}

export function taskDirectory(paths: Paths, taskId: number): string {
  return join(paths.state, 'tasks', String(taskId));
}

export function isInside(path: string, directory: string): boolean {
  const rest = relative(directory, path);
  return rest !== '..' && !rest.startsWith('../') && !isAbsolute(rest);
}

export function expandHome(path: string, home: string = homedir()): string {
  return path.replace(/^~(?=\/|$)/, () => home);
}

export function abbreviateHome(path: string, home: string = homedir()): string {
  return isInside(path, home) ? join('~', relative(home, path)) : path;
}
