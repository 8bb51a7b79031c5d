import { Cron, CronPattern } from 'croner';
import { BoughError, messageOf } from '../../core/errors.ts';
import { excerpt } from '../../core/text.ts';
import { firstInstantAt, wallClock } from './zone.ts';

export interface Schedule {
  cron: string;
  timezone: string;
}

/** Timers stand still while a laptop sleeps, so the clock is read again at least this often. */
const CLOCK_CHECK_MS = 60_000;
/** Counting a year of missed minutes would hold up the daemon. */
export const MAX_COUNTED = 100;

function parse(cron: string, timezone: string): Cron {
  return new Cron(cron, { timezone, mode: '5-part' });
}

/** The first due time after `now`, or null if there is none. */
export function nextDue({ cron, timezone }: Schedule, now: number): number | null {
  // One that is due in every hour is an interval, and keeps its pace in real time.
  if (new CronPattern(cron).hour.every(Boolean)) return parse(cron, timezone).nextRun(new Date(now))?.getTime() ?? null;
  // Any other names times on the wall clock. Given the zone, croner would drop or repeat some, such as `0 */2 * * *`.
  const times = parse(cron, 'UTC');
  for (let wall = times.nextRun(new Date(wallClock(now, timezone))); wall; wall = times.nextRun(wall)) {
    const instant = firstInstantAt(wall.getTime(), timezone);
    if (instant > now) return instant;
  }
  return null;
}

/** The due times after `from` and up to `to`, at most `limit` of them. */
export function dueTimes(schedule: Schedule, from: number, to: number, limit: number): number[] {
  const times: number[] = [];
  for (let at = nextDue(schedule, from); at !== null && at <= to && times.length < limit; at = nextDue(schedule, at))
    times.push(at);
  return times;
}

/** How many due times have passed, `dueAt` among them. They get one run between them. */
export function countDue(schedule: Schedule, dueAt: number, now: number): number {
  return 1 + dueTimes(schedule, dueAt, now, MAX_COUNTED - 1).length;
}

/** How long to set the timer for; null when none is needed. */
export function timeToWait(nextTimes: number[], now: number): number | null {
  return nextTimes.length ? Math.max(0, Math.min(CLOCK_CHECK_MS, ...nextTimes.map((at) => at - now))) : null;
}

/** The expression, tidied, if it is one that comes due. */
export function checkCron(text: string): string {
  const cron = text.trim().replace(/\s+/g, ' ');
  const refuse = (cause: string): never => {
    const form = 'give minute, hour, day, month and weekday, such as "0 9 * * 1-5"';
    throw new BoughError(`The schedule "${excerpt(cron, 60)}" ${cause}; ${form}.`, 'usage');
  };
  if (!cron.startsWith('@') && cron.split(' ').length !== 5) refuse('does not have five fields');
  let first: number | null = null;
  try {
    first = nextDue({ cron, timezone: 'UTC' }, Date.now());
  } catch (error) {
    refuse(`is not valid (${excerpt(messageOf(error).replace(/^\w+: |\.( .*)?$/g, ''), 100)})`);
  }
  return first === null ? refuse('never comes due') : cron;
}
