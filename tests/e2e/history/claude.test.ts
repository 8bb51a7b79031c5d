import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { HistorySession } from '../../../src/core/sessions.ts';
import { createWorld, TaskAgent, until, type World } from '../../support/index.ts';

function reaches(world: World, wanted: Partial<HistorySession>): Promise<HistorySession> {
  let all: HistorySession[] = [];
  const matches = (session: HistorySession) =>
    Object.entries(wanted).every(([name, value]) => session[name as keyof HistorySession] === value);
  return until(
    async () => {
      all = await world.json(['sessions', 'ls']);
      return all.find(matches);
    },
    () => `a session like ${JSON.stringify(wanted)} among ${JSON.stringify(all)}`,
  );
}

const shows = (world: World, id: string, text: string) =>
  until(async () => (await world.bough(['sessions', 'show', id])).stdout.includes(text), `"${text}" to be said`);

test('a session that was started by hand is answered, stopped, resumed where it began, and adopted', async () => {
  const world = await createWorld({ claude: true });
  await world.write('src/cart.ts', '');
  const type = (pane: string, ...keys: string[]) => world.tmux('send-keys', '-t', pane, ...keys);
  await type(world.pane, `claude 'Go [[bash cd src]] [[bash touch made]] [[say First.]]'`, 'Enter');
  const { id } = await reaches(world, { state: 'live', waitingFor: 'permission', pane: world.pane });
  const send = (text: string) => world.bough(['sessions', 'send', id, text]);
  expect((await send('1')).stderr).toContain('Not sent: it is waiting for an answer');
  expect((await world.bough(['sessions', 'adopt', id])).stderr).toContain('in the middle of something');
  expect((await world.bough(['sessions', 'remote', id])).stderr).toContain('Remote Control is off');
  expect(await world.json(['sessions', 'resume', id])).toMatchObject({ pane: world.pane });
  process.kill((await reaches(world, { id })).pid as number, 'SIGKILL');
  await reaches(world, { id, state: 'died', cwd: join(world.repo, 'src') });
  expect(existsSync(join(world.repo, 'src/made'))).toBe(false);

  const [{ pane }, again] = await Promise.all([1, 2].map(() => world.json(['sessions', 'resume', id])));
  expect(again.pane).toBe(pane);
  await reaches(world, { id, activity: 'idle', pane });
  expect(await world.tmux('display-message', '-p', '-t', pane, '#{pane_current_path}')).toBe(world.repo);
  await until(async () => !(await send('[[say Second.]]')).exitCode, 'the prompt box');
  await shows(world, id, '## Claude\n\nSecond.');
  await reaches(world, { id, activity: 'idle' });
  await type(pane, 'C-z');
  await until(async () => (await send('[[say Back.]]')).exitCode === 0, 'Ctrl-Z to be undone');
  await shows(world, id, '\n\nBack.');
  await reaches(world, { id, activity: 'idle' });
  await type(pane, 'half a thought');
  await until(async () => (await world.paneText(pane)).includes('half a thought'), 'the draft');
  expect((await send('More')).stderr).toContain('unsent draft');
  expect((await world.bough(['sessions', 'adopt', id])).stderr).toContain('unsent draft');
  await world.json(['sessions', 'stop', id]);
  await reaches(world, { id, state: 'ended' });

  const agent = new TaskAgent(world, await world.json(['sessions', 'adopt', id]));
  await agent.reaches({ activity: 'idle', sessionId: id, worktree: null });
  await world.json(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('a');
  await client.sees('Mock title');
  await client.keys('M-h');
  await client.sees(/Conversation[\s\S]*Second\./);
  await client.type('r[[say Third.]]\r');
  await client.sees(/ {2}Third\.|▌ Third\./);
});

test("sessions under Claude's own supervisor are listed, attached to, stopped, removed and adopted", async () => {
  const world = await createWorld({ claude: true });
  onTestFinished(async () => void (await world.run('claude', ['daemon', 'stop', '--any'])));
  await world.run('claude', ['--bg', '--name', 'asks', 'Go [[bash touch made]]']);
  const isolates = 'Go [[tool EnterWorktree {"name":"own"}]] [[say Moved.]]';
  await world.run('claude', ['--bg', '--name', 'moves', isolates]);
  const asks = await reaches(world, { title: 'asks', state: 'live', waitingFor: 'permission', pane: null });
  expect(asks.background).toBe(asks.id.slice(0, 8));
  const { pane } = await world.json(['sessions', 'resume', 'asks']);
  await until(async () => (await world.paneText(pane)).includes('touch made'), 'its dialog');
  await world.tmux('kill-pane', '-t', pane);
  expect(await world.json(['inbox'])).toMatchObject([{ title: 'asks', kind: 'permission' }]);
  await world.json(['sessions', 'stop', 'asks']);
  expect(await reaches(world, { id: asks.id, pid: null })).toMatchObject({ background: asks.background });
  await world.json(['sessions', 'rm', 'asks']);
  await reaches(world, { id: asks.id, background: null });

  await shows(world, 'moves', '\n\nMoved.');
  const worktree = join(world.repo, '.claude/worktrees/own');
  const { id } = await reaches(world, { title: 'moves', activity: 'idle', worktree });
  expect(await world.json(['sessions', 'ls', '--state', 'live'])).toHaveLength(1);
  expect((await world.bough(['sessions', 'rm', id])).stderr).toContain('Claude would delete the worktree');
  expect(await world.json(['sessions', 'send', id, '[[say Heard.]]'])).toMatchObject({ route: 'peer' });
  await shows(world, id, '## Another session');
  await shows(world, id, '\n\nHeard.');
  await reaches(world, { id, activity: 'idle' });
  const agent = new TaskAgent(world, await world.json(['sessions', 'adopt', id]));
  await agent.reaches({ activity: 'idle', sessionId: id, worktree, title: 'moves' });
  await agent.sees('Heard.');
});
