import type { Environment } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { excerpt } from '../../core/text.ts';

const DAY_MS = 24 * 60 * 60_000;
const formats = new Map<string, Intl.DateTimeFormat>();

function formatFor(timeZone: string): Intl.DateTimeFormat {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  return format;
}

function offsetAt(instant: number, zone: string): number {
  const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(formatFor(zone).format(instant)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** What the zone's clocks show at an instant, as if that were a time in UTC. */
export function wallClock(instant: number, zone: string): number {
  return instant + offsetAt(instant, zone);
}

/** When the zone's clocks first show a time, or jump over it. */
export function firstInstantAt(wall: number, zone: string): number {
  let early = wall - offsetAt(wall + DAY_MS, zone);
  let late = wall - offsetAt(wall - DAY_MS, zone);
  const exact = [early, late].filter((instant) => wallClock(instant, zone) === wall);
  if (exact.length) return Math.min(...exact);
  while (late - early > 1) {
    const middle = Math.floor((early + late) / 2);
    if (wallClock(middle, zone) < wall) early = middle;
    else late = middle;
  }
  return late;
}

/** Such as `2027-03-14 09:00`. */
export function localTime(instant: number, zone: string): string {
  return new Date(wallClock(instant, zone)).toISOString().slice(0, 16).replace('T', ' ');
}

function isZone(name: string): boolean {
  try {
    return !!formatFor(name);
  } catch {
    return false;
  }
}

export function checkZone(name: string): string {
  if (isZone(name)) return name;
  throw new BoughError(`There is no time zone "${excerpt(name, 60)}"; give a name such as Europe/Paris.`, 'usage');
}

/** The caller's, which need not be the daemon's. */
export function ownZone(env: Environment): string {
  const candidates = [env.TZ?.replace(/^:/, ''), new Intl.DateTimeFormat().resolvedOptions().timeZone];
  return candidates.find((name) => name && isZone(name)) ?? 'UTC';
}
