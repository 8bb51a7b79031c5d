import { expect, test } from 'vitest';
import { createWorld } from '../../support/index.ts';
import { comesDue, FAR_OFF, historyReaches } from './story.ts';

test('Claude Code is run by a schedule with no tmux up, and its reply is recorded', async () => {
  const world = await createWorld({ claude: true, tmux: false });
  await world.json(['auto', 'add', 'nightly', '-p', 'Look around', ...FAR_OFF]);
  await comesDue(world, 'nightly', Date.now());
  const [run] = await historyReaches(world, 'nightly', [{ cause: 'schedule', state: 'finished', activity: 'idle' }]);
  expect(run?.detail).not.toBe('');
  expect(await world.json(['show', '1'])).toMatchObject({ prompt: 'Look around', detail: run?.detail });
});
