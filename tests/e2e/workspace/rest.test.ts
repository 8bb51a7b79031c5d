import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld, isAlive, Puppet, TaskAgent, until, type World } from '../../support/index.ts';
import { configure, filesIn, sh } from '../../support/work.ts';

const lastRequest = (world: World, words: string) =>
  world.api
    .requests()
    .map((request) => JSON.stringify(request))
    .findLast((text) => text.includes(words));

test('an idle agent sleeps, never over a draft, and wakes in its conversation though Claude has deleted that', async () => {
  const world = await createWorld({ claude: true });
  const claude = await TaskAgent.create(world, '--prompt', 'Remember the walrus [[say Noted.]]');
  const { sessionId } = await claude.reaches({ activity: 'idle', detail: 'Noted.' });
  await claude.keys('half a thought');
  await claude.sees('half a thought');
  expect((await world.bough(['sleep', claude.id])).stderr).toContain('it holds an unsent draft');

  const pid = await claude.pid();
  await claude.keys('C-u');
  await configure(world, 'sleepAfter: 0.5s');
  await claude.reaches({ activity: 'sleeping', detail: 'Noted.' });
  await claude.sees('The agent is asleep');
  expect(await isAlive(pid)).toBe(false);

  await configure(world, 'sleepAfter: never');
  await sh(world, world.home, 'rm -r .claude/projects');
  expect((await claude.send('What was it? [[say A walrus.]]')).exitCode).toBe(0);
  await claude.reaches({ activity: 'idle', detail: 'A walrus.', sessionId });
  expect(lastRequest(world, 'What was it?')).toContain('Remember the walrus');

  await world.json(['rm', claude.id]);
  await sh(world, world.home, 'rm -r .claude/projects');
  await world.json(['undo']);
  await claude.reaches({ activity: 'sleeping' });
  expect((await claude.send('And again? [[say Still one.]]')).exitCode).toBe(0);
  await claude.reaches({ activity: 'idle', detail: 'Still one.', sessionId });
  expect(lastRequest(world, 'And again?')).toContain('A walrus.');

  await world.json(['sleep', claude.id]);
  const { pane } = await claude.reaches({ activity: 'sleeping' });
  await world.attach();
  await world.tmux('select-window', '-t', pane ?? '');
  await claude.reaches({ activity: 'idle', sessionId });
  expect((await world.bough(['sleep', claude.id])).stderr).toContain('someone is looking at it');
});

test('an agent with background work, a loop, a dialog or no conversation stays awake', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Busy');
  const reason = async () => (await world.bough(['sleep', puppet.id])).stderr.replace(/.*: /, '');
  await puppet.finishes();
  expect(await reason()).toBe('it has no conversation to come back to.');
  const transcript_path = await world.write(`${world.home}/talk.jsonl`, '{}');
  await puppet.finishes('Serving', { transcript_path, background_tasks: [{ id: 'a', type: 'shell' }] });
  expect(await reason()).toBe('it has work in the background.');
  await puppet.finishes('Looping', { session_crons: [{}] });
  expect(await reason()).toBe('it has a scheduled loop.');
  await puppet.finishes();
  expect(await reason()).toBe('a dialog may be open in it.');
  await puppet.asks('ls');
  expect(await reason()).toBe('it is waiting.');
});

test('after tmux dies the sidebar offers to resume, in each own conversation and in panes that were resurrected', async () => {
  const world = await createWorld();
  const puppets: Puppet[] = [];
  for (const title of ['One', 'Two', 'Stopped', 'Closed']) {
    const puppet = await Puppet.start(world, title, '--prompt', 'Go');
    await puppet.finishes('Done', { transcript_path: await world.write(`${world.home}/${title}.jsonl`, '{}') });
    puppets.push(puppet);
  }
  const [one, two, stopped, closed] = puppets as [Puppet, Puppet, Puppet, Puppet];
  await world.json(['stop', stopped.id]);
  await world.tmux('kill-window', '-t', closed.pane);
  await closed.reaches({ activity: 'stopped', pane: null });

  const server = Number(await world.tmux('display', '-p', '#{pid}'));
  await world.bough(['daemon', 'stop']);
  await world.tmux('kill-server');
  await until(async () => !(await isAlive(server)), 'tmux to end');
  await world.startTmux();
  const resurrected = await world.tmux(
    'new-window',
    '-d',
    '-P',
    '-F',
    '#{pane_id}',
    '-c',
    two.worktree,
    '/bin/sh',
    '-i',
  );
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('b');
  await client.sees('2 agents stopped with tmux');
  await client.prefix('Left');
  await client.keys('W');
  await client.sees('Resumed 2 agents.');

  for (const puppet of [one, two]) {
    await expect
      .poll(async () => (await puppet.launch()).args.join(' '))
      .toContain(`--resume ${puppet.task.sessionId}`);
    expect((await puppet.launch()).prompt).toBe('');
  }
  expect((await world.json<{ pane: string }[]>(['ls'])).map(({ pane }) => pane)).toEqual([
    expect.any(String),
    resurrected,
    null,
    null,
  ]);
  expect((await world.bough(['resume'])).stdout).toBe('No agent needs resuming.');
});

test("a fork has its source's commits, files and conversation, knows where it is, and leaves the source alone", async () => {
  const world = await createWorld({ claude: true });
  await sh(world, world.repo, 'echo .env >.gitignore; git add .; git commit -qm Ignore');
  const source = await TaskAgent.create(world, '--prompt', 'Remember the walrus [[say Noted.]]');
  const { sessionId } = await source.reaches({ activity: 'idle', detail: 'Noted.' });
  await sh(
    world,
    source.worktree,
    'echo 1 >a; git add a; git commit -qm A; echo 2 >a; echo new >b; echo KEY=own >.env',
  );

  const fork = new TaskAgent(
    world,
    await world.json(['fork', source.id, 'Other way', '--prompt', 'Try again [[say Tried.]]']),
  );
  const forked = await fork.reaches({ activity: 'idle', detail: 'Tried.', branch: 'other-way', base: 'main' });
  expect(forked.sessionId).not.toBe(sessionId);
  expect(filesIn(fork.worktree)).toEqual(filesIn(source.worktree));
  expect(await sh(world, fork.worktree, 'git log -1 --format=%s; git status -s')).toBe('A\n M a\n?? b');
  const request = lastRequest(world, 'Try again');
  expect(request).toContain('Remember the walrus');
  expect(request).toContain(`You now work in ${fork.worktree}`);
  expect(await source.show()).toMatchObject({ sessionId, detail: 'Noted.' });
  expect(existsSync(`${source.worktree}/b`)).toBe(true);
});
