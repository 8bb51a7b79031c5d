import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { type Client, createWorld, Puppet, TaskAgent, until, type WorldOptions } from '../support/index.ts';
import { fakeDesktop, recordNotices } from '../support/notices.ts';

async function claudeOn(prompt: string, options: WorldOptions = {}) {
  const world = await createWorld({ claude: true, ...options });
  const notices = await recordNotices(world);
  return { world, notices, claude: await TaskAgent.create(world, '--prompt', prompt) };
}

const onLinux = test.runIf(process.platform === 'linux');

/** Claude Code ignores keys for a moment after a dialog opens. */
async function approve(client: Client) {
  const press = async () => {
    await client.keys('Enter');
    return client.stopsSeeing('Do you want to proceed?', 1000).catch(() => '');
  };
  await until(press, 'the dialog to close');
}

onLinux('from a key to a working agent, a notification, and a jump to it', async () => {
  const world = await createWorld({ claude: true });
  const desktop = await fakeDesktop(world);
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('b');
  await client.sees('No tasks yet');

  await client.prefix('A');
  await client.sees('What should the agent do?');
  await client.paste('Fix login\n[[pause look]] [[bash touch fixed]]');
  await client.keys('Enter');
  await world.api.holding('look');
  await client.sees(/● Fix login.*\n.*Working/);
  expect(await client.activePane()).toBe(world.pane);

  world.api.release('look');
  await client.sees(/! Fix login.*\n.*Allow Bash: touch fixed\?/);
  await expect.poll(desktop).toEqual(['Fix login | Allow Bash: touch fixed?']);
  await client.prefix('g');
  await client.sees('Do you want to proceed?');
  await approve(client);
  await client.sees(/○ Fix login.*\n.*Done\./);
  const [task] = await world.json(['ls']);
  expect(task).toMatchObject({ branch: 'fix-login', stage: 'review', pane: await client.activePane() });
  expect([task.worktree, world.repo].map((directory) => existsSync(`${directory}/fixed`))).toEqual([true, false]);
});

test('a plain turn runs, then goes to review, and shows its context beside the status line of the user', async () => {
  const world = await createWorld({ claude: true });
  const notices = await recordNotices(world);
  const settings = JSON.stringify({ statusLine: { type: 'command', command: `echo "mine: $(grep -c session_id)"` } });
  const file = await world.write(`${world.home}/.claude/settings.json`, settings);
  const claude = await TaskAgent.create(world, '--prompt', 'Go [[hold work]]', '--permission-mode', 'manual');

  await world.api.holding('work');
  await claude.reaches({ activity: 'working', stage: 'running', unseen: false });
  world.api.release('work');
  const detail = 'Holding work. Released work.';
  await claude.reaches({ activity: 'idle', stage: 'review', unseen: true, detail });
  await claude.reaches({ contextUsed: expect.toSatisfy((percent) => percent > 0 && percent < 10) });
  await claude.sees('mine: 1');
  await expect.poll(notices).toEqual([`finished: Finished: ${detail}`]);
  expect(await readFile(file, 'utf8')).toBe(settings);
  expect(await world.git(['status', '--porcelain'], claude.worktree)).toBe('');
});

test('an approved tool shows as working while it runs; a denial and Esc end the turn', async () => {
  const command = 'mkfifo gate; touch started; cat gate';
  const { world, claude, notices } = await claudeOn(`Go [[bash ${command}]]`);
  const asked = `Allow Bash: ${command}?`;
  await claude.reaches({ activity: 'waiting', waitingFor: 'permission', detail: asked, stage: 'running' });
  await expect.poll(notices).toHaveLength(1);
  await claude.choose('1. Yes');
  await claude.reaches({ activity: 'working', waitingFor: null, detail: `Bash ${command}` });
  await expect.poll(() => existsSync(`${claude.worktree}/started`)).toBe(true);
  await world.write(`${claude.worktree}/gate`, 'open');
  await claude.reaches({ activity: 'idle', detail: 'Done.', stage: 'review' });
  await expect.poll(notices).toHaveLength(2);

  await claude.send('Again [[bash touch denied]]');
  await claude.reaches({ activity: 'waiting', stage: 'running' });
  await expect.poll(notices).toHaveLength(3);
  await claude.choose('. No');
  await claude.reaches({ activity: 'idle', detail: 'Interrupted', stage: 'review', unseen: false });
  expect(existsSync(`${claude.worktree}/denied`)).toBe(false);

  await claude.send('Think [[hold long]]');
  await claude.sees('Holding long.');
  await claude.reaches({ activity: 'working', stage: 'running' });
  await claude.keys('Escape');
  await claude.reaches({ activity: 'idle', detail: 'Interrupted', stage: 'review', unseen: false });

  await claude.send('[[say The end.]]');
  await expect
    .poll(notices)
    .toEqual([
      `waiting: ${asked}`,
      'finished: Finished: Done.',
      'waiting: Allow Bash: touch denied?',
      'finished: Finished: The end.',
    ]);
});

test('a question is shown until it is answered, and an API error until the next turn', async () => {
  const { claude, notices } = await claudeOn('Go [[ask]] [[err 429]]');
  await claude.reaches({ activity: 'waiting', waitingFor: 'question', detail: 'Which size?' });
  await expect.poll(notices).toHaveLength(1);
  await claude.choose('1. Small');
  await claude.reaches({ activity: 'error', stage: 'running', unseen: true, detail: expect.stringContaining('429') });
  await expect.poll(notices).toHaveLength(2);
  await claude.send('Try again');
  await claude.reaches({ activity: 'idle', stage: 'review', detail: 'Done.' });
  await expect
    .poll(notices)
    .toEqual(['waiting: Which size?', expect.stringMatching(/^error: .*429/), 'finished: Finished: Done.']);
});

test('a turn is not over while its background subagents run, and notifies once at the real end', async () => {
  const { world, claude, notices } = await claudeOn('Go [[bgsub hold one]] [[bgsub hold two]] [[say Started both.]]');
  await Promise.all([world.api.holding('one'), world.api.holding('two'), claude.sees('● Started both.')]);
  await claude.reaches({ activity: 'working', stage: 'running', subagents: 2 });
  world.api.release('one');
  await claude.sees('● Done.');
  await claude.reaches({ activity: 'working', stage: 'running', subagents: 1 });
  expect(await notices()).toEqual([]);
  world.api.release('two');
  await claude.reaches({ activity: 'idle', stage: 'review', subagents: 0 });
  await expect.poll(notices).toEqual(['finished: Finished: Done.']);
});

test('restart keeps the conversation, follows /clear to the next, and kill -9 is seen', async () => {
  const { world, claude, notices } = await claudeOn('First [[say One.]]');
  const said = () => JSON.stringify(world.api.requests().findLast((request) => request.tools?.length)?.messages);
  const { sessionId } = await claude.reaches({ activity: 'idle', detail: 'One.' });
  await expect.poll(notices).toHaveLength(1);
  await world.json(['restart', claude.id]);
  await claude.send('Second [[say Two.]]');
  await claude.reaches({ activity: 'idle', detail: 'Two.', sessionId, pane: claude.pane });
  expect(said().match(/(First|Second) \[/g)).toEqual(['First [', 'Second [']);
  await expect.poll(notices).toHaveLength(2);

  await claude.keys('/clear');
  await claude.sees('/clear');
  await claude.keys('Enter');
  const isNew = expect.not.stringContaining(sessionId as string);
  const cleared = await claude.reaches({ activity: 'idle', detail: '', contextUsed: null, sessionId: isNew });
  await claude.send('Third [[hold work]]');
  await claude.sees('Holding work.');
  await claude.reaches({ activity: 'working' });

  process.kill(await claude.pid(), 'SIGKILL');
  await claude.reaches({ activity: 'stopped', exitCode: 137, detail: 'Exited with code 137' });
  await expect.poll(async () => (await world.bough(['output', claude.id])).stdout).toContain('Holding work.');
  await expect
    .poll(notices)
    .toEqual(['finished: Finished: One.', 'finished: Finished: Two.', 'error: Exited with code 137']);

  await world.json(['wake', claude.id]);
  await claude.send('Fourth [[say Four.]]');
  await claude.reaches({ activity: 'idle', detail: 'Four.', sessionId: cleared.sessionId });
  expect(said().match(/(First|Second|Third|Fourth) \[/g)).toEqual(['Third [', 'Fourth [']);
});

test('the trust dialog is left to the person, and the prompt outlasts even a refusal', async () => {
  const { world, claude, notices } = await claudeOn('Go [[say Trusted.]]', { trusted: false });
  await claude.reaches({ activity: 'needs-trust', waitingFor: 'trust' });
  await expect.poll(notices).toEqual(['waiting: Trust this folder?']);
  expect((await claude.send('Hello')).stderr).toContain('waiting for an answer (Trust this folder?)');
  await claude.sees('❯ No, exit');
  expect(world.api.requests()).toEqual([]);

  await expect.poll(() => claude.keys('Enter').then(() => claude.show())).toMatchObject({ activity: 'stopped' });
  await world.json(['wake', claude.id]);
  await claude.reaches({ activity: 'needs-trust' });
  await claude.choose('Yes, I trust');
  await claude.reaches({ activity: 'idle', detail: 'Trusted.', stage: 'review' });
  expect(world.api.prompts()).toEqual(['Go [[say Trusted.]]']);
});

test('a session started by hand shows under "Other sessions" until it ends, and prefix+g finds it', async () => {
  const world = await createWorld({ claude: true });
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('b');
  await client.sees('No tasks yet');
  const start = ['claude', '--name', 'By hand', 'Go [[bash touch made]] [[hold work]]'];
  const made = await world.tmux('new-window', '-d', '-c', world.repo, '-P', '-F', '#{pane_id} #{pane_pid}', ...start);
  const [pane, pid] = made.split(' ');

  await client.sees(/Other sessions.*\n.*! By hand/);
  await client.prefix('g');
  await client.sees('Do you want to proceed?');
  expect(await client.activePane()).toBe(pane);
  await approve(client);
  await client.prefix('0');
  await client.sees('● By hand');
  world.api.release('work');
  await client.sees('✓ By hand');
  process.kill(Number(pid), 'SIGKILL');
  await client.stopsSeeing('Other sessions');
});

test('a Claude Code started by hand in the shell of a task becomes its agent, until the pane is killed', async () => {
  const { world, claude } = await claudeOn('First [[say One.]]');
  const { sessionId } = await claude.reaches({ activity: 'idle', detail: 'One.' });
  await world.json(['stop', claude.id]);
  await claude.sees('bough wake');
  // The shell's profile may have reset PATH.
  await claude.keys(`${world.scratch}/bin/claude --continue`, 'Enter');
  await claude.reaches({ activity: 'idle', sessionId });

  expect((await claude.send('Second [[hold work]]')).exitCode).toBe(0);
  await world.api.holding('work');
  await claude.reaches({ activity: 'working', stage: 'running' });
  await world.tmux('kill-pane', '-t', claude.pane);
  await claude.reaches({ activity: 'stopped', pane: null });
});

test('a Claude Code that the agent itself runs leaves its status alone', async () => {
  const world = await createWorld({ claude: true });
  const notices = await recordNotices(world);
  await world.program('nested', 'echo "[[say Inner.]]" | claude -p --plugin-dir "$BOUGH_HOME/state/hooks" >inner');
  const prompt = 'Go [[bash nested]] [[hold outer]]';
  const claude = await TaskAgent.create(world, '--prompt', prompt, '--', '--allowedTools', 'Bash');
  const { sessionId } = await claude.show();

  await world.api.holding('outer');
  expect(await readFile(`${claude.worktree}/inner`, 'utf8')).toBe('Inner.\n');
  expect(await claude.show()).toMatchObject({ activity: 'working', stage: 'running', sessionId });
  world.api.release('outer');
  await expect.poll(notices).toEqual(['finished: Finished: Holding outer. Released outer.']);
});

test('when a session file cannot be understood, `claude agents` stands in for it', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'One');
  await puppet.asks('npm test');
  const { sessionId } = await puppet.reaches({ activity: 'waiting' });
  const pid = await puppet.pid();
  const listing = JSON.stringify([{ pid, sessionId, status: 'busy' }]);
  await world.program('claude', `[ "$*" = "agents --json" ] && echo '${listing}'`);
  await world.write(`${world.home}/.claude/sessions/${pid}.json`, '{"format":2}');
  await puppet.reaches({ activity: 'working' });
});
