import { coalesce } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';
import type { Host } from './view.ts';

const AT_MOST_EVERY_MS = 1000;

/** Paces a read that runs git, since a view is refreshed at every step that any agent takes. */
export class Rereader {
  /** Reads at once, and throws if that fails. */
  readonly now: () => Promise<void>;
  private readonly host: Host;
  private readAt: number | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(host: Host, read: () => Promise<void>) {
    this.host = host;
    this.now = coalesce(async () => {
      await read();
      this.readAt = performance.now();
      host.redraw();
    });
  }

  /** Only the first read is waited for. */
  async refresh(): Promise<void> {
    if (this.readAt === undefined) return this.now();
    const reread = (): void => {
      this.timer = undefined;
      this.readAt = performance.now();
      this.now().catch((error) => this.host.flash(messageOf(error)));
    };
    this.timer ??= setTimeout(reread, Math.max(0, this.readAt + AT_MOST_EVERY_MS - performance.now()));
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
