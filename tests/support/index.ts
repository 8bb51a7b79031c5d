import { onTestFinished } from 'vitest';
import { startWorld, type World, type WorldOptions } from './world.ts';

export type { AttachOptions, Client } from './client.ts';
export type { ApiRequest, MockApi } from './mock-api.ts';
export { lacks } from './optional.ts';
export { ROOT } from './paths.ts';
export { type Env, isAlive, type RunOptions, type RunResult } from './processes.ts';
export { renderPng, type Theme } from './screenshot.ts';
export { until } from './until.ts';
export { startWorld, type World, type WorldOptions };

/** A world that is cleaned up when the running test ends. */
export async function createWorld(options?: WorldOptions): Promise<World> {
  const starting = startWorld(options);
  // Registered first, in case the test times out while the world starts.
  onTestFinished(async () => (await starting.catch(() => undefined))?.dispose());
  return starting;
}
export { Puppet } from './puppet.ts';
export { TaskAgent } from './task-agent.ts';
