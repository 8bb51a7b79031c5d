import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import xterm from '@xterm/headless';
import { Signal } from '../../../src/core/async.ts';
import { sizeFlags } from '../../support/tmux-server.ts';
import type { World } from '../../support/world.ts';

const SIZE = { cols: 160, rows: 48 };
const TIMEOUT_MS = 20_000;

/**
 * A terminal that knows when each byte arrived: a pane of the world's outer tmux, followed in control mode.
 * The tests' client polls the screen, which takes longer than what is timed here.
 */
export class Terminal {
  private readonly control: ChildProcessWithoutNullStreams;
  private readonly emulator = new xterm.Terminal({ ...SIZE, allowProposedApi: true, logLevel: 'off' });
  private readonly painted = new Signal<number>();

  constructor(world: World, argv: string[]) {
    const server = ['-S', join(world.scratch, 'terminal'), '-f', join(world.scratch, 'terminal.conf')];
    const session = ['new-session', ...sizeFlags(SIZE), '-c', world.repo, 'env', '-u', 'TMUX', ...argv];
    this.control = spawn('tmux', [...server, '-C', ...session], { env: world.env });
    createInterface(this.control.stdout.setEncoding('latin1')).on('line', (line) => {
      const arrival = performance.now();
      const escaped = /^%output %\d+ (.*)/s.exec(line)?.[1];
      const bytes = escaped?.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
      if (bytes) this.emulator.write(Buffer.from(bytes, 'latin1'), () => this.painted.emit(arrival));
    });
  }

  type(text: string): void {
    const bytes = [...Buffer.from(text)].map((byte) => byte.toString(16));
    this.control.stdin.write(`send-keys -H ${bytes.join(' ')}\n`);
  }

  async sees(pattern: RegExp, isPresent: boolean = true): Promise<void> {
    await this.waitFor(() => pattern.test(this.screen()) === isPresent, pattern);
  }

  /** From an action to the arrival of the bytes that make the screen match. */
  async timeUntil(pattern: RegExp, act: () => unknown): Promise<number> {
    if (pattern.test(this.screen())) throw new Error(`${pattern} is on the screen too early:\n${this.screen()}`);
    let end = Number.NaN;
    const shown = this.waitFor((arrival) => {
      end = arrival ?? end;
      return pattern.test(this.screen());
    }, pattern);
    const start = performance.now();
    await Promise.all([act(), shown]);
    return end - start;
  }

  close(): void {
    this.control.kill();
  }

  private async waitFor(condition: (arrival?: number) => boolean, pattern: RegExp): Promise<void> {
    if (await this.painted.until(condition, TIMEOUT_MS)) return;
    throw new Error(`Gave up on ${pattern} with this screen:\n${this.screen()}`);
  }

  screen(): string {
    const { active } = this.emulator.buffer;
    return Array.from({ length: SIZE.rows }, (_, y) => active.getLine(active.baseY + y)?.translateToString(true)).join(
      '\n',
    );
  }
}
