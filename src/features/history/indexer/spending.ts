import type { Catalog, Entry } from './catalog.ts';
import type { Spending } from './protocol.ts';
import { sessionsOf } from './sessions.ts';
import { type SessionFiles, type SpendRow, spendOf } from './usage.ts';
import { storedUsage } from './usage-reader.ts';

/** Every time zone's midnight falls on one. */
const QUARTER_HOUR_MS = 15 * 60_000;

function localDay(time: number): string {
  const date = new Date(time);
  return new Date(time - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 10) ?? '';
}

function localDays(): (time: number) => string {
  const days = new Map<number, string>();
  return (time) => {
    const quarter = Math.floor(time / QUARTER_HOUR_MS);
    if (!days.has(quarter)) days.set(quarter, time ? localDay(time) : '');
    return days.get(quarter) ?? '';
  };
}

function filesBySession(catalog: Catalog): SessionFiles[] {
  const sessions = new Map<string, SessionFiles>();
  const largestFirst = (a: Entry, b: Entry): number => b.size - a.size || (a.path < b.path ? -1 : 1);
  for (const entry of catalog.all().sort(largestFirst)) {
    const session = sessions.get(entry.sessionId) ?? { id: entry.sessionId, subagents: [] };
    sessions.set(session.id, session);
    const usage = storedUsage(catalog.db, entry);
    // A second file of one session can only add messages that the first lacks.
    if (entry.isSubagent || session.main) session.subagents.push(usage);
    else session.main = usage;
  }
  return [...sessions.values()];
}

/** Adds up what the catalog has read, and keeps the sums until a file changes. */
export function spendingIn(catalog: Catalog): (timeZone: string | undefined) => Spending {
  let spend = new Map<string, SpendRow[]>();
  let summedFor = '';
  return (timeZone) => {
    const state = `${catalog.revision} ${timeZone}`;
    if (state !== summedFor) {
      if (timeZone === undefined) delete process.env.TZ;
      else process.env.TZ = timeZone;
      [spend, summedFor] = [spendOf(filesBySession(catalog), localDays()), state];
    }
    const known = new Map(sessionsOf(catalog.all()).map((session) => [session.id, session]));
    const sessions = [...spend].map(([id, rows]) => {
      const { cwd = '', repo = '', worktree = null, startedAt = 0 } = known.get(id) ?? {};
      return { id, cwd, repo, worktree, startedAt, rows };
    });
    return { today: localDay(Date.now()), sessions };
  };
}
