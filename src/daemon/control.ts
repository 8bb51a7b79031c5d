import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { allCommands } from '../core/build.ts';
import { messageOf } from '../core/errors.ts';
import { readLines } from '../core/protocol.ts';
import { openFifo } from '../drivers/fifo.ts';
import { showMessage } from '../drivers/mux/tmux/panes.ts';
import { run } from '../drivers/process.ts';
import { isRunning } from '../drivers/process-table.ts';
import type { App } from '../features/app.ts';
import { dispatch } from './dispatch.ts';
import { HostedView } from './hosted-view.ts';
import { McpPipes } from './mcp-pipes.ts';
import { readRequest } from './stub-request.ts';

/** Serves the `sh` stubs, which write lines of `<pid> <verb> [rows columns]` to one FIFO. */
export class Control {
  private readonly views = new Map<number, HostedView>();
  private readonly app: App;
  private readonly pipes: McpPipes;
  private readonly directory: string;

  private constructor(app: App) {
    this.app = app;
    this.pipes = new McpPipes(app);
    this.directory = join(app.paths.run, 'stubs');
  }

  static async listen(app: App): Promise<void> {
    const control = new Control(app);
    const fifo = join(app.paths.run, 'control');
    mkdirSync(control.directory, { recursive: true });
    rmSync(fifo, { force: true });
    await run('mkfifo', [fifo], { env: { PATH: `${app.env.PATH}:/usr/bin:/bin` } });
    readLines(openFifo(fifo, 'read'), (line) => app.background(`Serving a stub (${line})`, control.handle(line)));
    app.servers.changed.on(() => control.sweep());

    app.changed.onSettled(() => {
      for (const view of control.views.values()) view.refresh();
    });
  }

  private async handle(line: string): Promise<void> {
    const [first, verb, rows, columns] = line.split(' ');
    const pid = Number(first);
    if (verb === 'mcp-connect') return this.pipes.connect(pid);
    if (verb === 'mcp-read') return this.pipes.read(pid);
    const base = join(this.directory, String(pid));
    const size = { rows: Number(rows) || 24, columns: Number(columns) || 80 };
    const view = this.views.get(pid);
    if (verb === 'key') await this.pressKey(base);
    else if (verb === 'size') view?.resize(size);
    else if (verb === 'resume') view?.resume(size);
    else view?.close();
    if (verb !== 'open') return;
    const { caller, words } = readRequest(this.app, base);
    const onClose = (): void => void this.views.delete(pid);
    this.views.set(pid, new HostedView(this.app, { pid, base, caller, words, size, onClose }));
  }

  private async pressKey(base: string): Promise<void> {
    const { app } = this;
    const { caller, words } = readRequest(this.app, base);
    rmSync(`${base}.request`);
    const [name = '', ...values] = words;
    const positionals = allCommands().find((command) => command.name === name)?.fields ?? [];
    const input = Object.fromEntries(values.map((value, index) => [positionals[index]?.name, value]));
    await app.servers.meet(caller);
    // tmux starts the stub wherever it likes; the key was pressed in the pane's directory.
    caller.cwd = app.servers.callerPane(caller)?.pane.cwd || '/';
    const say = (message: string): void =>
      app.background('Showing a message', app.servers.of(caller).tmux.run(showMessage(caller.client ?? '', message)));
    const call = { caller, signal: new AbortController().signal, notice: say, handOver: () => {} };
    await dispatch(app, name, input, call).catch((error) => say(messageOf(error)));
  }

  /** A stub that was killed outright says no goodbye and leaves its files. */
  private sweep(): void {
    for (const [pid, view] of this.views) if (!isRunning(pid)) view.close();
    for (const name of readdirSync(this.directory)) {
      // A key's stub exits before its request is read.
      const isOrphan = name.endsWith('.in') && !isRunning(Number.parseInt(name, 10));
      if (!isOrphan) continue;
      for (const suffix of ['in', 'out', 'request', 'closed', 'program']) {
        rmSync(join(this.directory, name.replace(/in$/, suffix)), { force: true });
      }
    }
  }
}
