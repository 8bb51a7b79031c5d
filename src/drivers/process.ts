import type { Readable } from 'node:stream';
import { execa } from 'execa';
import which from 'which';
import type { Environment } from '../core/caller.ts';
import { BoughError } from '../core/errors.ts';

export type { Environment };

export interface RunOptions {
  /** The whole environment: nothing is inherited from this process. */
  env: Environment;
  cwd?: string;
  input?: string | Uint8Array | Readable;
  /** `latin1` keeps each byte of the output, for file names and content that may not be UTF-8. */
  encoding?: 'latin1';
  /** Keeps the output's last newline. */
  isVerbatim?: boolean;
  /** Hears both streams while the program runs. */
  onOutput?: (text: string) => void;
  /** Enough output: the program is stopped there, and counts as having succeeded. */
  enoughBytes?: number;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface RunResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

const DEFAULT_TIMEOUT_MS = 15_000;
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Runs a program to its end. Throws only when it could not start or was cut short. */
export async function attempt(program: string, args: string[], options: RunOptions): Promise<RunResult> {
  const timeout = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const child = execa(program, args, {
    env: options.env,
    extendEnv: false,
    cwd: options.cwd ?? '/',
    ...(options.input === undefined ? { stdin: 'ignore' } : { input: options.input }),
    encoding: 'buffer',
    stripFinalNewline: !options.isVerbatim,
    maxBuffer: { stdout: options.enoughBytes ?? MAX_OUTPUT_BYTES, stderr: MAX_OUTPUT_BYTES },
    timeout,
    cancelSignal: options.signal,
    reject: false,
    // A session of its own has no terminal, so nothing can stop to ask for a password.
    detached: true,
  });
  const { onOutput } = options;
  if (onOutput) for (const stream of [child.stdout, child.stderr]) stream?.on('data', (data) => onOutput(String(data)));
  const result = await child;
  if (result.timedOut) throw new BoughError(`${program} did not finish within ${timeout / 1000} s.`);
  const exitCode = result.isMaxBuffer ? options.enoughBytes && 0 : result.exitCode;
  if (exitCode !== undefined) {
    const stdout = Buffer.from(result.stdout).toString(options.encoding);
    return { exitCode, stdout, stderr: Buffer.from(result.stderr).toString() };
  }
  if (result.code === 'ENOENT' && !findProgram(program, options.env.PATH)) {
    throw new BoughError(`${program} was not found on PATH; install it and try again.`);
  }
  throw new BoughError(`${program} could not run: ${result.originalMessage || result.shortMessage}`);
}

/** Like `attempt`, but returns the output, and a non-zero exit throws with the program's own words. */
export async function run(program: string, args: string[], options: RunOptions): Promise<string> {
  const { exitCode, stdout, stderr } = await attempt(program, args, options);
  if (exitCode !== 0) throw new BoughError(`${program}: ${stderr.trim() || stdout.trim() || `exit code ${exitCode}`}`);
  return stdout;
}

export function findProgram(name: string, path: string | undefined): string | null {
  return which.sync(name, { path: path || '/usr/bin:/bin', nothrow: true });
}
