import { type Environment, withoutLocalVariables } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { attempt, type RunOptions, type RunResult } from '../process.ts';

export type GitOptions = Partial<Omit<RunOptions, 'cwd'>>;

/** For commands whose time grows with the repository or waits on the network. */
export const SLOW: GitOptions = { timeoutMs: 60 * 60_000 };

/** git in one directory, in its caller's environment. It never prompts and never takes a lock just to read. */
export class Git {
  readonly directory: string;
  private readonly env: Environment;

  constructor(directory: string, env: Environment) {
    this.directory = directory;
    this.env = { ...withoutLocalVariables(env), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en' };
  }

  at(directory: string): Git {
    return new Git(directory, this.env);
  }

  attempt(args: string[], options: GitOptions = {}): Promise<RunResult> {
    const env = { ...this.env, ...options.env };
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
  const words = (stderr.trim() || stdout.trim()).replace(/^(fatal|error): /gm, '');
  return new BoughError(`git: ${words || `exit code ${exitCode}`}`);
}
