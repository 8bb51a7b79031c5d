import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { poll } from '../../core/async.ts';
import type { Environment } from '../../core/caller.ts';
import { pathsFor } from '../../core/paths.ts';
import { findTmux, socketFor, TmuxServer } from '../../drivers/mux/tmux/server.ts';
import { isSameProcess, processTable, signalProcess, withDescendants } from '../../drivers/process-table.ts';
import { stopDaemon } from '../commands/daemon.ts';

/** What describes the terminal and the language. Nothing else of the user's gets in, least of all a key. */
const KEPT_VARIABLES = /^(TERM|TERMINFO(_DIRS)?|COLORTERM|NO_COLOR|LANG|LC_\w+|LOCALE_ARCHIVE|TZ|USER|EDITOR|VISUAL)$/;
/** Leaves room for the sockets under it, whose paths the kernel cuts short. */
const MAX_TMPDIR_LENGTH = 40;
const EXIT_MS = 2000;

/** A temporary home, with a daemon and a tmux server of its own. */
export class Sandbox {
  readonly home: string;
  readonly env: Environment;
  readonly tmux: TmuxServer;

  constructor(userEnv: Environment) {
    const program = findTmux(userEnv);
    const parent = tmpdir().length <= MAX_TMPDIR_LENGTH ? tmpdir() : '/tmp';
    this.home = realpathSync(mkdtempSync(join(parent, 'bough-demo-')));
    const BOUGH_HOME = join(this.home, 'bough');
    this.env = {
      ...Object.fromEntries(Object.entries(userEnv).filter(([name]) => KEPT_VARIABLES.test(name))),
      HOME: this.home,
      BOUGH_HOME,
      TMUX_TMPDIR: this.home,
      SHELL: '/bin/sh',
      PATH: [pathsFor({ BOUGH_HOME }).bin, userEnv.PATH].join(delimiter),
      GIT_CONFIG_NOSYSTEM: '1',
      // Where bough's own bundle is.
      XDG_CACHE_HOME: userEnv.XDG_CACHE_HOME || join(homedir(), '.cache'),
    };
    this.tmux = new TmuxServer(socketFor(this.env), program);
  }

  async remove(): Promise<void> {
    const paths = pathsFor(this.env);
    try {
      // Before, so that it starts nothing more; and after, in case a command in a pane has just started another.
      await stopDaemon(paths);
      await this.killTmux();
      await stopDaemon(paths);
    } finally {
      rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  /** `kill-server` would spare whatever ignores a hang-up, and nothing here has anything to save. */
  private async killTmux(): Promise<void> {
    const server = Number(await this.tmux.run(['display-message', '-p', '#{pid}']).catch(() => ''));
    if (!server) return;
    const family = [...withDescendants(await processTable.list(), [server])];
    for (const pid of family) signalProcess(pid, 'SIGKILL');
    await poll(() => !family.some((pid) => isSameProcess(pid)), EXIT_MS);
  }
}
