import { expect, test } from 'vitest';
import { createWorld, Puppet } from '../support/index.ts';

test("loading twice keeps the user's bindings, hooks and options, and duplicates nothing", async () => {
  const tmuxConfig = [
    'bind g display-message mine',
    'set-hook -g pane-exited "set -g @mine 1"',
    'set -g window-status-format "[#W]"',
    'set -g @bough-key-picker C-f',
    'set -g @bough-key-drawer none',
    'set -g @bough-key-last-task Tab',
  ].join('\n');
  const world = await createWorld({ tmuxConfig });
  const state = () => world.tmux('list-keys', ';', 'show-hooks', '-g', ';', 'show-hooks', '-gw');
  const { stdout } = await world.bough(['init', 'tmux']);
  expect(stdout).toMatch(/C-b g .*skipped: you have bound it; set @bough-key-next/);
  const once = await state();
  await world.bough(['init', 'tmux']);
  expect(await state()).toBe(once);
  expect(once).toMatch(/prefix +g +display-message mine/);
  expect(once).toMatch(/pane-exited\[0\] .*@mine/);
  expect(once).toMatch(/prefix +C-f .*picker/);
  expect(once).toMatch(/prefix +Tab .*go last/);
  expect(once).not.toMatch(/prefix +[a`] /);

  await world.tmux('set', '-g', '@bough-key-picker', 'F');
  await world.bough(['init', 'tmux']);
  expect(await state()).not.toMatch(/prefix +C-f /);
  const { task } = await Puppet.start(world, 'One');
  expect(await world.tmux('display', '-p', '-t', task.pane as string, '#{window-status-format}')).toBe('[#W]');
});

test('prefix+g goes through those who need you, oldest first, and the menu steps through tasks', async () => {
  const world = await createWorld();
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('g');
  await client.sees('Nobody needs you.');

  const [one, two, three] = [
    await Puppet.start(world, 'One'),
    await Puppet.start(world, 'Two'),
    await Puppet.start(world, 'Three'),
  ];
  await three.asks('make');
  await one.finishes();
  await two.asks('make check');
  const pressing = async (keys: string[], puppet: Puppet) => {
    await client.prefix(keys[0] as string);
    if (keys[1]) await client.sees('Last task').then(() => client.keys(keys[1] as string));
    await expect.poll(() => client.activePane()).toBe(puppet.task.pane);
  };
  for (const puppet of [three, one, three, two, three]) await pressing(['g'], puppet);
  await pressing(['e', 'l'], two);
  await pressing(['e', 'p'], one);
  await pressing(['e', 'p'], three);
  await pressing(['e', 'n'], one);
});

test("the drawer is a shell in the task's worktree that keeps running while hidden", async () => {
  const world = await createWorld();
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('`');
  await client.sees('belong to no task');

  const puppet = await Puppet.start(world, 'One');
  await world.bough(['open', 'One']);
  await client.prefix('`');
  await expect.poll(() => client.activePane()).not.toBe(puppet.task.pane);
  await client.type('kept=42; echo "in $(basename "$PWD") for $BOUGH_TASK"\r');
  await client.sees('in one-1 for 1');
  await client.prefix('`');
  await client.stopsSeeing('in one-1');
  expect(await client.activePane()).toBe(puppet.task.pane);
  await client.prefix('`');
  await client.sees('in one-1');
  await client.type('echo "still $kept"\r');
  await client.sees('still 42');
  expect(await world.tmux('list-sessions', '-F', '#S')).toBe('main');

  await client.prefix('`');
  await client.stopsSeeing('still 42');
  expect((await world.bough(['rm', 'One'])).exitCode).toBe(0);
  await expect.poll(() => world.tmux('list-panes', '-a', '-F', '#{pane_id}')).toBe(world.pane);
});

test("a window opens in the session where its project is worked on, else in the project's own", async () => {
  const world = await createWorld();
  const sessionOf = ({ task }: Puppet) => world.tmux('display', '-p', '-t', task.pane as string, '#S');
  const api = await world.makeRepo('api.v2');
  expect(await sessionOf(await Puppet.start(world, 'Here'))).toBe('main');
  expect(await sessionOf(await Puppet.start(world, 'There', '--project', api))).toBe('api_v2');
  expect(await sessionOf(await Puppet.start(world, 'There too', '--project', 'api.v2'))).toBe('api_v2');
  const namesake = await Puppet.start(world, 'Namesake', '--project', await world.makeRepo('work/api.v2'));
  expect([namesake.task.project, await sessionOf(namesake)]).toEqual(['work-api.v2', 'work-api_v2']);

  const client = await world.attach();
  await world.json(['new', '--prompt', 'With a prompt']);
  expect(await client.activePane()).toBe(world.pane);
  const { pane } = await world.json(['new', 'Without one', '--project', api]);
  expect(await client.activePane()).toBe(pane);
});

test("after tmux restarts, a saved pane id that now names someone else's pane is left alone", async () => {
  const world = await createWorld();
  const { pane } = await world.json(['new', 'One', '--agent', 'cat', '--no-focus']);
  await world.tmux('kill-server');
  await expect.poll(async () => (await world.run('tmux', ['list-sessions'])).stderr).toMatch(/no server|No such file/);
  await world.startTmux();
  expect(await world.tmux('new-window', '-d', '-P', '-F', '#{pane_id}', 'cat')).toBe(pane);

  await expect.poll(() => world.json(['show', 'One'])).toMatchObject({ activity: 'stopped', pane: null });
  expect((await world.bough(['send', 'One', 'hello'])).stderr).toContain('is not running');
  expect((await world.bough(['rm', 'One'])).exitCode).toBe(0);
  expect((await world.paneText(pane)).trim()).toBe('');
});

test('outside tmux, `bough` enters it with the sidebar, and `new` starts a server', async () => {
  const world = await createWorld();
  await Puppet.install(world);
  const client = await world.attach();
  const inner = `${world.scratch}/inner`;
  await world.write(`${inner}/keep`, '');
  const outside = { TMUX: undefined, TMUX_PANE: undefined, TMUX_TMPDIR: inner };
  try {
    expect((await world.json(['new', 'Early', '--agent', 'cat'], { env: outside })).pane).toBe('%0');
    await client.type(`env -u TMUX -u TMUX_PANE TMUX_TMPDIR=${inner} bough\r`);
    await client.sees(/● Early[\s\S]*\? help[\s\S]*\[shop\]/);
  } finally {
    await world.run('tmux', ['kill-server'], { env: outside });
  }
});
