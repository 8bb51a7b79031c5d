import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Caller } from '../core/caller.ts';
import { shellWords } from '../core/shell.ts';
import { openFifo } from '../drivers/fifo.ts';
import { signalProcess } from '../drivers/process-table.ts';
import type { App } from '../features/app.ts';
import type { Client } from '../features/operations.ts';
import type { Frame } from '../ui/kit/frame.ts';
import type { Size } from '../ui/kit/view.ts';
import { openView } from '../ui/open.ts';
import { dispatch } from './dispatch.ts';

interface Stub {
  pid: number;
  /** Its files are this path with a suffix. */
  base: string;
  caller: Caller;
  /** The view's name and argument. */
  words: string[];
  size: Size;
  onClose(): void;
}

/** A view that the daemon draws for the `tmux/view` stub. */
export class HostedView {
  private readonly app: App;
  private readonly stub: Stub;
  private readonly input: Socket;
  private readonly output: Socket;
  private readonly frame: Frame;
  private readonly closing = new AbortController();
  private onResume: (() => void) | null = null;

  constructor(app: App, stub: Stub) {
    this.app = app;
    this.stub = stub;
    this.input = openFifo(`${stub.base}.in`, 'read').on('error', () => this.close());
    this.output = openFifo(`${stub.base}.out`, 'write').on('error', () => this.close());
    const client = ((name, input, options) =>
      dispatch(app, name, input, {
        caller: stub.caller,
        signal: options?.signal ?? this.closing.signal,
        notice: options?.onNotice ?? (() => {}),
        handOver: () => {},
      })) as Client;
    this.frame = openView(stub.words[0] ?? '', stub.words[1] || undefined, {
      id: String(stub.pid),
      client,
      input: this.input,
      output: this.output,
      size: stub.size,
      color: !stub.caller.env.NO_COLOR,
      isHidden: () => this.isHidden(),
      runProgram: (argv) => this.runProgram(argv),
      onError: (error) => app.log.error(`The ${stub.words[0]} view failed`, error),
      onClose: () => this.release(),
    });
    signalProcess(stub.pid, 'SIGUSR1');
  }

  refresh(): void {
    this.frame.refresh();
  }

  resize(size: Size): void {
    this.frame.resize(size);
  }

  resume(size: Size): void {
    this.frame.resize(size);
    this.onResume?.();
  }

  close(): void {
    this.frame.close();
  }

  /** A sidebar in a window that no session is showing is drawn when one does. */
  private isHidden(): boolean {
    const here = this.stub.words[0] === 'sidebar' ? this.app.servers.callerPane(this.stub.caller) : undefined;
    return !!here && !here.server.layout.sessions.some((session) => session.currentWindow === here.window.id);
  }

  private runProgram(argv: string[]): Promise<void> {
    writeFileSync(`${this.stub.base}.program`, `exec ${shellWords(...argv)}\n`);
    signalProcess(this.stub.pid, 'SIGUSR2');
    return new Promise((resolve) => {
      this.onResume = resolve;
    });
  }

  private release(): void {
    const { base, pid, onClose } = this.stub;
    onClose();
    this.closing.abort();
    this.onResume?.();
    // Without this mark, the stub takes the end of its relay for a crash and reconnects.
    if (signalProcess(pid, 0)) writeFileSync(`${base}.closed`, '');
    this.input.destroy();
    this.output.destroy();
    // A stub that has yet to open its end would wait there for ever for a writer.
    setTimeout(() => {
      try {
        closeSync(openSync(`${base}.out`, constants.O_WRONLY | constants.O_NONBLOCK));
      } catch {
        // It has gone, as it should.
      }
    }, 500);
  }
}
