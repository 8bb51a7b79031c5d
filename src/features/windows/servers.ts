import { coalesce, KeyedQueue, Signal } from '../../core/async.ts';
import type { Caller } from '../../core/caller.ts';
import type { Log } from '../../core/log.ts';
import type { Values } from '../../drivers/db/values.ts';
import {
  emptyLayout,
  type Layout,
  ownedPane,
  type Pane,
  type PaneRole,
  splitLabel,
  viewersOf,
  type Window,
} from '../../drivers/mux/layout.ts';
import { installHooks } from '../../drivers/mux/tmux/bindings.ts';
import { readLayout } from '../../drivers/mux/tmux/read-layout.ts';
import { findTmux, socketFor, TmuxServer } from '../../drivers/mux/tmux/server.ts';
import { isRunning } from '../../drivers/process-table.ts';
import type { Task } from '../tasks/task.ts';

export interface Server {
  tmux: TmuxServer;
  /** As last read. tmux's hooks keep it current. */
  layout: Layout;
  refresh(): Promise<Layout>;
  /** Changes to the windows run one at a time, each on a layout read after the last. */
  exclusively<T>(job: (layout: Layout) => Promise<T>): Promise<T>;
}

export interface Located {
  server: Server;
  pane: Pane;
  window: Window;
}

/** The tmux servers that bough has been called from. */
export class Servers {
  readonly changed = new Signal<Server>();
  private readonly servers = new Map<string, Server>();
  private readonly queue = new KeyedQueue();
  private readonly programs: Values<string>;
  private readonly stubs: string;
  private readonly log: Log;

  constructor(programs: Values<string>, stubs: string, log: Log) {
    this.programs = programs;
    this.stubs = stubs;
    this.log = log;
    for (const [socket, program] of programs.entries()) this.add(socket, program);
  }

  all(): Server[] {
    return [...this.servers.values()];
  }

  running(): Server[] {
    return this.all().filter((server) => server.layout.pid);
  }

  /** The server that the caller is in, or else the default one, running or not. */
  of(caller: Caller): Server {
    const socket = socketFor(caller.env);
    const known = this.servers.get(socket);
    // A running server keeps the client program that is known to speak its protocol.
    if (known?.layout.pid) return known;
    const program = findTmux(caller.env);
    if (known) known.tmux = new TmuxServer(socket, program);
    return known ?? this.add(socket, program);
  }

  /** Learns of the caller's server, if it is in one that is new to bough. */
  async meet(caller: Caller): Promise<void> {
    const pid = Number(caller.env.TMUX?.split(',').at(-2));
    if (!pid || this.servers.get(socketFor(caller.env))?.layout.pid === pid) return;
    try {
      await this.of(caller).refresh();
    } catch (error) {
      this.log.error("Reading the caller's tmux", error);
    }
  }

  async refresh(servers: Server[] = this.running()): Promise<void> {
    const logFailure = (error: unknown): void => this.log.error('Reading tmux', error);
    await Promise.all(servers.map((server) => server.refresh().catch(logFailure)));
  }

  /** A server that is killed fires no hook, nor does a board that is killed in a shell. */
  noticeDeaths(): void {
    const hasLostBoard = ({ viewers, panes }: Layout): boolean =>
      viewers.some(({ pane }) => !isRunning(splitLabel(panes.get(pane ?? '')).pid || process.pid));
    void this.refresh(this.running().filter(({ layout }) => !isRunning(layout.pid) || hasLostBoard(layout)));
  }

  findPane(matches: (pane: Pane) => boolean): Located | undefined {
    for (const server of this.servers.values()) {
      for (const pane of server.layout.panes.values()) if (matches(pane)) return locate(server, pane);
    }
    return undefined;
  }

  paneOf(task: Task, role: PaneRole): Located | undefined {
    const server = this.servers.get(task.run?.socket ?? '');
    return server && locate(server, ownedPane(server.layout, task.uid, role));
  }

  /** Every pane that bough opened for the task. */
  panesOf(task: Task): Located[] {
    const server = this.lastOf(task);
    if (!server) return [];
    const owned = [...server.layout.panes.values()].filter((pane) => pane.owner === task.uid && pane.role !== 'split');
    return owned.flatMap((pane) => locate(server, pane) ?? []);
  }

  agentPane(task: Task): Located | undefined {
    return this.paneOf(task, 'agent');
  }

  /** The server that a task last ran on. */
  lastOf(task: Task): Server | undefined {
    return this.servers.get(task.run?.socket ?? '');
  }

  callerPane(caller: Caller): Located | undefined {
    const server = caller.env.TMUX ? this.servers.get(socketFor(caller.env)) : undefined;
    return server && locate(server, server.layout.panes.get(caller.env.TMUX_PANE ?? ''));
  }

  /** On screen, in a terminal that has the focus. */
  isWatched(located: Located | undefined): boolean {
    return !!located && viewersOf(located.server.layout, located.pane.id).some((client) => client.isFocused);
  }

  private add(socket: string, program: string): Server {
    const server: Server = {
      tmux: new TmuxServer(socket, program),
      layout: emptyLayout(),
      refresh: coalesce(() => this.read(server)),
      exclusively: (job) => this.queue.run(socket, async () => job(await server.refresh())),
    };
    this.servers.set(socket, server);
    return server;
  }

  private async read(server: Server): Promise<Layout> {
    const { socket, program } = server.tmux;
    let layout = await readLayout(server.tmux);
    if (!layout.pid) this.programs.delete(socket);
    else if (layout.pid !== server.layout.pid) {
      this.programs.set(socket, program);
      await server.tmux.run(...installHooks(this.stubs));
      // Whatever changed before the hooks were in place has poked nobody.
      layout = await readLayout(server.tmux);
    }
    server.layout = layout;
    this.changed.emit(server);
    return layout;
  }
}

export function locate(server: Server, pane: Pane | undefined): Located | undefined {
  const window = pane && server.layout.windows.get(pane.window);
  return pane && window && { server, pane, window };
}
