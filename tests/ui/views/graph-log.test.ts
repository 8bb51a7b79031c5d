import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Lanes } from '../../../src/ui/views/graph-lanes.ts';
import { GraphLog } from '../../../src/ui/views/graph-log.ts';
import { SEEDED } from '../../support/awkward-text.ts';

/** Each line is a commit and its parents. */
function drawn(trunk: string, ...commits: string[]): string[] {
  const lanes = new Lanes(trunk);
  return commits.map((line) => line.split(' ')).map(([id = '', ...parents]) => `${lanes.add(id, parents)} ${id}`);
}

test('the trunk keeps the first lane, and tasks on one base share the second', () => {
  expect(drawn('m2', 'a2 a1', 'a1 m2', 'b m2', 'c m1', 'm2 m1', 'm1')).toEqual([
    '  • a2',
    '╭─• a1',
    '├─• b',
    '│ • c',
    '• │ m2',
    '•─╯ m1',
  ]);
});

test('a merge opens a lane, and crosses others without joining them', () => {
  expect(drawn('m3', 't m1', 'm3 m2 s', 's m2', 'm2 m1', 'm1')).toEqual([
    '  • t',
    '◆─│─╮ m3',
    '├─│─• s',
    '• │ m2',
    '•─╯ m1',
  ]);
});

test('whatever the dates and the page size, every commit is shown once and no lane is left hanging', async () => {
  const shape = fc.array(fc.record({ parents: fc.array(fc.nat(), { maxLength: 3 }), at: fc.nat(5) }), {
    minLength: 1,
    maxLength: 30,
    size: 'max',
  });
  const property = fc.asyncProperty(shape, fc.integer({ min: 1, max: 40 }), async (nodes, pageSize) => {
    const commits = nodes.map(({ parents, at }, index) => ({
      ...{ id: String(index), at, author: '', subject: '' },
      parents: index ? [...new Set(parents.map((parent) => String(parent % index)))] : [],
    }));
    const byId = (id: string) => commits[Number(id)] as (typeof commits)[number];
    // As git walks: the newest of those that it has met goes next.
    const walk = async (from: string[]) => {
      const [met, queue, page] = [new Set(from), from.map(byId), [] as typeof commits];
      while (page.length < pageSize && queue.length) {
        const next = queue.sort((a, b) => b.at - a.at).shift() as (typeof commits)[number];
        page.push(next);
        for (const id of next.parents) if (!met.has(id) && met.add(id)) queue.push(byId(id));
      }
      return page;
    };
    const heads = commits.filter(({ id }) => !commits.some(({ parents }) => parents.includes(id)));
    const log = new GraphLog([...heads.map(({ id }) => id), '0'], '0', walk);
    while (!log.isComplete) await log.more();

    const order = log.rows.map(({ commit }) => commit.id);
    expect(order.toSorted()).toEqual(commits.map(({ id }) => id).sort());
    for (const { lanes } of log.rows) expect(lanes.match(/[•◆]/g)).toHaveLength(1);
    expect(log.rows.at(-1)?.lanes).not.toMatch(/[│╮╭├┤┬┼]/);
    if (pageSize < commits.length) return;
    for (const { id, parents } of commits) {
      for (const parent of parents) expect(order.indexOf(id)).toBeLessThan(order.indexOf(parent));
    }
  });
  await fc.assert(property, SEEDED);
});
