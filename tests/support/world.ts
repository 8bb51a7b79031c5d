import { mkdir, mkdtemp, readFile, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import which from 'which';
import { installClaude } from './claude.ts';
import { type AttachOptions, Client, TERMINAL_CONFIG } from './client.ts';
import type { MockApi } from './mock-api.ts';
import { ROOT } from './paths.ts';
import { type Env, execute, outputOf, type RunOptions, type RunResult, reap, signal } from './processes.ts';
import { type Size, sizeFlags, TmuxServer } from './tmux-server.ts';

export interface WorldOptions extends Partial<Size> {
  env?: Env;
  /** `false` starts no server. */
  tmux?: boolean;
  tmuxConfig?: string;
  /** Installs the real Claude Code, talking to `world.api`. */
  claude?: boolean;
  /** `false` makes Claude Code ask before it works in the repo. */
  trusted?: boolean;
}

const SYSTEM_PATH = '/usr/bin:/bin';
const GIT_CONFIG = '[user]\n\tname = Test\n\temail = test@example.com\n';

/** One user's machine in a scratch directory: a home, a repo and a tmux server. */
export class World {
  readonly home: string;
  readonly repo: string;
  readonly env: Env;
  /** The default socket under this world's `TMUX_TMPDIR`, so a bare `tmux` finds the same server. */
  readonly socket: string;
  /** The first pane: a shell in the repo. */
  pane = '';
  private insideTmux: Env = {};
  private readonly size: Size;
  private readonly server: TmuxServer;
  private readonly terminal: TmuxServer;
  private claude?: { api: MockApi; stop(): Promise<void> };

  constructor(
    readonly scratch: string,
    private readonly options: WorldOptions,
  ) {
    this.home = join(scratch, 'home');
    this.repo = join(this.home, 'shop');
    this.socket = join(scratch, `tmux-${process.getuid?.()}`, 'default');
    this.size = { cols: options.cols ?? 120, rows: options.rows ?? 36 };
    this.env = {
      HOME: this.home,
      PATH: `${scratch}/bin:${scratch}/tools:${SYSTEM_PATH}`,
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      SHELL: '/bin/sh',
      TMUX_TMPDIR: scratch,
      BOUGH_HOME: join(this.home, 'bough'),
      // Shared by all worlds, so that bough bundles itself once.
      XDG_CACHE_HOME: join(ROOT, 'node_modules/.cache/bough-tests'),
      ...options.env,
    };
    this.server = new TmuxServer(this.socket, this.env, join(scratch, 'tmux.conf'));
    this.terminal = new TmuxServer(join(scratch, 'terminal'), this.env, join(scratch, 'terminal.conf'));
  }

  get api(): MockApi {
    if (!this.claude) throw new Error('This world has no API: create it with { claude: true }.');
    return this.claude.api;
  }

  async setUp(): Promise<void> {
    await this.installTools();
    await this.write(join(this.home, '.gitconfig'), GIT_CONFIG);
    await this.write(join(this.scratch, 'tmux.conf'), this.options.tmuxConfig ?? '');
    await this.write(join(this.scratch, 'terminal.conf'), TERMINAL_CONFIG);
    await mkdir(dirname(this.socket), { mode: 0o700 });
    await this.makeRepo('shop');
    if (this.options.claude) {
      const claude = await installClaude(this, this.options.trusted ?? true);
      this.claude = claude;
      Object.assign(this.env, claude.env, this.options.env);
      await this.program('claude', claude.launcher);
    } else if (await which('claude', { path: SYSTEM_PATH, nothrow: true })) {
      await this.program('claude', 'echo "Create the world with { claude: true }." >&2; exit 127');
    }
    if (this.options.tmux !== false) await this.startTmux();
  }

  /** Also starts the server anew after a test has killed it. */
  async startTmux(): Promise<void> {
    const created = await this.tmux(
      ...['new-session', '-d', '-s', 'main', '-c', this.repo, ...sizeFlags(this.size)],
      // Not a login shell, whose profile may reset PATH.
      ...['-P', '-F', '#{pane_id} #{pid}', '/bin/sh', '-i'],
    );
    const [pane = '', pid] = created.split(' ');
    this.pane = pane;
    this.insideTmux = { TMUX: `${this.socket},${pid},0`, TMUX_PANE: pane };
  }

  /** Runs a program as if typed in the first pane. */
  run(program: string, args: string[] = [], options: RunOptions = {}): Promise<RunResult> {
    return execute(program, args, this.inFirstPane(options));
  }

  bough(args: string[], options?: RunOptions): Promise<RunResult> {
    return this.run('bough', args, options);
  }

  // biome-ignore lint/suspicious/noExplicitAny: a test's assertions are what checks the shape
  async json<T = any>(args: string[], options: RunOptions = {}): Promise<T> {
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    return JSON.parse(await outputOf('bough', args.toSpliced(end, 0, '--json'), this.inFirstPane(options)));
  }

  tmux(...args: string[]): Promise<string> {
    return this.server.run(args);
  }

  git(args: string[], cwd?: string): Promise<string> {
    return outputOf('git', args, this.inFirstPane({ cwd }));
  }

  /** Makes `<home>/<name>`, with one commit on main. */
  async makeRepo(name: string): Promise<string> {
    const repo = join(this.home, name);
    await this.write(join(repo, 'README.md'), `# ${name}\n`);
    await this.git(['init', '-q', '-b', 'main'], repo);
    await this.git(['add', '.'], repo);
    await this.git(['commit', '-q', '-m', 'Start'], repo);
    return repo;
  }

  /** Writes a file, making its directories. A relative path starts at the repo. */
  async write(path: string, text: string | Uint8Array, mode?: number): Promise<string> {
    const file = resolve(this.repo, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { mode });
    return file;
  }

  /** Puts a shell script first on PATH. */
  async program(name: string, script: string): Promise<string> {
    const file = join(this.scratch, 'bin', name);
    // Writing through a link would overwrite the real program.
    await rm(file, { force: true });
    return this.write(file, `#!/bin/sh\n${script}\n`, 0o755);
  }

  paneText(pane: string = this.pane): Promise<string> {
    return this.tmux('capture-pane', '-p', '-J', '-t', pane);
  }

  attach(options: AttachOptions = {}): Promise<Client> {
    const env = { TERM: this.env.TERM, ...options.env };
    return Client.attach(this.server, this.terminal, { ...this.size, ...options, env });
  }

  async dispose(): Promise<void> {
    await this.stopDaemon();
    await Promise.all([this.terminal.kill(), this.server.kill()]);
    // A closing pane or agent may have started another.
    await this.stopDaemon();
    await this.claude?.stop();
    await rm(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  private inFirstPane({ cwd = '.', input, env }: RunOptions): RunOptions {
    return { cwd: resolve(this.repo, cwd), input, env: { ...this.env, ...this.insideTmux, ...env } };
  }

  /** Links, since the directories that hold these tools may also hold the developer's own agents. */
  private async installTools(): Promise<void> {
    for (const directory of ['bin', 'tools']) await mkdir(join(this.scratch, directory));
    await symlink(join(ROOT, 'tmux/bough'), join(this.scratch, 'bin/bough'));
    await symlink(process.execPath, join(this.scratch, 'tools/node'));
    for (const tool of ['tmux', 'git', 'npm']) await symlink(await which(tool), join(this.scratch, 'tools', tool));
  }

  private async stopDaemon(): Promise<void> {
    if (!this.env.BOUGH_HOME) return;
    const file = join(this.env.BOUGH_HOME, 'state/run/daemon.pid');
    const pid = Number.parseInt(await readFile(file, 'utf8').catch(() => ''), 10);
    if (!(pid > 1) || pid === process.pid) return;
    // Hooks revive a daemon that has left its pid behind.
    await rm(file, { force: true });
    signal(pid, 'SIGTERM');
    await reap([pid]);
  }
}

/** The caller must `dispose()` of it. */
export async function startWorld(options: WorldOptions = {}): Promise<World> {
  // Not the system's temporary directory: on macOS that is too long for a socket's path.
  const world = new World(await realpath(await mkdtemp('/tmp/bough-')), options);
  try {
    await world.setUp();
  } catch (error) {
    await world.dispose();
    throw error;
  }
  return world;
}
