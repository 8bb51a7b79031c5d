import {
  chmodSync,
  lstatSync,
  mkdirSync,
  type PathLike,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  type Stats,
  statSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Unsubscribe } from '../core/async.ts';
import { BoughError, hasCode } from '../core/errors.ts';

/** A file's text, or null if it does not exist. Any other failure throws: unreadable is not empty. */
export function readIfExists(file: string): string | null {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

/** What is at a path, without following a last link. Null if nothing is. */
export function entryAt(path: PathLike): Stats | null {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) ?? null;
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return null;
    throw error;
  }
}

export function namesIn(directory: string): string[] {
  return entryAt(directory) ? readdirSync(directory) : [];
}

/** Node's recursive mkdir reports a full or read-only disk as a missing file. */
export function makeDirectory(directory: string, mode?: number): void {
  if (entryAt(directory)) return;
  makeDirectory(dirname(directory), mode);
  mkdirSync(directory, { mode });
}

export function removeTree(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

export async function withScratch<T>(job: (directory: string) => Promise<T>, parent: string = tmpdir()): Promise<T> {
  const directory = await mkdtemp(join(parent, 'bough-scratch-'));
  try {
    return await job(directory);
  } finally {
    await removeTree(directory);
  }
}

/** The path with its links resolved, or as given if it does not exist. */
export function resolvedPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** Readers see the old content or the new, never a part, and a running script keeps its own copy. */
export function writeAtomically(file: string, content: string | Buffer, mode: number = 0o600): void {
  makeDirectory(dirname(file), 0o700);
  const temporary = `${file}.${process.pid}.tmp`;
  writeFileSync(temporary, content, { mode });
  renameSync(temporary, file);
}

export function makePrivateDirectory(directory: string): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  if (statSync(directory).uid !== process.getuid?.()) {
    throw new BoughError(`${directory} belongs to another user; remove it, or set BOUGH_HOME.`);
  }
  chmodSync(directory, 0o700);
}

const RETRY_MS = 400;

/**
 * Reports every change to a directory's own files; chokidar drops a write that follows another within 50 ms.
 * A missing directory is awaited from its parent. While the system is out of watches, it polls instead.
 */
export function watchDirectory(directory: string, onChange: (name: string | null) => void): Unsubscribe {
  let stop: Unsubscribe = () => {};
  const inode = (): number | undefined => statSync(directory, { throwIfNoEntry: false })?.ino;
  const restart = (): void => {
    stop();
    start();
    onChange(null);
  };
  const start = (): void => {
    try {
      const ino = inode();
      if (ino === undefined) {
        stop = watchDirectory(dirname(directory), () => inode() !== undefined && restart());
        // It may have been made before its parent was watched.
        if (inode() !== undefined) restart();
        return;
      }
      const watcher = watch(directory, (event, name) => {
        onChange(name);
        // A directory made in place of this one may be given the same inode.
        if (event === 'rename' && (name === basename(directory) || inode() !== ino)) restart();
      }).on('error', restart);
      stop = () => watcher.close();
    } catch {
      const timer = setTimeout(restart, RETRY_MS);
      stop = () => clearTimeout(timer);
    }
  };
  start();
  return () => stop();
}
