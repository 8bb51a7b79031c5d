import { setImmediate as breathe } from 'node:timers/promises';
import fuzzysort from 'fuzzysort';
import type { RawPath } from '../../../drivers/git/git.ts';
import { type Entry, shownPath } from './tree.ts';

export interface Found {
  entries: Entry[];
  isComplete: boolean;
}

const MAX_RESULTS = 300;
/** A few milliseconds' worth. */
const BATCH = 1000;

/** Whether a path could match. It is far cheaper than scoring, and leaves accents to the scorer. */
function sieve(query: string): (path: RawPath) => boolean {
  const words = query.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const inOrder = words.map((word) => new RegExp(`^${word.replace(/./g, '[^$&]*$&')}`, 'i'));
  return (path) => inOrder.every((pattern) => pattern.test(path)) || /[\x80-\xff]/.test(path);
}

/** The paths that match best. It works in batches, so that keys and other views are served meanwhile. */
export async function findByName(paths: RawPath[], query: string, signal: AbortSignal): Promise<Found> {
  const couldMatch = sieve(query);
  let best: (Entry & { score: number })[] = [];
  let total = 0;
  for (let start = 0; start < paths.length && !signal.aborted; start += BATCH) {
    const batch = paths.slice(start, start + BATCH).filter(couldMatch);
    const results = fuzzysort.go(
      query,
      batch.map((path) => ({ path, shown: shownPath(path) })),
      {
        key: 'shown',
        threshold: total > MAX_RESULTS ? best.at(-1)?.score : 0,
        limit: MAX_RESULTS,
      },
    );
    total += results.total;
    const scored = results.map(({ obj, score, indexes }) => ({ path: obj.path, score, hits: [...indexes] }));
    best = [...best, ...scored].sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1)).slice(0, MAX_RESULTS);
    // It would otherwise keep every path that it has seen, for the daemon's life.
    fuzzysort.cleanup();
    await breathe();
  }
  return { entries: best, isComplete: total <= MAX_RESULTS };
}
