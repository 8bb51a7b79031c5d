import { closeSync, constants, openSync, rmSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { namesIn } from '../files.ts';

const PREFIX = 'request-';
const NAME = /^(\d+)-\d+$/;

/** The daemon's end of the FIFO that `hooks/ask` waits on. The hook sees it close if the daemon dies. */
export class HeldHook {
  readonly name: string;
  /** When the hook started, to the second. */
  readonly startedAt: number;
  private readonly fifo: string;
  private readonly descriptor: number;
  private isOpen = true;

  private constructor(name: string, fifo: string, descriptor: number) {
    this.fifo = fifo;
    this.name = name;
    this.startedAt = Number.parseInt(name, 10) * 1000;
    this.descriptor = descriptor;
  }

  /** Null if the hook has ended. */
  static open(directory: string, name: string): HeldHook | null {
    if (!NAME.test(name)) return null;
    const fifo = join(directory, PREFIX + name);
    try {
      return new HeldHook(name, fifo, openSync(fifo, constants.O_WRONLY | constants.O_NONBLOCK));
    } catch {
      rmSync(fifo, { force: true });
      return null;
    }
  }

  /** Lets go of the hooks whose requests have not been read yet. */
  static releaseUnread(directory: string): void {
    for (const file of namesIn(directory)) {
      if (file.startsWith(PREFIX)) HeldHook.open(directory, file.slice(PREFIX.length))?.release();
    }
  }

  /** Tells it to wait. False if it has ended. */
  hold(): boolean {
    return this.say('held');
  }

  /** Ends it with no decision. */
  release(): void {
    if (!this.isOpen) return;
    this.say('');
    this.isOpen = false;
    closeSync(this.descriptor);
  }

  /** Has it print one line and end. False if it had already ended. */
  decide(line: string): Promise<boolean> {
    this.isOpen = false;
    // A plan is larger than a pipe's buffer.
    const pipe = new Socket({ fd: this.descriptor, readable: false, writable: true }).on('error', () => {});
    return new Promise((resolve) =>
      pipe.write(`${line}\n`, (error) => {
        pipe.destroy();
        resolve(!error);
      }),
    );
  }

  private say(line: string): boolean {
    try {
      return writeSync(this.descriptor, `${line}\n`) > 0;
    } catch {
      return false;
    } finally {
      // Not before: had this daemon died without a word, the next would need the name to reach the hook.
      rmSync(this.fifo, { force: true });
    }
  }
}
