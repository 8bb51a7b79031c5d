import { type Environment, withoutLocalVariables } from '../../core/caller.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import { attempt, type RunOptions, type RunResult } from '../process.ts';

export type GitOptions = Partial<Omit<RunOptions, 'cwd'>>;

/** For commands whose time grows with the repository or waits on the network. */
export const SLOW: GitOptions = { timeoutMs: 60 * 60_000 };

/** A path as git prints it, one character per byte, since a file's name need not be UTF-8. */
export type RawPath = string;
export const RAW: GitOptions = { encoding: 'latin1' };

export function readable(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString();
}

export function toRaw(path: string): RawPath {
  return Buffer.from(path).toString('latin1');
}

export function onDisk(directory: string, path: RawPath): Buffer {
  return Buffer.from(`${toRaw(directory)}/${path}`, 'latin1');
}

/** For commands that read paths in C's quotes. */
export function quoted(path: RawPath): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** Input for a command that was given `-z`. */
export function rawList(entries: RawPath[]): GitOptions {
  return { input: Buffer.from(entries.map((entry) => `${entry}\0`).join(''), 'latin1') };
}

export function lineList(lines: string[]): GitOptions {
  return { input: lines.map((line) => `${line}\n`).join('') };
}

/** git in one directory, in its caller's environment. It never prompts and never takes a lock just to read. */
export class Git {
  readonly directory: string;
  readonly env: Environment;
  private readonly overrides: Environment;

  constructor(directory: string, env: Environment, overrides: Environment = {}) {
    this.directory = directory;
    this.env = { ...withoutLocalVariables(env), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en' };
    this.overrides = overrides;
  }

  at(directory: string): Git {
    return new Git(directory, this.env);
  }

  /** The same directory with another index, object store or git directory. */
  with(overrides: Environment): Git {
    return new Git(this.directory, this.env, { ...this.overrides, ...overrides });
  }

  attempt(args: string[], options: GitOptions = {}): Promise<RunResult> {
    const env = { ...this.env, ...this.overrides, ...options.env };
    return attempt('git', ['-C', this.directory, ...args], { timeoutMs: 120_000, ...options, env });
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.exitCode !== 0) throw gitError(result);
    return result.stdout;
  }

  /** The output, or null if git answered no by exiting 1. */
  async ask(args: string[], options?: GitOptions): Promise<string | null> {
    const result = await this.attempt(args, options);
    if (result.exitCode > 1) throw gitError(result);
    return result.exitCode === 0 ? result.stdout : null;
  }

  /** The entries of a command that was given `-z`. */
  async entries(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split('\0').filter(Boolean);
  }
}

export function gitError({ stderr, stdout, exitCode }: RunResult): BoughError {
  if (/Out of diskspace|No space left on device/.test(stderr)) return new BoughError(messageOf({ code: 'ENOSPC' }));
  const words = (stderr.trim() || stdout.trim()).replace(/^(fatal|error): |^[^\r\n]*\r(?!\n)/gm, '');
  return new BoughError(`git: ${words || `exit code ${exitCode}`}`);
}
