import { fstatSync, writeSync } from 'node:fs';
import type { Caller } from '../core/caller.ts';
import { hasCode } from '../core/errors.ts';
import type { Terminal } from '../core/operation.ts';

/** Setting up `process.stdout` takes longer than printing does, so it is used only for terminals. */
function isTerminal(descriptor: 0 | 1): boolean {
  return fstatSync(descriptor).isCharacterDevice() && !!(descriptor ? process.stdout : process.stdin).isTTY;
}

export function currentCaller(): Caller {
  const isInteractive = isTerminal(0) && isTerminal(1);
  const size = isInteractive ? { width: process.stdout.columns || 80, height: process.stdout.rows || 24 } : undefined;
  return { cwd: process.cwd(), env: { ...process.env }, pid: process.pid, size };
}

export function currentTerminal(): Terminal {
  if (!isTerminal(1)) return { columns: 10_000, color: false };
  return { columns: process.stdout.columns || 80, color: !process.env.NO_COLOR, isTerminal: true };
}

function write(descriptor: 1 | 2, text: string): void {
  let rest = Buffer.from(`${text}\n`);
  while (rest.length) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      // A reader such as `head` may leave early; a slow one is waited for.
      if (hasCode(error, 'EPIPE')) return;
      if (!hasCode(error, 'EAGAIN')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/** Data, on stdout. */
export function print(text: string): void {
  write(1, text);
}

/** A message, on stderr. It may quote git or a file name, so control characters are dropped. */
export function say(text: string): void {
  write(2, text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, ''));
}

export function readStdin(): Promise<string> {
  return process.getBuiltinModule('node:stream/consumers').text(process.stdin);
}

/** Asks a yes-or-no question. Enter alone takes `fallback`. */
export async function confirm(question: string, fallback: boolean): Promise<boolean> {
  const { createInterface } = process.getBuiltinModule('node:readline');
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    lines.on('close', () => resolve('no')).question(`${question} ${fallback ? '[Y/n]' : '[y/N]'} `, resolve);
  });
  lines.close();
  return answer.trim() ? /^y/i.test(answer.trim()) : fallback;
}

/** Gives the terminal to a program until it ends, and returns its exit code. */
export function runOnTerminal([program = '', ...args]: string[], env: NodeJS.ProcessEnv = process.env): number {
  return process.getBuiltinModule('node:child_process').spawnSync(program, args, { stdio: 'inherit', env }).status ?? 1;
}
