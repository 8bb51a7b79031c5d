import { mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { poll } from '../../../core/async.ts';
import { type Environment, withoutLocalVariables } from '../../../core/caller.ts';
import { BoughError } from '../../../core/errors.ts';
import { resolvedPath } from '../../files.ts';
import { attempt, findProgram } from '../../process.ts';
import { isAnswering } from '../../socket.ts';

export type TmuxCommand = string[];

export class ServerGoneError extends BoughError {}
export class ServerMismatchError extends BoughError {}

const EXIT_GRACE_MS = 1000;
const SERVER_GONE =
  /^(no server running|server exited|lost server|error connecting to .*\((No such file|Connection refused))/m;

/** The socket of the server that a caller is inside, or else the one that plain `tmux` would use. */
export function socketFor(env: Environment): string {
  const inside = env.TMUX?.replace(/,\d+,-?\d+$/, '');
  if (inside) return join(resolvedPath(dirname(inside)), basename(inside));
  return join(resolvedPath(env.TMUX_TMPDIR || '/tmp'), `tmux-${process.getuid?.()}`, 'default');
}

export function findTmux(env: Environment): string {
  const program = findProgram('tmux', env.PATH);
  if (!program) throw new BoughError('tmux was not found on PATH; install tmux 3.3 or later and try again.');
  return program;
}

/** Text for an argument that tmux expands as a format. `##[` is not collapsed, so `#[` is parted. */
export function literal(text: string): string {
  return text.replaceAll('#[', '# [').replaceAll('#', '##');
}

/** A path for an argument that tmux expands as a format. */
export function literalPath(path: string): string {
  return path.replace(/#+\[?/g, (hashes) => (hashes.endsWith('[') ? hashes : hashes + hashes));
}

/** One tmux server. The files beside this one build on `run`. */
export class TmuxServer {
  readonly socket: string;
  readonly program: string;

  constructor(socket: string, program: string) {
    this.socket = socket;
    this.program = program;
  }

  /** Runs commands in one call; tmux stops at the first that fails. */
  run(...commands: TmuxCommand[]): Promise<string> {
    return this.runWith({}, ...commands);
  }

  /** `env` matters to commands that make a pane, which takes the client's PATH, or that start the server. */
  async runWith(options: { env?: Environment; input?: string }, ...commands: TmuxCommand[]): Promise<string> {
    if (!commands.length) return '';
    if (commands[0]?.[0] === 'new-session') mkdirSync(dirname(this.socket), { recursive: true, mode: 0o700 });
    const words = commands.flatMap((command) => [';', ...command.map((word) => word.replace(/;$/, '\\;'))]).slice(1);
    const { exitCode, stdout, stderr } = await attempt(this.program, ['-u', '-S', this.socket, ...words], {
      env: withoutLocalVariables(options.env ?? {}),
      input: options.input,
    });
    if (exitCode === 0) return stdout;
    if (!SERVER_GONE.test(stderr)) throw new BoughError(`tmux: ${stderr.trim() || stdout.trim()}`);
    // A server of another version hangs up just as one that is exiting does, but it stays.
    const hasLeft = async (): Promise<boolean> => !(await isAnswering(this.socket));
    if (stderr.includes('unexpectedly') && !(await poll(hasLeft, EXIT_GRACE_MS))) {
      throw new ServerMismatchError(
        `${this.program} cannot talk to the tmux server, which may be of another version; use its tmux, or restart it.`,
      );
    }
    throw new ServerGoneError('tmux is not running; start it with bough or tmux.');
  }
}

/** The caller's server, if tmux is installed and running. */
export async function runningServer(env: Environment): Promise<TmuxServer | null> {
  const program = findProgram('tmux', env.PATH);
  if (!program) return null;
  const server = new TmuxServer(socketFor(env), program);
  try {
    await server.run(['list-sessions']);
    return server;
  } catch (error) {
    if (error instanceof ServerGoneError) return null;
    throw error;
  }
}
