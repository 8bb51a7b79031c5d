import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import type { Env } from './processes.ts';
import { renderPng, type Theme } from './screenshot.ts';
import { type Size, sizeFlags, type TmuxServer } from './tmux-server.ts';
import { until } from './until.ts';

/** Makes a tmux server behave like a bare terminal emulator. */
export const TERMINAL_CONFIG = 'set -g status off\nset -g remain-on-exit on\n';

export interface AttachOptions extends Partial<Size> {
  session?: string;
  env?: Env;
}

let attached = 0;

/**
 * A person at a terminal. The terminal is a pane of a second tmux server, because only from
 * outside can popups, menus and the status line be seen.
 */
export class Client {
  private constructor(
    /** Its `client_name`. */
    readonly name: string,
    private readonly server: TmuxServer,
    private readonly terminal: TmuxServer,
    private readonly pane: string,
    private readonly log: string,
    private size: Size,
  ) {}

  static async attach(server: TmuxServer, terminal: TmuxServer, options: AttachOptions & Size): Promise<Client> {
    const log = join(dirname(terminal.socket), `client-${++attached}.log`);
    await writeFile(log, '');
    const env = Object.entries({ TMUX: undefined, TMUX_PANE: undefined, ...options.env });
    const created = await terminal.run([
      ...['new-session', '-d', '-P', '-F', '#{pane_id} #{pane_tty}', ...sizeFlags(options), 'env'],
      ...env.flatMap(([name, value]) => (value === undefined ? ['-u', name] : [])),
      ...env.flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`])),
      ...['tmux', '-u', '-T', 'RGB', '-S', server.socket, 'attach-session', '-t', options.session ?? 'main'],
      // In the same command, so that not even the first byte is missed.
      ...[';', 'pipe-pane', `cat >> ${quote([log])}`],
    ]);
    const [pane = '', name = ''] = created.split(' ');
    const client = new Client(name, server, terminal, pane, log, { cols: options.cols, rows: options.rows });
    await until(() => client.format('#{client_name}'), 'the client to attach');
    return client;
  }

  /** Presses keys, by their tmux names. */
  async keys(...names: string[]): Promise<void> {
    await this.terminal.run(['send-keys', '-t', this.pane, '--', ...names.map((name) => name.replace(/;$/, '\\;'))]);
  }

  async prefix(key: string): Promise<void> {
    await this.keys(await this.format('#{prefix}'), key);
  }

  type(text: string): Promise<void> {
    return this.feed(text, '-r');
  }

  /** As a terminal pastes: newlines become returns, in brackets if the program asked for them. */
  paste(text: string): Promise<void> {
    return this.feed(text, '-p');
  }

  /** Clicks a cell; the top left one is 0, 0. */
  click(x: number, y: number): Promise<void> {
    const button = `\x1b[<0;${x + 1};${y + 1}`;
    return this.type(`${button}M${button}m`);
  }

  async resize(cols: number, rows: number): Promise<void> {
    this.size = { cols, rows };
    await this.terminal.run(['resize-window', '-t', this.pane, ...sizeFlags(this.size)]);
    await until(
      async () => (await this.format('#{client_width} #{client_height}')) === `${cols} ${rows}`,
      'tmux to notice the new size',
    );
  }

  screen(): Promise<string> {
    return this.terminal.run(['capture-pane', '-p', '-t', this.pane]);
  }

  /** The screen with its colours and attributes. */
  ansi(): Promise<string> {
    return this.terminal.run(['capture-pane', '-p', '-e', '-N', '-t', this.pane]);
  }

  /** Returns the screen that showed it. */
  sees(expected: string | RegExp, timeoutMs?: number): Promise<string> {
    return this.watch(expected, true, timeoutMs);
  }

  stopsSeeing(expected: string | RegExp, timeoutMs?: number): Promise<string> {
    return this.watch(expected, false, timeoutMs);
  }

  activePane(): Promise<string> {
    return this.format('#{pane_id}');
  }

  /** Everything that tmux has written to this terminal. It trails the screen a little, so poll it. */
  rawOutput(): Promise<string> {
    return readFile(this.log, 'utf8');
  }

  async screenshot(file: string, theme: Theme = 'dark'): Promise<void> {
    await renderPng(await this.ansi(), { ...this.size, theme }, file);
  }

  async detach(): Promise<void> {
    await this.server.run(['detach-client', '-t', this.name]);
    await until(async () => !(await this.format('#{client_name}')), 'the client to detach');
  }

  private async feed(text: string, flag: string): Promise<void> {
    const buffer = ['-b', this.pane];
    await this.terminal.run(
      ['load-buffer', ...buffer, '-', ';', 'paste-buffer', flag, '-d', ...buffer, '-t', this.pane],
      text,
    );
  }

  /** Empty when the client is not attached. */
  private async format(format: string): Promise<string> {
    const lines = await this.server.run(['list-clients', '-F', `#{client_name} ${format}`]);
    const own = lines.split('\n').find((line) => line.startsWith(`${this.name} `));
    return own?.slice(this.name.length + 1) ?? '';
  }

  private async watch(expected: string | RegExp, present: boolean, timeoutMs?: number): Promise<string> {
    let screen = '';
    await until(
      async () => {
        screen = await this.screen();
        return (typeof expected === 'string' ? screen.includes(expected) : screen.search(expected) >= 0) === present;
      },
      () => `"${expected}" to ${present ? 'appear on' : 'leave'} this screen:\n${screen}`,
      timeoutMs,
    );
    return screen;
  }
}
