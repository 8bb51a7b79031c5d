import { existsSync, readFileSync } from 'node:fs';
import { readdir, readlink } from 'node:fs/promises';
import { hasCode } from '../core/errors.ts';
import { attempt, type Environment, run } from './process.ts';

export interface ProcessEntry {
  pid: number;
  parent: number;
  name: string;
}

/** What is running on this machine. Linux reads /proc; other systems ask `ps` and `lsof`. */
export interface ProcessTable {
  list(): Promise<ProcessEntry[]>;
  workingDirectories(): Promise<Map<number, string>>;
  environmentOf(pid: number): Promise<Environment>;
}

export function isRunning(pid: number): boolean {
  return signalProcess(pid, 0);
}

/** Returns whether the process, or for a negative pid the group, still exists. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

const HAS_PROC = existsSync('/proc/self/stat');

/** Tells a live process from a zombie, and from a later one that was given the same pid. */
export function isSameProcess(pid: number, startTime?: string): boolean {
  if (!HAS_PROC) return isRunning(pid);
  const stat = readStat(pid);
  return stat !== null && (startTime === undefined || stat.startTime === startTime);
}

export function startTimeOf(pid: number): string | undefined {
  return HAS_PROC ? readStat(pid)?.startTime : undefined;
}

function readStat(pid: number): (ProcessEntry & { startTime: string }) | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const nameEnd = stat.lastIndexOf(')');
    const fields = stat.slice(nameEnd + 2).split(' ');
    const name = stat.slice(stat.indexOf('(') + 1, nameEnd);
    return fields[0] === 'Z' ? null : { pid, parent: Number(fields[1]), name, startTime: fields[19] ?? '' };
  } catch {
    return null;
  }
}

function toEnvironment(assignments: string[]): Environment {
  const pairs = assignments.map((assignment) => /^(\w+)=(.*)$/s.exec(assignment)?.slice(1));
  return Object.fromEntries(pairs.filter((pair) => pair !== undefined));
}

async function procPids(): Promise<number[]> {
  return (await readdir('/proc')).map(Number).filter(Number.isInteger);
}

export const procTable: ProcessTable = {
  list: async () => (await procPids()).map(readStat).filter((entry) => entry !== null),
  async workingDirectories() {
    const cwdOf = async (pid: number): Promise<[number, string]> => [
      pid,
      await readlink(`/proc/${pid}/cwd`).catch(() => ''),
    ];
    return new Map((await Promise.all((await procPids()).map(cwdOf))).filter(([, cwd]) => cwd));
  },
  environmentOf: async (pid) => toEnvironment(readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0')),
};

const SYSTEM = { env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin', LC_ALL: 'en_US.UTF-8' } };

export const psTable: ProcessTable = {
  async list() {
    const output = await run('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'stat=', '-o', 'comm='], SYSTEM);
    return [...output.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(?:.*\/)?(.*)$/gm)].map(([, pid, parent, name = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      name,
    }));
  },
  async workingDirectories() {
    // lsof exits 1 whenever some process could not be read.
    const { stdout } = await attempt('lsof', ['-w', '-d', 'cwd', '-Fpn'], SYSTEM);
    return new Map([...stdout.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid, cwd = '']) => [Number(pid), cwd]));
  },
  environmentOf: async (pid) =>
    toEnvironment((await run('ps', ['eww', '-o', 'command=', '-p', String(pid)], SYSTEM)).split(/ (?=\w+=)/)),
};

export const processTable: ProcessTable = HAS_PROC ? procTable : psTable;

/** The given processes and everything that they started. */
export function withDescendants(processes: ProcessEntry[], roots: number[]): Set<number> {
  const family = new Set(roots);
  for (const member of family) {
    for (const { pid, parent } of processes) if (parent === member) family.add(pid);
  }
  return family;
}

/** A process and those that it descends from. */
export function ancestorsOf(processes: ProcessEntry[], pid: number): Set<number> {
  const parents = new Map(processes.map((entry) => [entry.pid, entry.parent]));
  const line = new Set([pid]);
  for (const member of line) line.add(parents.get(member) || member);
  return line;
}

/** For a shell, this means that it is at its prompt with no jobs. */
export async function isChildless(pid: number): Promise<boolean> {
  return !(await processTable.list()).some((entry) => entry.parent === pid);
}
