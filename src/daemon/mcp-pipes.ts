import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KeyedQueue } from '../core/async.ts';
import type { Caller } from '../core/caller.ts';
import { isRunning } from '../drivers/process-table.ts';
import type { App } from '../features/app.ts';
import type { PipeTransport } from '../mcp/pipe-transport.ts';
import type { McpService } from '../mcp/server.ts';
import { dispatch, TABLE } from './dispatch.ts';
import { readRequest } from './stub-request.ts';

/** The running copies of `tmux/mcp`, by pid. */
export class McpPipes {
  private readonly connected = new Map<number, PipeTransport>();
  private readonly turns = new KeyedQueue();
  private readonly app: App;
  private readonly directory: string;
  private service: Promise<McpService> | undefined;

  constructor(app: App) {
    this.app = app;
    this.directory = join(app.paths.run, 'mcp');
    mkdirSync(this.directory, { recursive: true });
    app.servers.changed.on(() => this.sweep());
  }

  connect(pid: number): Promise<void> {
    return this.turns.run(String(pid), async () => {
      const service = await this.load();
      await this.connected.get(pid)?.close();
      const directory = join(this.directory, String(pid));
      const transport = await service.connect(directory, this.callerOf(directory), () => this.connected.delete(pid));
      this.connected.set(pid, transport);
      transport.read();
    });
  }

  read(pid: number): Promise<void> {
    return this.turns.run(String(pid), async () => this.connected.get(pid)?.read());
  }

  /** The SDK costs memory, so a daemon that no agent asks never loads it. */
  private load(): Promise<McpService> {
    this.service ??= import('../mcp/server.ts').then(
      ({ McpService }) => new McpService(TABLE, (name, input, call) => dispatch(this.app, name, input, call)),
    );
    return this.service;
  }

  private callerOf(directory: string): Caller {
    const { caller, words } = readRequest(this.app, join(directory, 'caller'));
    const [BOUGH_TASK, BOUGH_RUN] = words;
    if (!BOUGH_RUN) return { cwd: caller.cwd, env: caller.env, isOrchestrator: true };
    return { cwd: caller.cwd, env: { ...caller.env, BOUGH_TASK, BOUGH_RUN } };
  }

  /** A pipe that was killed with its agent says no goodbye and leaves its files. */
  private sweep(): void {
    for (const pid of readdirSync(this.directory).map(Number)) {
      if (isRunning(pid)) continue;
      void this.connected.get(pid)?.close();
      rmSync(join(this.directory, String(pid)), { recursive: true, force: true });
    }
  }
}
