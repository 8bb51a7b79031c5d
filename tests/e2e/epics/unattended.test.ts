import { expect, test } from 'vitest';
import type { TaskSummary } from '../../../src/core/model.ts';
import { createWorld, TaskAgent } from '../../support/index.ts';
import { callsTools } from '../../support/mcp.ts';
import { configure } from '../../support/work.ts';

test('a real planner makes three subtasks, two run at once, and all land with no key pressed', {
  timeout: 120_000,
}, async () => {
  const world = await createWorld({ claude: true });
  await configure(world, 'verify: test -s README.md');
  const subtask = (title: string, work: string, after?: string[]): [string, object] => [
    'create_task',
    { title, parent: '1', backlog: true, after, prompt: `${work} ${callsTools(['wrap_up'])}` },
  ];
  const prompt = callsTools(
    subtask('Cart', '[[pause both]] [[bash touch cart.txt]]'),
    subtask('Tax', '[[pause both]] [[bash touch tax.txt]]', ['none']),
    subtask('Total', '[[bash cp cart.txt cart-seen.txt && cp tax.txt tax-seen.txt]]'),
  );
  const epic = await TaskAgent.create(
    world,
    'Checkout',
    '--unattended',
    '--permission-mode',
    'acceptEdits',
    '-p',
    prompt,
  );
  const states = async () =>
    (await world.json<TaskSummary[]>(['ls', '--all'])).map(({ activity, queued }) => (queued ? 'queued' : activity));
  await expect.poll(states, { timeout: 60_000, interval: 200 }).toEqual(['idle', 'working', 'working', 'queued']);
  world.api.release('both');

  await world.json(['wait', '4', '--until', 'done', '--timeout', '90']);
  await epic.reaches({ stage: 'review', epic: { done: 3, total: 3 }, changes: { files: 4 } });
  expect(await world.git(['ls-tree', '--name-only', 'main'])).toBe('README.md');
  await world.json(['land', epic.id]);
  expect((await world.git(['ls-tree', '--name-only', 'main'])).split('\n')).toEqual([
    'README.md',
    'cart-seen.txt',
    'cart.txt',
    'tax-seen.txt',
    'tax.txt',
  ]);
});
