import { expect } from 'vitest';
import type { ListedEntry } from '../../../src/features/inbox/operations.ts';
import { type RunResult, until, type World } from '../../support/index.ts';

export const SILENT = { exitCode: 0, stdout: '', stderr: '' };

export const inboxOf = (world: World) => world.json<ListedEntry[]>(['inbox']);

/** Waits for an entry whose summary has this text: one that can be answered, unless told otherwise. */
export async function entryFor(world: World, text: string, isHeld = true) {
  let entries: ListedEntry[] = [];
  const find = async () => {
    entries = await inboxOf(world);
    return entries.find(({ summary, elsewhere }) => summary.includes(text) && !elsewhere === isHeld);
  };
  return until(find, () => `"${text}" among ${JSON.stringify(entries)}`, 30_000);
}

/** The pids of this world's PermissionRequest hooks. */
export async function hooksOf(world: World) {
  const { stdout } = await world.run('pgrep', ['-f', `${world.home}/bough/state/hooks/ask`]);
  return stdout.split('\n').filter(Boolean);
}

export const noHookIsLeft = (world: World) => expect.poll(() => hooksOf(world), { timeout: 15_000 }).toEqual([]);

export async function decisionOf(hook: Promise<RunResult>) {
  return JSON.parse((await hook).stdout).hookSpecificOutput.decision;
}
