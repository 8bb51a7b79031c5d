import { expect, test } from 'vitest';
import { checkCron, countDue, dueTimes, nextDue, timeToWait } from '../../../src/features/automations/schedule.ts';
import { checkZone, localTime, ownZone } from '../../../src/features/automations/zone.ts';

const HOUR = 3_600_000;
const next = (cron: string, timezone: string, from: string, count: number) =>
  dueTimes({ cron, timezone }, Date.parse(from), Infinity, count).map((at) => new Date(at).toISOString().slice(5, 16));

test('a schedule is kept in its own time zone', () => {
  expect(next('0 9 * * 1-5', 'Asia/Shanghai', '2027-01-08T00:00Z', 2)).toEqual(['01-08T01:00', '01-11T01:00']);
  expect(next('0 9 * * 1-5', 'Asia/Kathmandu', '2027-01-08T00:00Z', 1)).toEqual(['01-08T03:15']);
  expect(next('@hourly', 'Asia/Kolkata', '2027-01-08T00:00Z', 2)).toEqual(['01-08T00:30', '01-08T01:30']);
  expect(ownZone({ TZ: ':Asia/Tokyo' })).toBe('Asia/Tokyo');
});

test('either the day of the month or the weekday is enough, as in cron', () => {
  expect(next('0 0 13 * 5', 'UTC', '2027-01-07T00:00Z', 3)).toEqual(['01-08T00:00', '01-13T00:00', '01-15T00:00']);
});

test('a time that the clocks jump over runs as they jump, and one that comes twice runs the first time', () => {
  const zone = 'America/New_York';
  expect(next('30 2 * * *', zone, '2027-03-13T00:00Z', 3)).toEqual(['03-13T07:30', '03-14T07:00', '03-15T06:30']);
  expect(next('30 1 * * *', zone, '2027-11-06T12:00Z', 2)).toEqual(['11-07T05:30', '11-08T06:30']);
  expect(next('30 1 * * *', zone, '2027-11-07T06:10Z', 1)).toEqual(['11-08T06:30']);
  expect(next('0 */2 * * *', zone, '2027-03-14T04:00Z', 3)).toEqual(['03-14T05:00', '03-14T07:00', '03-14T08:00']);
});

test.each([
  ['America/New_York', '2027-03-14', '2027-11-07'],
  ['Europe/Berlin', '2027-03-28', '2027-10-31'],
  ['Australia/Lord_Howe', '2027-04-04', '2027-10-03'],
  ['America/Havana', '2024-03-10', '2024-11-03'],
  ['America/Santiago', '2024-04-07', '2024-09-08'],
  ['America/Nuuk', '2025-03-30', '2025-10-26'],
])('in %s, no change of the clocks doubles or drops a run', (timezone, ...days) => {
  for (const day of days) {
    const [from, to] = [Date.parse(day) - 48 * HOUR, Date.parse(day) + 48 * HOUR];
    expect(localTime(from, timezone).slice(11)).not.toBe(localTime(to, timezone).slice(11));
    for (const cron of ['0 0', '30 0', '0 1', '45 1', '0 2', '15 2', '0 3', '0 23', '30 23'].map(
      (time) => `${time} * * *`,
    )) {
      const times = dueTimes({ cron, timezone }, from, Infinity, 5);
      for (const [index, at] of times.slice(1).entries()) {
        expect(Math.abs(at - (times[index] as number) - 24 * HOUR), `${cron} around ${day}`).toBeLessThanOrEqual(HOUR);
        // Whenever the daemon happens to look, it finds the same time.
        for (const early of [1, HOUR / 2, 2 * HOUR]) expect(nextDue({ cron, timezone }, at - early)).toBe(at);
      }
    }
    const paced = dueTimes({ cron: '*/30 * * * *', timezone }, from, to, 1000);
    expect(paced).toEqual(Array.from({ length: 192 }, (_, index) => from + ((index + 1) * HOUR) / 2));
  }
});

test('missed times are counted, up to a limit', () => {
  const due = Date.parse('2027-01-01T00:00Z');
  expect(countDue({ cron: '@daily', timezone: 'UTC' }, due, due)).toBe(1);
  expect(countDue({ cron: '@daily', timezone: 'UTC' }, due, due + 73 * HOUR)).toBe(4);
  expect(countDue({ cron: '* * * * *', timezone: 'UTC' }, due, due + 9000 * HOUR)).toBe(100);
});

test('the timer is for the nearest time, looks at the clock each minute, and is not set without a schedule', () => {
  expect(timeToWait([9000, 1500], 1000)).toBe(500);
  expect(timeToWait([1000 * HOUR], 0)).toBe(60_000);
  expect(timeToWait([5], 1000)).toBe(0);
  expect(timeToWait([], 0)).toBeNull();
});

test('a bad schedule or zone is refused with its cause', () => {
  expect(checkCron(' 0  9 * * MON ')).toBe('0 9 * * MON');
  expect(() => checkCron('* * * * * *')).toThrow('does not have five fields');
  expect(() => checkCron('2030-01-01T10:00')).toThrow('does not have five fields');
  expect(() => checkCron('61 * * * *')).toThrow('Invalid value for minute: 61');
  expect(() => checkCron('@reboot')).toThrow('is not valid');
  expect(() => checkCron('0 0 30 2 *')).toThrow('never comes due');
  expect(() => checkZone('Mars/Olympus')).toThrow('no time zone "Mars/Olympus"');
});
