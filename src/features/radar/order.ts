import type { Conflict } from './trials.ts';

export interface LandingOrder {
  /** These land one after another as they are. */
  clean: number[];
  /** Each of these has a conflict to resolve first: with its base, or with a task that lands before it. */
  afterRebase: number[];
}

/** Takes the task with the fewest rivals left, again and again, so that few tasks need a rebase. */
export function landingOrder(tasks: number[], conflicts: Pick<Conflict, 'tasks'>[]): LandingOrder {
  const rivals = new Map(tasks.map((id) => [id, [] as number[]]));
  const candidates = new Set(tasks);
  for (const {
    tasks: [one = 0, other],
  } of conflicts) {
    if (other === undefined) {
      candidates.delete(one);
      continue;
    }
    rivals.get(one)?.push(other);
    rivals.get(other)?.push(one);
  }
  const rivalsLeft = (id: number): number[] => rivals.get(id)?.filter((rival) => candidates.has(rival)) ?? [];
  const clean: number[] = [];
  while (candidates.size) {
    const next = [...candidates].reduce((best, id) => (rivalsLeft(id).length < rivalsLeft(best).length ? id : best));
    clean.push(next);
    for (const id of [next, ...rivalsLeft(next)]) candidates.delete(id);
  }
  return { clean, afterRebase: tasks.filter((id) => !clean.includes(id)) };
}
