import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { NO_SIDEBAR } from '../../support/crashes.ts';
import { createWorld, until, type World, type WorldOptions } from '../../support/index.ts';
import { configure, restingTask, sh, type WorkingTask } from '../../support/work.ts';

const TEN_LINES = 'seq 10 >list; echo .env >.gitignore; echo notes >notes; git add .; git commit -qm Files';

export async function shop(config: string = '', options?: WorldOptions): Promise<World> {
  const world = await createWorld(options);
  await reconfigure(world, config);
  await sh(world, world.repo, TEN_LINES);
  return world;
}

export function reconfigure(world: World, config: string): Promise<string> {
  return configure(world, `${NO_SIDEBAR}\nworktrees: { spare: false }\n${config}`);
}

export async function taskWith(world: World, title: string, script: string, ...args: string[]): Promise<WorkingTask> {
  const task = await restingTask(world, title, ...args);
  await sh(world, task.worktree, script);
  return task;
}

export async function subjects(world: World, range: string = 'main'): Promise<string[]> {
  return (await world.git(['log', '--topo-order', '--format=%s', range])).split('\n');
}

export async function refusal(world: World, ...args: string[]): Promise<string> {
  const { exitCode, stderr } = await world.bough(args);
  expect(exitCode, stderr).toBe(1);
  return stderr;
}

/** A step of `verify` that stands still until the test lets it go. */
export const GATE = 'touch "$HOME/reached"; until [ -e "$HOME/open" ]; do sleep 0.02; done';

export function gateOf(world: World): { reached(): Promise<unknown>; open(): void; close(): void } {
  return {
    reached: () => until(() => existsSync(`${world.home}/reached`), 'verify to begin'),
    open: () => writeFileSync(`${world.home}/open`, ''),
    close() {
      for (const name of ['open', 'reached']) rmSync(`${world.home}/${name}`, { force: true });
    },
  };
}
