import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import { excerpt } from '../core/text.ts';
import type { SpoolEntry } from '../features/activity/reports.ts';

const MAX_EVENT_BYTES = 16 * 1024 * 1024;
/** A file still under its temporary name after this long belongs to a hook that was killed. */
const ABANDONED_MS = 60 * 60_000;

/** Hands over every finished event, oldest first, and deletes each only once it has been applied. */
export function drainSpool(directory: string, log: Log, receive: (entry: SpoolEntry) => void): void {
  const events = readdirSync(directory).flatMap((name) => {
    const file = join(directory, name);
    const stat = statSync(file, { bigint: true, throwIfNoEntry: false });
    if (!stat) return [];
    if (!name.startsWith('.')) return [{ file, stat, pid: Number.parseInt(name, 10) }];
    if (Date.now() - Number(stat.mtimeMs) > ABANDONED_MS) rmSync(file, { force: true });
    return [];
  });
  // The clock ticks only every few milliseconds; within one tick, the earlier process came first.
  events.sort((a, b) => Number(a.stat.mtimeNs - b.stat.mtimeNs) || a.pid - b.pid);

  for (const { file, stat } of events) {
    try {
      if (stat.size > MAX_EVENT_BYTES) throw new Error(`${stat.size} bytes is over the limit of ${MAX_EVENT_BYTES}`);
      const text = readFileSync(file, 'utf8');
      const header = text.slice(0, Math.max(0, text.indexOf('\n')));
      receive({ header, payload: text.slice(header.length + 1), at: Math.min(Date.now(), Number(stat.mtimeMs)) });
    } catch (error) {
      // The event is sound but cannot be stored, so it waits for the next wake-up.
      if (hasCode(error, 'SQLITE_FULL', 'SQLITE_IOERR_WRITE')) {
        log.error('Storing a hook event', error);
        return;
      }
      // JSON.parse quotes its input, which may hold a secret.
      const reason = error instanceof SyntaxError ? 'it is not valid JSON' : excerpt(messageOf(error), 300);
      log.error(`Skipped a hook event: ${reason}`);
    }
    rmSync(file, { force: true, recursive: true });
  }
}
