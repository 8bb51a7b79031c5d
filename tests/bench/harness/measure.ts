/** One line of the report. Times are in milliseconds unless `unit` says otherwise. */
export interface Row {
  what: string;
  value: number;
  unit?: string;
  /** Measured in the same rounds. A target is then a ratio to it. */
  reference?: { name: string; value: number };
  /** The most that the ratio, or else the value, may be. */
  target?: number;
}

export interface Settings {
  /** Overrides each area's own number of rounds. */
  rounds?: number;
  files: number;
  idleSeconds: number;
  corpusMegabytes: number;
}

/** Does one thing once, and returns the milliseconds that count. */
export type Contender = (round: number) => Promise<number>;

/** Runs every contender once a round, in a new order each time, after one round to warm up. */
export async function race<Name extends string>(
  contenders: Record<Name, Contender | undefined>,
  rounds: number,
  before?: () => Promise<void>,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(contenders) as Name[];
  const times = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const name of shuffled(names)) {
      const contender = contenders[name];
      if (!contender) continue;
      await before?.();
      const time = await contender(round);
      if (round) times[name].push(time);
    }
  }
  return times;
}

function shuffled<T>(items: T[]): T[] {
  const rest = [...items];
  return items.flatMap(() => rest.splice(Math.floor(Math.random() * rest.length), 1));
}

/** By nearest rank, so it is always a time that was seen. */
export function percentile(samples: number[], percent: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1] ?? Number.NaN;
}

export function median(samples: number[]): number {
  return percentile(samples, 50);
}

/** Makes rows of medians beside one reference. A contender that did not run gets none. */
export function beside(name: string, samples: number[]): (what: string, times: number[], target?: number) => Row[] {
  const reference = { name, value: median(samples) };
  return (what, times, target) => (times.length ? [{ what, value: median(times), reference, target }] : []);
}
