import { execa } from 'execa';
import { until } from './until.ts';

export type Env = Record<string, string | undefined>;

export interface RunOptions {
  cwd?: string;
  input?: string;
  /** A variable set to `undefined` is left out. */
  env?: Env;
}

export interface RunResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Inherits no environment and never rejects: a program that could not start, hung or was killed gives -1. */
export async function execute(program: string, args: string[], { cwd, input, env }: RunOptions): Promise<RunResult> {
  const result = await execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    timeout: 50_000,
    reject: false,
  });
  if (result.exitCode !== undefined) return { exitCode: result.exitCode, stdout: result.stdout, stderr: result.stderr };
  return { exitCode: -1, stdout: result.stdout ?? '', stderr: result.message ?? '' };
}

export async function outputOf(program: string, args: string[], options: RunOptions): Promise<string> {
  const { exitCode, stdout, stderr } = await execute(program, args, options);
  if (exitCode !== 0) throw new Error(`${[program, ...args].join(' ')} exited with ${exitCode}: ${stderr || stdout}`);
  return stdout;
}

/** Each live process and its parent. Zombies count as gone, since a container's init may never reap them. */
async function parents(): Promise<Map<number, number>> {
  const table = await outputOf('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'stat='], {
    env: { PATH: process.env.PATH },
  });
  const rows = table.split('\n').map((row) => row.trim().split(/\s+/));
  return new Map(rows.filter((row) => !row[2]?.startsWith('Z')).map(([pid, parent]) => [Number(pid), Number(parent)]));
}

export async function isAlive(pid: number): Promise<boolean> {
  return (await parents()).has(pid);
}

export async function withDescendants(root: number): Promise<number[]> {
  const table = await parents();
  const family = [root];
  for (const member of family) {
    for (const [pid, parent] of table) if (parent === member) family.push(pid);
  }
  return family;
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended by itself.
  }
}

/** Waits for processes that were told to end, and kills those that take too long. */
export async function reap(pids: number[]): Promise<void> {
  let left = pids;
  const gone = async (): Promise<boolean> => {
    const table = await parents();
    left = left.filter((pid) => table.has(pid));
    return left.length === 0;
  };
  const description = (): string => `processes ${left.join(', ')} to end`;
  await until(gone, description, 3000).catch(() => {
    for (const pid of left) signal(pid, 'SIGKILL');
    return until(gone, description);
  });
}
