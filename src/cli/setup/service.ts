import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Environment } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { abbreviateHome, pathsFor } from '../../core/paths.ts';
import { entryAt, readIfExists, writeAtomically } from '../../drivers/files.ts';
import type { ClientContext } from '../client-operation.ts';
import {
  LAUNCHD_LABEL,
  launchdAgent,
  launchdCommand,
  SERVICE_MARK,
  systemdCommand,
  systemdUnit,
} from './service-text.ts';

/** What a tmux server that the daemon starts would otherwise lack. None is a secret. */
const PASSED_VARIABLES = ['PATH', 'SHELL', 'LANG', 'TMUX_TMPDIR', 'CLAUDE_CONFIG_DIR'];

/**
 * The systemd user unit or launchd agent that starts the daemon at login. Both managers find it by themselves
 * at the next login, and until then the daemon is already running, so neither is ever called.
 */
export class LoginService {
  readonly name: string;
  private readonly path: string;
  /** What `systemctl enable` would make. */
  private readonly link: string | null;
  private readonly script: string;
  private readonly env: Environment;
  private readonly isLaunchd: boolean;

  constructor(env: Environment, platform: NodeJS.Platform = process.platform) {
    const home = env.HOME || homedir();
    const units = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'systemd/user');
    this.isLaunchd = platform === 'darwin';
    this.path = this.isLaunchd
      ? join(home, 'Library/LaunchAgents', `${LAUNCHD_LABEL}.plist`)
      : join(units, 'bough.service');
    this.link = this.isLaunchd ? null : join(units, 'default.target.wants/bough.service');
    this.name = abbreviateHome(this.path);
    // It carries the variables that say where bough's files are, and upgrades do not move it.
    this.script = join(pathsFor(env).bin, 'bough');
    this.env = env;
  }

  hasManager(): boolean {
    return this.isLaunchd || existsSync('/run/systemd/system');
  }

  /** The file's lines; null if there is none, or it is the user's own. */
  ours(): string[] | null {
    const text = readIfExists(this.path);
    return text?.includes(SERVICE_MARK) ? text.trimEnd().split('\n') : null;
  }

  isUsersOwn(): boolean {
    return !!entryAt(this.path) && !this.ours();
  }

  isEnabled(): boolean {
    return !!entryAt(this.path) && (!this.link || !!entryAt(this.link));
  }

  /** False for one that was written for another `BOUGH_HOME`. */
  startsThisHome(): boolean {
    return !!this.ours()?.includes((this.isLaunchd ? launchdCommand : systemdCommand)(this.script));
  }

  lines(): string[] {
    if (this.isUsersOwn())
      throw new BoughError(`${this.name} is not one that setup wrote; move it away, and try again.`);
    const env = Object.fromEntries(
      PASSED_VARIABLES.flatMap((name) => (this.env[name] ? [[name, this.env[name]]] : [])),
    );
    return (this.isLaunchd ? launchdAgent : systemdUnit)({ script: this.script, env });
  }

  /** Writes and enables it, or removes it if there are no lines. */
  save(lines: string[]): boolean {
    if (this.link) rmSync(this.link, { force: true });
    if (!lines.length) {
      rmSync(this.path, { force: true });
      return true;
    }
    mkdirSync(dirname(this.link ?? this.path), { recursive: true });
    writeAtomically(this.path, `${lines.join('\n')}\n`, 0o644);
    if (this.link) symlinkSync(this.path, this.link);
    return true;
  }
}

/** How many automations have a next run. It starts no daemon for someone who has never used one. */
export async function countSchedules({ client, paths }: ClientContext): Promise<number> {
  if (!existsSync(paths.database)) return 0;
  return (await client('auto ls', {})).filter(({ nextAt }) => nextAt !== null).length;
}
