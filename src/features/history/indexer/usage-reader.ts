import { availableParallelism } from 'node:os';
import { type MessagePort, Worker } from 'node:worker_threads';
import {
  type FileUsage,
  NO_USAGE,
  readUsage,
  type UsageJob,
  type UsageRead,
} from '../../../drivers/agents/claude/transcript-usage.ts';
import type { Database } from '../../../drivers/db/sqlite.ts';
import { type Catalog, type Entry, isUnreadable } from './catalog.ts';

/** Less than this is read sooner than a thread starts. */
const BYTES_PER_THREAD = 8 * 1024 * 1024;
const MAX_THREADS = 4;
/** Jobs in flight for each thread, so that it never waits for its next. */
const QUEUE_LENGTH = 8;
const SAVE_EVERY = 32;

export function storedUsage(db: Database, entry: Entry): FileUsage {
  if (!entry.usage.offset) return NO_USAGE;
  const select = db.prepare<[number], { facts: string; messages: Buffer }>('SELECT * FROM usage WHERE file = ?');
  const row = select.get(entry.id);
  if (!row) throw new Error(`it has lost the usage of ${entry.path}`);
  return { ...JSON.parse(row.facts), messages: new Float64Array(new Uint8Array(row.messages).buffer) };
}

function attempt(job: UsageJob): UsageRead | null {
  try {
    return readUsage(job);
  } catch (error) {
    if (isUnreadable(error)) return null;
    throw error;
  }
}

/** The thread's side. */
export function serveUsageJobs(port: MessagePort): void {
  port.on('message', (job: UsageJob) => port.postMessage(attempt(job)));
}

type Read = (job: UsageJob) => Promise<UsageRead | null>;

function startThread(program: string): { worker: Worker; read: Read } {
  const worker = new Worker(program);
  const waiting: ((read: UsageRead | null) => void)[] = [];
  worker.on('message', (read) => waiting.shift()?.(read));
  const read: Read = (job) => {
    worker.postMessage(job);
    return new Promise((resolve) => waiting.push(resolve));
  };
  return { worker, read };
}

function save(catalog: Catalog, entry: Entry, size: number, read: UsageRead | null): void {
  if (!catalog.has(entry)) return;
  if (!read) return void catalog.forget(entry);
  const { messages, ...facts } = read.usage;
  const blob = Buffer.from(messages.buffer, messages.byteOffset, messages.byteLength);
  catalog.db.prepare('REPLACE INTO usage VALUES (?, ?, ?)').run(entry.id, JSON.stringify(facts), blob);
  Object.assign(entry, { usage: { offset: read.offset, size }, titles: { ...entry.titles, ...read.titles } });
  catalog.save(entry);
}

/** Reads the token counts that these files have gained. With much to read, threads that run `program` do it. */
export async function catchUpUsage(
  catalog: Catalog,
  entries: Entry[],
  program: string | null,
  onSaved: () => void,
): Promise<void> {
  const unread = (entry: Entry): number => entry.size - entry.usage.offset;
  // The largest go first, so that the threads finish together.
  const queue = entries.toSorted((a, b) => unread(a) - unread(b));
  const saves: (() => void)[] = [];
  const flush = catalog.db.transaction(() => {
    for (const write of saves.splice(0)) write();
    onSaved();
  });
  const drain = async (read: Read): Promise<void> => {
    for (let next = queue.pop(); next; next = queue.pop()) {
      const entry = next;
      if (!catalog.has(entry)) continue;
      const job = { path: entry.path, from: entry.usage.offset, to: entry.size, usage: storedUsage(catalog.db, entry) };
      const result = await read(job);
      if (saves.push(() => save(catalog, entry, job.to, result)) >= SAVE_EVERY) flush();
    }
  };

  const bytes = entries.reduce((sum, entry) => sum + unread(entry), 0);
  const length = Math.min(MAX_THREADS, availableParallelism(), entries.length, Math.floor(bytes / BYTES_PER_THREAD));
  const threads = program ? Array.from({ length }, () => startThread(program)) : [];
  const readers = Array.from({ length: QUEUE_LENGTH }, () => threads.map(({ read }) => read)).flat();
  await Promise.all(threads.length ? readers.map(drain) : [drain(async (job) => attempt(job))]);
  for (const { worker } of threads) void worker.terminate();
  flush();
}
