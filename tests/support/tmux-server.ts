import { type Env, execute, outputOf, reap, withDescendants } from './processes.ts';

export interface Size {
  cols: number;
  rows: number;
}

export function sizeFlags({ cols, rows }: Size): string[] {
  return ['-x', String(cols), '-y', String(rows)];
}

/** A tmux server on a socket of its own, whether or not it is running. */
export class TmuxServer {
  constructor(
    readonly socket: string,
    private readonly env: Env,
    private readonly config: string,
  ) {}

  run(args: string[], input?: string): Promise<string> {
    return outputOf('tmux', ['-S', this.socket, '-f', this.config, ...args], { env: this.env, cwd: '/', input });
  }

  /** Returns once the server and everything that ran in it have ended. */
  async kill(): Promise<void> {
    const pid = Number(await this.run(['display-message', '-p', '#{pid}']).catch(() => ''));
    if (!pid) return;
    const family = await withDescendants(pid);
    await execute('tmux', ['-S', this.socket, 'kill-server'], { env: this.env, cwd: '/' });
    await reap(family);
  }
}
