/** Runs jobs one at a time per key. */
export class KeyedQueue {
  private readonly tails = new Map<string, Promise<unknown>>();

  run<T>(key: string, job: () => Promise<T>): Promise<T> {
    const result = (this.tails.get(key) ?? Promise.resolve()).then(job);
    const tail = result
      .catch(() => {})
      .then(() => {
        if (this.tails.get(key) === tail) this.tails.delete(key);
      });
    this.tails.set(key, tail);
    return result;
  }

  isBusy(key: string): boolean {
    return this.tails.has(key);
  }
}

/**
 * Wraps a job so that runs never overlap. Every call is answered by a run that began after it,
 * and calls made during one run share the next.
 */
export function coalesce<T>(job: () => Promise<T>): () => Promise<T> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | null = null;
  return () => {
    if (!next) {
      next = running.then(() => {
        next = null;
        return job();
      });
      running = next.catch(() => {});
    }
    return next;
  };
}

export type Unsubscribe = () => void;

export class Signal<T = void> {
  private readonly listeners = new Set<(value: T) => void>();

  on(listener: (value: T) => void): Unsubscribe {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Runs once after each burst, and never inside the code that emitted. */
  onSettled(listener: () => void): Unsubscribe {
    let isDue = false;
    return this.on(() => {
      if (isDue) return;
      isDue = true;
      setImmediate(() => {
        isDue = false;
        listener();
      });
    });
  }

  emit(value: T): void {
    for (const listener of [...this.listeners]) listener(value);
  }

  /** Resolves true once `condition` holds, tested now and at each emit; false on timeout or abort. */
  until(condition: (value?: T) => boolean, timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    if (signal?.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      const finish = (held: boolean): void => {
        unsubscribe();
        clearTimeout(timer);
        signal?.removeEventListener('abort', giveUp);
        resolve(held);
      };
      const giveUp = (): void => finish(false);
      const unsubscribe = this.on((value) => condition(value) && finish(true));
      // Node fires a longer timer at once.
      const timer = setTimeout(giveUp, Math.min(timeoutMs, 2 ** 31 - 1));
      signal?.addEventListener('abort', giveUp);
    });
  }
}

export function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Tests a condition that has no event of its own. Resolves false when time runs out. */
export async function poll(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  intervalMs: number = 10,
): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  while (!(await condition())) {
    if (Date.now() >= deadline) return false;
    await delay(intervalMs);
  }
  return true;
}
