import { join } from 'node:path';
import { expect } from 'vitest';
import { loadSqlite } from '../../../src/drivers/db/sqlite.ts';
import type { RunSummary } from '../../../src/features/automations/summary.ts';
import { Puppet, type World } from '../../support/index.ts';

/** Waits until the history, the latest run first, looks like this. */
export async function historyReaches(world: World, name: string, expected: object[]): Promise<RunSummary[]> {
  let runs: RunSummary[] = [];
  const read = async () => {
    runs = await world.json(['auto', 'history', name]);
    return runs;
  };
  await expect.poll(read, { timeout: 30_000, interval: 150 }).toMatchObject(expected);
  return runs;
}

/** The agent of a run's task, once it is at work on the prompt. */
export async function workingAgent(world: World, task: number | null | undefined): Promise<Puppet> {
  const puppet = new Puppet(world, await world.json(['show', String(task)]));
  await puppet.hook('SessionStart', { source: 'startup' });
  await puppet.works();
  return puppet;
}

/** Stands in for the passing of time: stops the daemon, and changes what it has stored. */
export async function whileDown(world: World, sql: string): Promise<void> {
  await world.bough(['daemon', 'stop']);
  new (loadSqlite())(join(world.env.BOUGH_HOME ?? '', 'state/bough.db')).exec(sql).close();
}

export function comesDue(world: World, name: string, at: number): Promise<void> {
  return whileDown(world, `UPDATE automations SET nextAt = ${at} WHERE name = '${name}'`);
}

/** Twelve hours from now each day, so that it never comes due by itself during a test. */
export const FAR_OFF = ['--cron', `0 ${(new Date().getUTCHours() + 12) % 24} * * *`, '--timezone', 'UTC'];
