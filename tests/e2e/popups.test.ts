import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld, Puppet, type WorldOptions } from '../support/index.ts';

async function withKeys(options: WorldOptions = {}) {
  const world = await createWorld({ tmuxConfig: 'set -s escape-time 0', ...options });
  await Puppet.install(world);
  await world.bough(['init', 'tmux']);
  return { world, client: await world.attach() };
}

test('a pasted prompt submits nothing early, can be edited, and reaches the agent whole', async () => {
  const { world, client } = await withKeys({ cols: 80, rows: 24 });
  await client.prefix('A');
  await client.sees(/What should the agent do\?[\s\S]*Project +shop[\s\S]*Base +main/);
  await client.paste('First line\n"second" $(line) 🚀\nthird');
  await client.keys('Up', 'C-a', 'X', 'Down', 'C-e', 'C-j');
  await client.type('what? fourth:');
  await client.sees('what? fourth:');
  expect(await world.json(['ls'])).toEqual([]);

  await client.keys('Enter');
  await client.stopsSeeing('Permissions');
  const [task] = await world.json(['ls']);
  expect(task).toMatchObject({ title: 'First line', branch: 'first-line', project: 'shop' });
  expect((await new Puppet(world, task).launch()).prompt).toBe(
    'First line\nX"second" $(line) 🚀\nthird\nwhat? fourth:',
  );
  expect(await client.activePane()).toBe(world.pane);
});

test('the form chooses project, base, model and mode; a failure keeps it open, and closing keeps the prompt', async () => {
  const { world, client } = await withKeys();
  const blog = await world.makeRepo('blog');
  await world.git(['branch', 'release'], blog);
  await world.bough(['project', 'add', blog]);
  await client.prefix('A');
  await client.sees('Project      shop');
  await client.type('Write a post');
  await client.keys('Escape');
  await client.stopsSeeing('Permissions');

  await client.prefix('A');
  await client.sees('Write a post');
  await client.type('\tbl\tnowhere\r');
  await client.sees('blog has no branch or commit "nowhere"');
  await client.keys('C-u', 'r', 'e', 'l', 'Down', 'Tab', 'Tab', 'Down', 'Tab');
  await client.type('acc\r');
  await client.stopsSeeing('Permissions');
  const [task] = await world.json(['ls']);
  expect(task).toMatchObject({ project: 'blog', base: 'release', model: 'opus', permissionMode: 'acceptEdits' });
  expect((await new Puppet(world, task).launch()).args.join(' ')).toContain(
    '--model opus --permission-mode acceptEdits',
  );

  await client.prefix('A');
  await client.sees('What should the agent do?');
});

test('Ctrl-G edits the prompt in $EDITOR, on the real terminal', async () => {
  const { world, client } = await withKeys({ env: { EDITOR: 'my-editor --wait' } });
  await world.program('my-editor', 'printf "editor says: "; read -r more; printf " %s\\n" "$more" >>"$2"');
  await client.prefix('A');
  await client.sees('What should');
  await client.type('Begun here');
  await client.keys('C-g');
  await client.sees('editor says:');
  await client.type('and ended there\r');
  await client.sees(/Begun here and ended there[\s\S]*Permissions/);
  await client.type('!');
  await client.sees('ended there!');
});

test('the picker filters, previews live, replies, and moves only its own client', async () => {
  const { world, client } = await withKeys();
  await world.json(['new', 'Cart totals', '--agent', 'echo adding up; cat', '--no-focus']);
  const login = await Puppet.start(world, 'Fix login');
  await login.asks('npm test');
  await world.tmux('new-session', '-d', '-s', 'twin', '-t', 'main');
  const other = await world.attach({ session: 'twin' });

  await client.prefix('a');
  await client.sees(/▌ ?! Fix login +shop +Allow Bash: npm test\?[\s\S]*Cart totals[\s\S]*puppet 2/);
  await client.keys('Tab');
  await client.type('yes\r');
  await client.sees('Not sent: the agent is waiting for an answer');
  await client.keys('Escape');
  await client.sees('esc close');

  await client.type('crt');
  await client.sees(/1\/2[\s\S]*adding up/);
  await client.keys('Tab');
  await client.type('quick reply\r');
  await client.sees(/adding up.*\n.*quick reply.*\n.*quick reply[\s\S]*Sent\./);

  await other.type('echo typed last');
  await other.sees('typed last');
  await client.keys('Enter');
  await expect.poll(() => client.activePane()).toBe((await world.json(['show', 'cart'])).pane);
  await client.stopsSeeing('Find a task');
  expect(await other.activePane()).toBe(world.pane);
});

test('popups leave nothing behind, and the menu opens them too', async () => {
  const { world, client } = await withKeys();
  const { pid } = await world.json(['daemon', 'status']);
  const stubs = () => readdirSync(`${world.home}/bough/state/run/stubs`);
  const descriptors = () => (process.platform === 'linux' ? readdirSync(`/proc/${pid}/fd`).length : 0);
  const visit = async () => {
    await client.prefix('e');
    await client.sees('Next that needs me');
    await client.keys('a');
    await client.sees('No tasks yet');
    await client.keys('C-c');
    await client.stopsSeeing('No tasks yet');
    await expect.poll(stubs).toEqual([]);
  };
  await visit();
  const before = descriptors();
  for (let round = 0; round < 8; round++) await visit();
  await expect.poll(descriptors).toBeLessThanOrEqual(before);
});

test('a key starts a stopped daemon, and the sidebar opens the form for its project', async () => {
  const { world, client } = await withKeys();
  await world.json(['new', 'Later', '--backlog', '--project', await world.makeRepo('blog')]);
  await world.bough(['daemon', 'stop']);
  await client.prefix('b');
  await client.sees('· Later');
  await world.tmux('select-pane', '-t', 'main:0.0');
  await client.keys('n');
  await client.sees(/New task[\s\S]*Project +blog/);
  await client.keys('Enter');
  await client.sees('puppet 2');
});

test('a view runs in its own process when typed in a shell, or when the relay fails', async () => {
  const { world, client } = await withKeys();
  const puppet = await Puppet.start(world, 'Fix login');
  await client.type('bough view picker; echo "left $?"\r');
  await client.sees('Type to filter');
  await puppet.finishes('All green');
  await client.sees('All green');
  await client.keys('C-c');
  await client.sees('left 0');

  await world.program('mkfifo', 'exit 1');
  await client.prefix('a');
  await client.sees(/Find a task[\s\S]*All green/);
  await client.keys('Enter');
  await expect.poll(() => client.activePane()).toBe(puppet.task.pane);
});

test('the palette says when nothing matches, and runs the action that is clicked', async () => {
  const { world, client } = await withKeys({ tmuxConfig: 'set -g mouse on' });
  const puppet = await Puppet.start(world, 'Fix login');
  await client.prefix('a');
  await client.sees('Type to filter');
  await client.type(':zzz');
  await client.sees('No action matches');
  await client.keys('C-u');
  const rows = (await client.sees('Pin or unpin it')).split('\n');
  const y = rows.findIndex((row) => row.includes('Pin or unpin it'));
  await client.click(rows[y].indexOf('Pin'), y);
  await expect.poll(() => puppet.show()).toMatchObject({ pinned: true });
});
