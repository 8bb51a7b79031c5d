import { existsSync, readdirSync, readFileSync } from 'node:fs';

export const HAS_PROC = existsSync('/proc/self/schedstat');

/** Empty once the process has ended. */
function read(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Milliseconds on a core so far, over all threads. */
export function cpuTime(pid: number): number {
  const threads = read(`${pid}/stat`) ? readdirSync(`/proc/${pid}/task`) : [];
  return sum(threads.map((thread) => Number(read(`${pid}/task/${thread}/schedstat`).split(' ')[0]))) / 1e6;
}

export function pssMegabytes(pid: number): number {
  return Number(/^Pss: +(\d+)/m.exec(read(`${pid}/smaps_rollup`))?.[1] ?? 0) / 1024;
}

/** The most that it has ever had resident. */
export function peakMegabytes(pid: number): number {
  return Number(/^VmHWM:\s+(\d+)/m.exec(read(`${pid}/status`))?.[1] ?? 0) / 1024;
}

/** The page faults of the children that it has waited for. No child can come and go without raising it. */
export function childFaults(pid: number): number {
  return Number(read(`${pid}/stat`).split(') ').at(-1)?.split(' ')[8]);
}
