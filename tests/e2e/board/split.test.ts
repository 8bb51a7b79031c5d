import { expect, test } from 'vitest';
import { Puppet, until, type World } from '../../support/index.ts';
import { boardWorld } from './support.ts';

const SIZE = { cols: 130, rows: 30 };

function format(world: World, pane: string, text: string): Promise<string> {
  return world.tmux('display-message', '-p', '-t', pane, text);
}

/** Waits for an agent's sidebar, and returns a check that its window is again as it is now. */
async function noteWindow(world: World, agent: Puppet): Promise<() => Promise<void>> {
  const state = () => format(world, agent.pane, '#{window_id} #{window_layout} #{window_zoomed_flag} #{window_linked}');
  await until(async () => (await format(world, agent.pane, '#{window_panes}')) === '2', 'the sidebar');
  const before = await state();
  return () => expect.poll(state, { timeout: 20_000 }).toBe(before);
}

const sessions = (world: World) => world.tmux('list-sessions', '-F', '#{session_name}');

test('the split follows the selection unless pinned, takes keys, and keeps status and sending true', async () => {
  const { world, client, backlog } = await boardWorld(SIZE);
  const [one, two] = [await Puppet.start(world, 'One #[fg=red]'), await Puppet.start(world, 'Two')];
  await backlog('Later');
  await one.works();
  await two.works();
  const [oneIsBack, twoIsBack] = [await noteWindow(world, one), await noteWindow(world, two)];
  const options = () => world.tmux('show-options', '-g', ';', 'show-options', '-gw', ';', 'show-options', '-s');
  const withoutOurs = async () => (await options()).replace(/^@bough.*\n/gm, '');
  const before = await withoutOurs();

  await client.prefix('B');
  await client.sees('Later');
  await client.keys('l', 'S');
  await client.sees(/━ Tasks ━.*│─ One # \[fg=red\] ─.*\n.*│puppet 1/);
  await client.keys('j');
  await client.sees('│puppet 2');
  await oneIsBack();
  await client.keys('Tab');
  await client.sees(/─ Tasks ─.*│━ Two ━/);
  await client.type('typed here\r');
  await two.sees('typed here\ntyped here');
  await client.prefix('Left');
  await client.sees('━ Tasks');

  await client.keys('P', 'k');
  await client.sees(/▲ Two[\s\S]*▌● One/);
  await one.finishes();
  await two.finishes();
  await one.reaches({ stage: 'review', unseen: true });
  await two.reaches({ stage: 'review', unseen: false, pane: two.pane });
  await two.showPromptBox();
  const sending = two.send('sent meanwhile');
  await client.sees('sent meanwhile');
  await two.hook('UserPromptSubmit', { prompt: 'sent meanwhile', prompt_id: '7' });
  expect((await sending).exitCode).toBe(0);
  await client.keys('P', 'P');
  await client.sees('│puppet 1');
  await one.reaches({ unseen: false });

  // A jump, by the board's key or by a command, finds the window as it was. Coming back finds the split.
  await client.keys('o');
  await client.sees(/ bough .*│puppet 1/);
  await oneIsBack();
  await client.prefix('l');
  await client.sees(/━ Tasks.*\n.*│puppet 1/);
  await world.bough(['open', one.id]);
  await oneIsBack();
  expect(await client.activePane()).toBe(one.pane);
  await client.prefix('l');
  await client.sees(/━ Tasks.*\n.*│puppet 1/);

  await world.bough(['stop', one.id]);
  await client.sees('The agent exited');
  await world.json(['rm', one.id, '--force']);
  await client.sees('No agent to show here');
  await client.keys('h');
  await client.sees('│puppet 2');
  await client.keys('h');
  await client.sees('No window: Later');
  await client.keys('l');
  await client.sees('│puppet 2');
  expect(await withoutOurs()).toBe(before);
  await client.keys('q');
  await twoIsBack();
  await expect.poll(() => sessions(world)).toBe('main');
  await expect.poll(() => world.tmux('list-windows', '-F', '#{window_name}')).not.toContain('board');
});

test('the agent outlives the board, its window, the daemon, and people and windows that stray in', async () => {
  const { world, client } = await boardWorld(SIZE);
  const agent = await Puppet.start(world, 'Precious');
  const pid = await agent.pid();
  const isBack = await noteWindow(world, agent);
  const open = async (): Promise<string> => {
    await client.sees('Precious');
    await client.sees('S split');
    await client.keys('S');
    await client.sees(/━ Tasks.*\n.*│puppet 1/);
    return client.activePane();
  };
  const survived = async (): Promise<void> => {
    await isBack();
    await expect.poll(() => sessions(world)).toBe('main');
    await client.stopsSeeing('━ Tasks');
    expect(await agent.pid()).toBe(pid);
  };
  const killDaemon = async () => process.kill((await world.json(['daemon', 'status'])).pid, 'SIGKILL');

  await client.prefix('B');
  await world.tmux('kill-window', '-t', await open());
  await survived();

  await client.prefix('B');
  await world.tmux('kill-pane', '-t', await open());
  await survived();

  await client.prefix('B');
  const board = await open();
  await client.keys('P');
  await client.sees('▲ Precious');
  await killDaemon();
  await world.json(['edit', agent.id, '--title', 'Precious still']);
  await client.sees(/━ Tasks.*▲ Precious still.*\n.*│puppet 1/);

  const viewer = (await sessions(world)).split('\n').find((name) => name !== 'main') ?? '';
  await world.tmux('new-window', '-d', '-t', `${viewer}:`, '-n', 'stray', 'cat');
  await expect.poll(() => world.tmux('list-windows', '-t', 'main', '-F', '#W')).toContain('stray');
  await world.tmux('switch-client', '-c', client.name, '-t', viewer);
  await expect.poll(() => client.activePane()).toBe(board);
  await client.sees(/━ Tasks.*\n.*│puppet 1/);
  await killDaemon();
  await world.tmux('kill-window', '-t', board);
  await survived();

  await world.tmux('select-window', '-t', world.pane);
  await client.type('bough board\r');
  await open();
  process.kill(
    Number((await world.run('pgrep', ['-P', await format(world, world.pane, '#{pane_pid}')])).stdout),
    'SIGKILL',
  );
  await survived();
  expect(await format(world, world.pane, '#{window_panes}')).toBe('1');
});
