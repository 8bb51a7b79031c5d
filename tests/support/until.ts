import { setTimeout as delay } from 'node:timers/promises';

type Falsy = false | null | undefined | '' | 0;

/** Polls until the condition gives something truthy, and returns that. A function describes the last state seen. */
export async function until<T>(
  condition: () => T | Falsy | Promise<T | Falsy>,
  description: string | (() => string),
  timeoutMs = 20_000,
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  // Polling takes processor time from what is being waited for, so it slows as the wait grows.
  for (let pause = 15; ; pause = Math.min(120, pause * 1.3)) {
    const value = await condition();
    if (value) return value;
    if (Date.now() >= deadline) {
      const awaited = typeof description === 'string' ? description : description();
      throw new Error(`Waited ${timeoutMs / 1000} s for ${awaited}`);
    }
    await delay(pause);
  }
}
