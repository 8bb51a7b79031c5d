import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Family, type Member } from '../../../src/features/epics/family.ts';

const member = (id: number, parent: number | null, after: number[] | null = null): Member => ({
  ...{ id, parent, after, position: id },
  ...{ stage: 'backlog', archived: false },
});

/** Does what can be done, over and over, and says whether that was everything. */
function canFinish(tasks: Member[]): boolean {
  const family = new Family(tasks);
  for (let round = 0; round <= tasks.length * 2; round++) {
    for (const task of tasks) {
      if (task.stage === 'backlog' && !family.awaitedBy(task).length) {
        for (const one of family.lineOf(task)) one.stage = 'running';
      }
      if (task.stage === 'running' && family.childrenOf(task).every(({ stage }) => stage === 'done'))
        task.stage = 'done';
    }
  }
  return tasks.every(({ stage }) => stage === 'done');
}

test('a cycle is found exactly when the tasks could never all finish', () => {
  const links = fc.record({ parent: fc.nat(6), after: fc.option(fc.array(fc.nat(6), { maxLength: 2 }), { freq: 2 }) });
  const property = fc.property(fc.array(links, { minLength: 1, maxLength: 6 }), (all) => {
    const tasks = all.map(({ parent, after }, index) =>
      member(index + 1, parent % (index + 1) || null, after?.map((id) => (id % all.length) + 1) ?? null),
    );
    expect(new Family(tasks).findCycle() === null).toBe(canFinish(tasks));
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});

test('a cycle is named task by task, and a task cannot be part of itself', () => {
  expect(new Family([member(1, null), member(2, 1, [3]), member(3, 1)]).findCycle()).toEqual([2, 3, 2]);
  expect(new Family([member(1, null, [1])]).findCycle()).toEqual([1, 1]);
  expect(new Family([member(1, 2), member(2, 1)]).findCycle()).toEqual([1, 2, 1]);
});
