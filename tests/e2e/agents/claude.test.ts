import { expect, test } from 'vitest';
import { createWorld, TaskAgent, until } from '../../support/index.ts';
import { callsTools, toolResults } from '../../support/mcp.ts';

test('Claude Code plans a subtask with no prompt, asks before starting one, and hears back from it as from a peer', async () => {
  const world = await createWorld({ claude: true });
  const report = callsTools(['send_message', { task: 1, text: 'The tax is done.' }]);
  const prompt = `${callsTools(
    ['create_task', { title: 'Tax', prompt: `Add tax ${report}`, backlog: true }],
    ['update_task', { task: 2, title: 'Sales tax' }],
    ['list_tasks'],
  )} [[bash bough show 2]] [[say Planned.]]`;
  const planner = await TaskAgent.create(world, 'Planner', '--prompt', prompt, '--permission-mode', 'acceptEdits');
  const planned = await planner.reaches({ activity: 'idle', detail: 'Planned.' });
  expect(planned).toMatchObject({ messageAddress: expect.stringMatching(/^uds:\//), messaging: 'direct' });
  const [listed = '', shown] = toolResults(world).slice(-2);
  expect(JSON.parse(listed)).toMatchObject([{ title: 'Planner' }, { title: 'Sales tax', stage: 'backlog' }]);
  expect(shown).toContain('Sales tax');
  expect(JSON.stringify(world.api.requests())).toMatch(
    /bough:tasks[\s\S]*bough:feedback|bough:feedback[\s\S]*bough:tasks/,
  );

  // The same connection serves a daemon that did not exist when it was made.
  process.kill((await world.json(['daemon', 'status'])).pid, 'SIGKILL');
  await planner.send(callsTools(['start_task', { task: 2 }], ['create_task', { title: '"backlog":true,' }]));
  await planner.reaches({ waitingFor: 'permission' });
  await planner.choose('1. Yes');
  const isStarted = async () => (await world.json(['show', '2'])).pane;
  await until(isStarted, 'the subtask to start');
  await planner.reaches({ waitingFor: 'permission', detail: expect.stringContaining('create_task') });
  await planner.keys('Escape');
  await planner.reaches({ activity: 'idle' });
  await world.json(['sleep', planner.id]);

  const subtask = new TaskAgent(world, await world.json(['show', '2']));
  await subtask.reaches({ waitingFor: 'permission' });
  await subtask.choose('1. Yes');
  await subtask.reaches({ activity: 'idle' });
  expect(toolResults(world)).toContain('{"id":1,"confirmed":true}');
  const hasHeard = () => world.api.prompts().find((text) => text.includes('| The tax is done.'));
  const heard = await until(hasHeard, 'the message to reach the model');
  expect(heard).toContain('from the agent of task 2 "Sales tax", not from the user');
  expect(heard).toMatch(/another (Claude )?session/i);
  expect(world.api.prompts().find((text) => text.includes('Add tax [['))).toMatch(
    /made by the agent of task 1.*unattended/,
  );
});
