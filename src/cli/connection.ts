import { connect } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { currentBuild } from '../core/build.ts';
import { type Caller, withoutLocalVariables } from '../core/caller.ts';
import { BoughError, hasCode } from '../core/errors.ts';
import type { Terminal } from '../core/operation.ts';
import { type Paths, pathsFor } from '../core/paths.ts';
import { MAX_REQUEST_BYTES, type Reply, type Request, readLines } from '../core/protocol.ts';
import type { CallOptions } from '../features/operations.ts';

export interface RequestOptions extends CallOptions {
  /** Asks for text in place of data. */
  terminal?: Terminal;
  /** It may be asked again if the daemon goes away before answering. */
  isRepeatable?: boolean;
}

const MAX_TRIES = 6;

/** Runs an operation in the daemon, starting the daemon, or replacing an older one, if need be. */
export async function request(
  caller: Caller,
  operation: string,
  input: unknown,
  options: RequestOptions = {},
): Promise<unknown> {
  const paths = pathsFor(caller.env);
  const message: Request = { operation, input, caller, builtAt: currentBuild().builtAt, terminal: options.terminal };
  const line = JSON.stringify(message);
  if (line.length > MAX_REQUEST_BYTES)
    throw new BoughError('That is too large to send; text is limited to 1 MB.', 'usage');
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const reply = await exchange(paths, line, options);
    if (options.signal?.aborted) throw new BoughError('Cancelled.');
    if (reply.type === 'result') return reply.value;
    if (reply.type === 'error') throw new BoughError(reply.message, reply.kind, reply.confirmation);
    if (reply.type === 'cut-off' && !options.isRepeatable) {
      throw new BoughError('The daemon ended before it answered; check with bough ls before you repeat this.');
    }
    await startDaemon(caller);
  }
  throw new BoughError(`The daemon keeps ending; see ${paths.log}`);
}

type Ending = Extract<Reply, { type: 'result' | 'error' }> | { type: 'absent' | 'cut-off' };

function exchange(paths: Paths, line: string, options: RequestOptions): Promise<Ending> {
  // A request carries the caller's environment, and anyone could have made a directory in /tmp.
  if (dirname(paths.socket) !== paths.run) {
    const owner = process.getBuiltinModule('node:fs').statSync(dirname(paths.socket), { throwIfNoEntry: false })?.uid;
    if (owner !== process.getuid?.()) return Promise.resolve({ type: 'absent' });
  }
  return new Promise((finish, fail) => {
    let ending: Ending = { type: 'absent' };
    const socket = connect({ path: paths.socket, signal: options.signal }, () => socket.write(`${line}\n`));
    readLines(socket, (text) => {
      const reply: Reply = JSON.parse(text);
      if (reply.type === 'accepted') ending = { type: 'cut-off' };
      else if (reply.type === 'notice') options.onNotice?.(reply.message);
      else if (reply.type === 'hand-over') options.onHandOver?.(reply.argv);
      else finish(reply);
    });
    socket.on(
      'error',
      (error) => hasCode(error, 'EACCES') && fail(new BoughError(`Cannot reach the daemon: ${error.message}`)),
    );
    socket.on('close', () => finish(ending));
  });
}

/** The heap stays small as it goes, so V8 need not compact it whenever the daemon goes idle. See `daemon/memory.ts`. */
const DAEMON_FLAGS = ['--optimize-for-size', '--no-memory-reducer', '--expose-gc'];

/** Resolves once a daemon is serving: this one, or another that won the lock. */
function startDaemon({ env }: Caller): Promise<void> {
  const { spawn } = process.getBuiltinModule('node:child_process');
  const home = env.BOUGH_HOME ? { BOUGH_HOME: resolve(env.BOUGH_HOME) } : {};
  const child = spawn(process.execPath, [...DAEMON_FLAGS, join(currentBuild().directory, 'daemon.cjs')], {
    cwd: '/',
    env: { ...withoutLocalVariables(env), ...home, NODE_OPTIONS: undefined },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  child.unref();
  return new Promise((ready, fail) => {
    let problem = '';
    child.on('error', fail);
    child.stdio[3]
      ?.on('data', (chunk) => {
        problem += chunk;
      })
      .on('close', () => (problem ? fail(new BoughError(problem)) : ready()));
  });
}
