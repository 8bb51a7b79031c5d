import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { BoughError } from '../../core/errors.ts';
import type { Environment } from '../process.ts';
import { DEADLINE_MS } from './route.ts';

export interface LingerOptions {
  env: Environment;
  /** Hears each line of output for as long as the program lives; returns true for one that proves the notice shown. */
  onLine?: (line: string) => boolean;
  /** The program is sure to print such a line at once, so silence means that it hangs. */
  confirms?: boolean;
}

export const MAX_LINGERING = 8;
export const LIFETIME_MS = 60 * 60_000;
/** A notifier that cannot confirm, and has not failed by now, is taken to be showing its notice. */
const GRACE_MS = 1500;
const MAX_COMPLAINT_LENGTH = 2000;

/** Oldest first. */
const lingering = new Set<ChildProcess>();

/**
 * Starts a notifier that may stay until its notice is clicked or dismissed, and resolves once the notice is shown.
 * `run` will not do: it waits for the end, and keeps this process alive until then.
 */
export function linger(program: string, args: string[], options: LingerOptions): Promise<void> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      env: options.env,
      cwd: '/',
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
    });
    child.on('error', (error) => reject(new BoughError(`${basename(program)} could not run: ${error.message}`)));
    if (child.pid === undefined) return;
    track(child);

    const verdict = setTimeout(
      () => {
        if (!options.confirms) return shown();
        reject(new BoughError(`no answer within ${DEADLINE_MS / 1000} s.`));
        end(child);
      },
      options.confirms ? DEADLINE_MS : GRACE_MS,
    );
    function shown(): void {
      clearTimeout(verdict);
      resolve();
    }

    let complaint = '';
    child.stderr.setEncoding('utf8').on('error', reject);
    child.stderr.on('data', (text: string) => {
      complaint = (complaint + text).slice(0, MAX_COMPLAINT_LENGTH);
    });
    createInterface({ input: child.stdout })
      .on('error', reject)
      .on('line', (line) => options.onLine?.(line) && shown());
    child.on('close', (code, signal) => {
      clearTimeout(verdict);
      if (code === 0 && !options.confirms) resolve();
      else reject(new BoughError(complaint.trim() || `ended with ${signal ?? `exit code ${code}`}, showing nothing.`));
    });
  });
}

function track(child: ChildProcess): void {
  const [oldest] = lingering;
  if (oldest && lingering.size >= MAX_LINGERING) end(oldest);
  if (lingering.size === 0) process.on('exit', endAll);
  lingering.add(child);

  const expiry = setTimeout(end, LIFETIME_MS, child);
  for (const handle of [child, child.stdout as Socket, child.stderr as Socket, expiry]) handle.unref();
  child.on('exit', () => {
    clearTimeout(expiry);
    forget(child);
  });
}

function forget(child: ChildProcess): void {
  lingering.delete(child);
  if (lingering.size === 0) process.off('exit', endAll);
}

function end(child: ChildProcess): void {
  forget(child);
  child.kill('SIGKILL');
}

function endAll(): void {
  for (const child of lingering) end(child);
}
