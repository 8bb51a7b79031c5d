import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { shellWords } from '../../../src/core/shell.ts';
import { until } from '../../support/until.ts';
import { type Rig, SLOW_MS } from './rig.ts';

const LINES_PER_FILE = 40;

export function sourceFile(index: number): string {
  return `src/module-${Math.floor(index / 100)}/file-${index}.js`;
}

/** About 3.3 KB that compresses as source code does. */
export function sourceText(seed: string): string {
  const digest = createHash('sha256').update(seed).digest('hex');
  const line = (index: number): string =>
    `export const value_${digest.slice(index, index + 12)} = compute(options, "${digest.slice(index % 32, (index % 32) + 20)}", ${index});\n`;
  return Array.from({ length: LINES_PER_FILE }, (_, index) => line(index)).join('');
}

/** Fills the world's repository, commits all that is in it, and gives it an origin and a place among bough's projects. */
export async function growRepo(rig: Rig, files: number): Promise<void> {
  const { world, shell } = rig;
  for (let index = 0; index < files; index++) await world.write(sourceFile(index), sourceText(String(index)));
  await shell.time('git add . && git -c gc.auto=0 commit -qm Grow && git gc -q');
  await shell.time('git clone -q --bare . ~/origin.git && git remote add origin ~/origin.git && git fetch -q origin');
  await shell.time('bough project add && bough trust --yes');
  // Only a project that is in use gets a spare.
  await rig.idleTask('First use');
}

/** The state between two tasks: a spare is waiting, and nothing is still being written or deleted. */
export async function awaitSpare(rig: Rig): Promise<void> {
  const isReady = async (): Promise<boolean> => (await rig.world.json(['project', 'ls']))[0].spare === 'ready';
  await rig.settle();
  await until(isReady, 'a spare worktree', SLOW_MS);
  await rig.settle();
  await rig.shell.time('sync');
}

/** Until its index is a second newer than its files, git has to read every one of them to see a change. */
export async function settleWorktree({ shell }: Rig, worktree: string): Promise<void> {
  const made = Date.now();
  await until(() => Date.now() > made + 1100, 'the checkout to age');
  await shell.time(`git -C ${shellWords(worktree)} status`);
}

export function plainWorktree({ world }: Rig, name: string): { path: string; add: string } {
  const path = join(world.home, name);
  return { path, add: `git worktree add -q --no-track -b ${name} ${path} main` };
}

export function worktreeOf({ world }: Rig, branch: string): Promise<string> {
  return world.git(['branch', '--list', '--format=%(worktreepath)', branch]);
}
