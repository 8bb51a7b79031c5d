import { expect, test } from 'vitest';
import { createWorld, Puppet, until, type World } from '../support/index.ts';

async function withKeys(options = {}) {
  const world = await createWorld(options);
  await world.bough(['init', 'tmux']);
  return { world, client: await world.attach() };
}

const panes = async (world: World, target: string, format = '#{@bough-role}:#{pane_width}') =>
  (await world.tmux('list-panes', '-t', target, '-F', format)).split('\n');

async function focusSidebar(world: World, client: Awaited<ReturnType<World['attach']>>) {
  await client.prefix('b');
  await client.sees('? help');
  await world.tmux('select-pane', '-t', 'main:0.0');
}

test('rows show the tool, the question, subagents, lines changed and who finished unseen', async () => {
  const { world, client } = await withKeys();
  await client.prefix('b');
  await client.sees(/No tasks yet[\s\S]*C-b then A/);

  const login = await Puppet.start(world, 'Fix login');
  const cart = await Puppet.start(world, 'Cart totals');
  const dark = await Puppet.start(world, 'Dark mode');
  await login.asks('npm test');
  await cart.works();
  await cart.hook('SubagentStart', { agent_id: 'a1' });
  await world.write(`${cart.worktree}/cart.ts`, 'one\ntwo\nthree\n');
  await world.write(`${cart.worktree}/README.md`, '');
  await cart.hook('PostToolUse', { tool_name: 'Write', tool_use_id: 't0' });
  await cart.hook('PreToolUse', { tool_name: 'Edit', tool_input: { file_path: `${cart.worktree}/src/cart.ts` } });
  await dark.finishes('Added the toggle');

  await client.sees(/bough +! 1 {2}● 1 {2}✓ 1/);
  await client.sees(/! Fix login +now.*\n. +Allow Bash: npm test\?/);
  await client.sees(/● Cart totals +\+3 -1 now.*\n +Edit src\/cart.ts +↳1/);
  await client.sees(/✓ Dark mode.*\n +Added the toggle/);
  await client.sees(/1:! Fix login.*2:● Cart totals.*3:✓ Dark mode/);
  expect(await world.tmux('show-options', '-gv', '@bough-summary')).toBe('! 1  ● 1  ✓ 1');

  await client.prefix('3');
  await client.sees('○ Dark mode');
  expect((await dark.show()).unseen).toBe(false);
});

test('pinning, reordering, folding, renaming and jumping work by key and by mouse', async () => {
  const { world, client } = await withKeys({ tmuxConfig: 'set -g mouse on' });
  const [one, , three] = [
    await Puppet.start(world, 'One'),
    await Puppet.start(world, 'Two'),
    await Puppet.start(world, 'Three'),
  ];
  const order = async () => (await world.json(['ls'])).map((task: { title: string }) => task.title).join(' ');
  await focusSidebar(world, client);

  await client.keys('J');
  await expect.poll(order).toBe('Two One Three');
  await client.sees(/Two[\s\S]*▌○ One/);
  await client.keys('j', 'p');
  await expect.poll(order).toBe('Three Two One');
  await client.sees('▌○ ▲ Three');

  await client.keys('e');
  await client.type(' #(x)\r');
  await client.sees('▲ Three #(x)');
  expect(await world.tmux('display', '-p', '-t', three.task.pane as string, '#{window_name}')).toBe('Three #(x)');

  await client.keys('Space');
  await client.sees(/▸ shop +\(3\)/);
  await client.keys('Enter');
  const row = (await client.sees(/○ One +now/)).split('\n').findIndex((line) => line.includes('○ One'));
  await client.click(5, row);
  await expect.poll(() => client.activePane()).toBe(one.task.pane);
});

test('help lists the keys, the palette runs an action by name, and keys can be remapped on save', async () => {
  const { world, client } = await withKeys();
  const puppet = await Puppet.start(world, 'One');
  await focusSidebar(world, client);
  await client.keys('?');
  await client.sees(/p +Pin or unpin it/);
  await client.keys('q', ':');
  await client.type('unpin\r');
  await client.sees('▲ One');

  await world.write(
    `${world.home}/bough/config.yaml`,
    'keys:\n  sidebar:\n    pin: n\n    reply: m\nsidebar: { width: 40 }\n',
  );
  await client.sees('m reply');
  await expect.poll(() => panes(world, 'main:0')).toEqual(['sidebar:40', ':79']);
  await client.keys('n');
  await expect.poll(async () => (await puppet.show()).pinned).toBe(false);

  await world.write(`${world.home}/bough/config.yaml`, 'sidebar:\n  width: wide\n');
  await client.sees('config.yaml:2');
  await client.sees('m reply');
});

test('toggling over uneven splits gives back the sizes and the focus', async () => {
  const { world, client } = await withKeys({ tmuxConfig: 'set -g base-index 1\nset -g pane-base-index 1', cols: 160 });
  await world.tmux('split-window', '-h', '-l', '50', '-t', 'main');
  await world.tmux('split-window', '-h', '-l', '13', '-d', '-t', 'main');
  const state = () => world.tmux('display', '-p', '-t', 'main', '#{window_layout} #{pane_id}');
  const before = await state();
  for (let round = 0; round < 5; round++) {
    await client.prefix('b');
    await client.sees('? help');
    await client.prefix('b');
    await expect.poll(state).toBe(before);
  }
});

test('it keeps its width and place, steps aside when narrow, respects zoom, and closes with the last pane', async () => {
  const { world, client } = await withKeys();
  const { task } = await Puppet.start(world, 'One');
  const pane = task.pane as string;
  await world.bough(['open', '1']);
  await expect.poll(() => panes(world, pane)).toEqual(['sidebar:32', 'agent:87']);
  await client.resize(180, 40);
  await expect.poll(() => panes(world, pane)).toEqual(['sidebar:32', 'agent:147']);
  await world.tmux('select-layout', '-t', pane, 'even-vertical');
  await expect.poll(() => panes(world, pane)).toEqual(['sidebar:32', 'agent:147']);
  await client.resize(80, 24);
  await expect.poll(() => panes(world, pane)).toEqual(['agent:80']);
  await client.resize(120, 30);
  await expect.poll(() => panes(world, pane)).toEqual(['sidebar:32', 'agent:87']);

  await world.tmux('resize-pane', '-Z', '-t', pane);
  await client.resize(140, 30);
  await world.bough(['output', '1']);
  expect(await world.tmux('display', '-p', '-t', pane, '#{window_zoomed_flag}')).toBe('1');
  await world.tmux('resize-pane', '-Z', '-t', pane);
  await expect.poll(() => panes(world, pane)).toEqual(['sidebar:32', 'agent:107']);

  await client.prefix('0');
  await world.tmux('kill-pane', '-t', pane);
  await expect.poll(() => world.tmux('list-panes', '-a', '-F', '#{pane_id}')).toBe(world.pane);
  await expect.poll(async () => (await world.json(['show', '1'])).activity).toBe('stopped');
});

test('a sidebar that is killed by hand stays away, and `everywhere` puts one in each window', async () => {
  const { world } = await withKeys();
  const { task } = await Puppet.start(world, 'One');
  const pane = task.pane as string;
  await expect.poll(() => panes(world, pane)).toHaveLength(2);
  await world.tmux('kill-pane', '-t', (await panes(world, pane, '#{pane_id}'))[0] as string);
  await world.write(`${world.home}/bough/config.yaml`, 'sidebar: { everywhere: true }');
  await expect.poll(() => panes(world, 'main:0')).toEqual(['sidebar:32', ':87']);
  await world.tmux('new-window', '-d', '-t', 'main:5');
  await expect.poll(() => panes(world, 'main:5')).toEqual(['sidebar:32', ':87']);
  expect(await panes(world, pane)).toEqual(['agent:120']);
});

test('a sidebar restored as a shell becomes the one live sidebar, but a shell in use is left alone', async () => {
  const { world } = await withKeys();
  const restore = async (window: string, command: string) => {
    await world.tmux('new-window', '-d', '-t', window);
    const pane = await world.tmux(
      'split-window',
      '-hbd',
      '-l',
      '32',
      '-t',
      window,
      '-P',
      '-F',
      '#{pane_id}',
      'sh',
      '-c',
      command,
    );
    await until(async () => (await world.paneText(pane)).includes('ready'), 'the shell');
    await world.tmux('select-pane', '-t', pane, '-T', 'bough-sidebar', ';', 'select-window', '-t', window);
    return pane;
  };
  const busy = await restore('main:1', '(echo ready; exec cat); :');
  const idle = await restore('main:2', 'echo ready; exec sh -i');
  await expect.poll(() => world.paneText(idle)).toContain('No tasks yet');
  expect(await panes(world, 'main:2')).toEqual(['sidebar:32', ':87']);
  expect(await world.paneText(busy)).toContain('ready');
});

test('after the daemon is killed the sidebar comes back by itself, with what was being typed', async () => {
  const { world, client } = await withKeys();
  const puppet = await Puppet.start(world, 'One');
  await focusSidebar(world, client);
  await client.keys('r');
  await client.type('half a thought');
  await client.sees('half a thought');
  const { pid } = await world.json(['daemon', 'status']);
  process.kill(pid, 'SIGKILL');
  await puppet.finishes('Back again');
  await client.sees(/Back again[\s\S]*half a thought/);

  await world.bough(['daemon', 'stop']);
  await client.sees('bough is not running');
  expect((await world.json(['daemon', 'status'])).pid).toBe(null);
  await world.bough(['ls']);
  await client.sees('half a thought');
});

test('any title shows as text, with the borders in line', async () => {
  const { world, client } = await withKeys();
  for (const title of [
    '修复登录页面的一个非常非常长的错误标题',
    '🚀 ship 👨‍👩‍👧 it ❤️',
    '{bold}x{/} \x1b[2J\x1b]0;t\x07y\nz',
    '#(touch owned) #[bold]a',
  ]) {
    await world.json(['new', title, '--agent', 'cat', '--no-focus']);
  }
  await client.prefix('b');
  const screen = await client.sees('#(touch owned) #[bold]a');
  expect(screen).toContain('● 修复登录页面的一个非常…  now │');
  expect(screen).toContain('● 🚀 ship 👨 it ❤          now │');
  expect(screen).toContain('● {bold}x{/} y z           now │');
  expect(await world.git(['status', '--porcelain'])).toBe('');
});
