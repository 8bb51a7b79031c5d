import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createWorld, isAlive, Puppet, type RunResult, until, type World } from '../support/index.ts';

async function withPuppets(options = {}) {
  const world = await createWorld(options);
  await Puppet.install(world);
  return world;
}

const branches = async (world: World) => (await world.git(['branch', '--format=%(refname:short)'])).split('\n');
const windows = async (world: World) => (await world.tmux('list-windows', '-a', '-F', '#{window_name}')).split('\n');
const activePane = (world: World) => world.tmux('display-message', '-p', '-t', 'main:', '#{pane_id}');

function expectRefusal({ exitCode, stdout, stderr }: RunResult, code: 1 | 2, message: string | RegExp) {
  expect(stderr).toMatch(message);
  expect({ exitCode, stdout }).toEqual({ exitCode: code, stdout: '' });
}

describe('new', () => {
  test('a prompt is enough: the task gets a title, a branch, a worktree and a window, and the focus stays', async () => {
    const world = await withPuppets();
    const prompt = 'Fix the login test. It fails on Mondays.\n';
    const task = await world.json(['new', '--prompt', '-'], { input: prompt });
    expect(task).toMatchObject({
      ...{ id: 1, title: 'Fix the login test', project: 'shop', stage: 'running', agent: 'claude' },
      ...{ branch: 'fix-the-login-test', base: 'main', parent: null, host: null, archived: false, waitingFor: null },
    });
    expect(await world.git(['branch', '--show-current'], task.worktree)).toBe(task.branch);
    expect(await world.git(['status', '--porcelain', '--ignored'])).toBe('');
    const launch = await new Puppet(world, task).launch();
    expect(launch).toMatchObject({ prompt, env: { BOUGH_TASK: '1', PWD: task.worktree } });
    expect(readFileSync(launch.env.BOUGH_PROMPT_FILE, 'utf8')).toBe(prompt);
    expect(await activePane(world)).toBe(world.pane);

    const again = await world.json(['new', 'Fix the login test']);
    expect(again.branch).toBe('fix-the-login-test-2');
    expect(await activePane(world)).toBe(again.pane);
    expect((await world.bough(['ls'])).stdout).toMatch(/^ID +STATE.*\n1 .* shop +Fix the login test.*\n2 /);
    expect((await world.bough(['show', '1'])).stdout).toMatch(/fix-the-login-test, from main[\s\S]*fails on Mondays/);
  });

  test('it works on an existing branch, from another base, or in the checkout itself', async () => {
    const world = await withPuppets();
    await world.git(['switch', '-q', '-c', 'begun']);
    await world.write('begun.txt', 'one\ntwo\n');
    await world.git(['add', '.']);
    await world.git(['commit', '-q', '-m', 'Begin']);
    expectRefusal(await world.bough(['new', '--branch', 'begun']), 1, /begun is checked out in /);
    await world.git(['switch', '-q', 'main']);

    const existing = await world.json(['new', '--branch', 'begun']);
    expect(await world.json(['show', 'begun'])).toMatchObject({ title: 'begun', changes: { files: 1, added: 2 } });
    const stacked = await world.json(['new', 'Stacked', '--base', 'begun']);
    for (const { worktree } of [existing, stacked]) expect(existsSync(join(worktree, 'begun.txt'))).toBe(true);

    const inPlace = await world.json(['new', 'In place', '--no-worktree']);
    expect(inPlace).toMatchObject({ branch: null, worktree: null });
    expect((await new Puppet(world, inPlace).launch()).env.PWD).toBe(world.repo);
    expect(await branches(world)).toEqual(['begun', 'main', 'stacked']);
  });

  test('a task in the backlog has nothing but its text until it is started', async () => {
    const world = await withPuppets();
    const task = await world.json(['new', 'Later', '--prompt', 'First draft', '--backlog']);
    expect(task).toMatchObject({ stage: 'backlog', worktree: null, pane: null });
    expect(await branches(world)).toEqual(['main']);
    expectRefusal(await world.bough(['open', '1']), 1, 'bough start 1');
    expectRefusal(await world.bough(['wake', '1']), 1, 'bough start 1');

    await world.json(['edit', 'later', '--title', 'Now', '--prompt', 'Second draft', '--model', 'haiku']);
    const started = await world.json(['start', 'now']);
    expect(started).toMatchObject({ stage: 'running', branch: 'now' });
    const { prompt, args } = await new Puppet(world, started).launch();
    expect(prompt).toBe('Second draft');
    expect(args.join(' ')).toContain('--model haiku');
    expectRefusal(await world.bough(['edit', '1', '--prompt', 'Too late']), 1, 'bough send');
  });

  test('any command can be the agent, and its pane becomes a login shell in the worktree', async () => {
    const world = await createWorld();
    await world.write(join(world.home, '.profile'), 'GREETING=from-profile\n');
    await world.program('my-agent', 'echo "asked: $(cat "$BOUGH_PROMPT_FILE") [$1]"; read -r _; exit 3');
    const task = await world.json(['new', '-p', 'Count sheep', '--agent', 'my-agent', '--', '--two words']);
    await expect.poll(() => world.paneText(task.pane)).toContain('asked: Count sheep [--two words]');
    expect((await world.json(['show', '1'])).activity).toBe('working');

    await world.tmux('send-keys', '-t', task.pane, 'Enter');
    expect(await world.json(['wait', '1', '--until', 'stopped'])).toMatchObject({ exitCode: 3, pane: task.pane });
    await expect.poll(() => world.paneText(task.pane)).toContain('exited with code 3');
    await world.tmux('send-keys', '-t', task.pane, 'echo "$GREETING run=[$BOUGH_RUN]"; pwd', 'Enter');
    await expect.poll(() => world.paneText(task.pane)).toContain(`from-profile run=[]\n${task.worktree}`);
    expect((await world.bough(['output', '1'])).stdout).toContain('asked: Count sheep');
    expect((await world.json(['output', '1', '--lines', '2'])).output.split('\n')).toHaveLength(2);
  });

  test('ten at once make ten tasks', async () => {
    const world = await createWorld();
    const make = () => world.json(['new', 'Same title', '--no-focus', '--agent', 'cat']);
    const tasks = await Promise.all(Array.from({ length: 10 }, make));
    for (const field of ['id', 'branch', 'worktree', 'pane'])
      expect(new Set(tasks.map((task) => task[field])).size).toBe(10);
    for (const { worktree } of tasks) expect(existsSync(join(worktree, 'README.md'))).toBe(true);
    expect(await windows(world)).toHaveLength(11);
    expect(await world.json(['project', 'ls'])).toMatchObject([{ tasks: 10 }]);
  });
});

describe('a running task', () => {
  test('stop ends the agent, and wake and restart resume its conversation without repeating the prompt', async () => {
    const world = await createWorld();
    const puppet = await Puppet.start(world, 'Fix login', '--prompt', 'Only once');
    const transcript_path = await world.write(join(world.home, 'transcript.jsonl'), '{}\n');
    await puppet.finishes('Done.', { transcript_path });
    const { sessionId } = await world.json(['wait', '1', '--until', 'review']);
    const agentPid = async () => {
      const { stdout } = await world.run('ps', ['-A', '-o', 'pid=', '-o', 'ppid=']);
      const shell = await world.tmux('display-message', '-p', '-t', puppet.task.pane, '#{pane_pid}');
      return Number(new RegExp(`^ *(\\d+) +${shell}$`, 'm').exec(stdout)?.[1]);
    };
    const pid = await agentPid();
    expect(await isAlive(pid)).toBe(true);

    const waiting = world.bough(['wait', '1', '--until', 'working']);
    expect(await world.json(['stop', '1'])).toMatchObject({
      activity: 'stopped',
      exitCode: null,
      pane: puppet.task.pane,
    });
    expect(await isAlive(pid)).toBe(false);
    expectRefusal(await waiting, 1, /Gave up.* is stopped/);
    expectRefusal(await world.bough(['wait', '1', '--until', 'idle']), 1, /Gave up.* is stopped/);

    for (const command of ['wake', 'restart']) {
      const { run } = await puppet.launch();
      expect((await world.json([command, '1'])).pane).toBe(puppet.task.pane);
      await until(async () => (await puppet.launch()).run !== run, `${command} to launch the agent`);
      const { args, prompt } = await puppet.launch();
      expect(args.join(' ')).toContain(`--resume ${sessionId}`);
      expect(prompt).toBe('');
    }
  });

  test('it is found by id, branch, part of its title, directory or pane, and can be renamed and opened', async () => {
    const world = await createWorld();
    const login = await Puppet.start(world, 'Fix login 99');
    const logout = await Puppet.start(world, 'Fix logout', '--branch', 'feat/bye');
    const found = async (args: string[], options = {}) => (await world.json(['show', ...args], options)).id;
    expect(await found(['feat/bye'])).toBe(2);
    expect(await found(['LOGIN'])).toBe(1);
    expect(await found([], { cwd: logout.worktree })).toBe(2);
    expect(await found([], { env: { TMUX_PANE: login.task.pane } })).toBe(1);
    expectRefusal(await world.bough(['show', 'fix']), 1, /could be task 1 .*task 2/);
    expectRefusal(await world.bough(['show', '99']), 1, 'No task matches');
    expectRefusal(await world.bough(['show']), 1, 'belong to no task');

    await world.json(['edit', '2', '--title', 'Goodbye', '--pin']);
    expect(await windows(world)).toContain('Goodbye');
    expect(await world.json(['ls'])).toMatchObject([{ title: 'Goodbye', branch: 'feat/bye' }, { id: 1 }]);
    await world.bough(['open', 'goodbye']);
    expect(await activePane(world)).toBe(logout.task.pane);

    await world.tmux('kill-window', '-t', login.task.pane);
    await world.json(['wait', '1', '--until', 'stopped']);
    const reopened = await world.json(['open', '1']);
    expect(await activePane(world)).toBe(reopened.pane);
    expect(reopened.activity).toBe('stopped');
  });

  test('wait returns when the state is reached, and fails when time runs out', async () => {
    const world = await createWorld();
    const puppet = await Puppet.start(world, 'Fix login');
    expectRefusal(await world.bough(['wait', '1', '--until', 'waiting', '--timeout', '0.05']), 1, 'Timed out');
    const waiting = world.json(['wait', '1', '--until', 'error', '--until', 'waiting']);
    await puppet.asks('npm test');
    expect(await waiting).toMatchObject({ activity: 'waiting', waitingFor: 'permission' });
  });

  test("an agent drives only itself and the tasks it made, and cannot gain a person's rights", async () => {
    const world = await createWorld();
    const other = await Puppet.start(world, 'Not yours');
    const boss = await Puppet.start(world, 'Boss', '--permission-mode', 'acceptEdits');
    const options = { cwd: boss.worktree, env: { BOUGH_TASK: boss.id, BOUGH_RUN: (await boss.launch()).run } };
    const child = await world.json(['new', 'Helper'], options);
    expect(child).toMatchObject({ project: 'shop', permissionMode: 'acceptEdits' });
    expect(await activePane(world)).toBe(world.pane);
    expect(await world.json(['ls'], options)).toMatchObject([{ title: 'Boss' }, { title: 'Helper' }]);
    expect((await world.json(['stop', 'helper'], options)).activity).toBe('stopped');

    const refusals: [string[], string][] = [
      [['stop', other.id], 'among yourself and the tasks that you made'],
      [['output', other.id], 'among yourself and the tasks that you made'],
      [['new', '--project', await world.makeRepo('blog')], 'only in its own project'],
      [['new', '--permission-mode', 'bypassPermissions'], 'looser than acceptEdits'],
      [['edit', '--permission-mode', 'auto'], 'looser than acceptEdits'],
      [['new', '--', '--dangerously-skip-permissions'], 'command line of another'],
      [['trust', '--yes'], 'An agent may not run'],
      [['daemon', 'stop'], 'An agent may not run'],
    ];
    for (const [args, message] of refusals) expectRefusal(await world.bough(args, options), 1, message);
    expect(await world.json(['ls'])).toMatchObject([{ activity: 'idle' }, { permissionMode: 'acceptEdits' }, {}]);
  });
});

describe('odd input', () => {
  test('any title or prompt reaches the agent unchanged, runs nothing, and shows as text', async () => {
    const world = await withPuppets();
    const client = await world.attach({ cols: 200 });
    const mark = join(world.scratch, 'ran');
    await world.program('oops', `: >${mark}`);
    const texts = [
      `it's "$(oops)" \`oops\``,
      '#(oops) #{pid} #[x]',
      'ends in a semicolon;',
      'two\nlines \\',
      '👩‍💻 修复 🚀',
      '--help me',
      '\x1b[31mred\x1b]0;title\x07 {bold}',
      'Ünïcödé and so on. '.repeat(10_000),
    ];
    for (const text of texts) {
      // One argument cannot be as long as the last text, so that one's title is derived.
      const title = text.length < 100_000 ? [text] : [];
      const task = await world.json(['new', ...title, '--prompt', '-'], { input: text });
      expect(task.title).toBe(title[0] ?? 'Ünïcödé and so on');
      expect((await new Puppet(world, task).launch()).prompt).toBe(text);
      expect((await world.json(['show', String(task.id)])).prompt).toBe(text);
    }

    const shown = [...texts.slice(0, 3), 'two lines \\', '👩 修复 🚀', '--help me', 'red {bold}'];
    const { stdout } = await world.bough(['ls']);
    expect(stdout.split('\n')).toHaveLength(texts.length + 1);
    expect(stdout).not.toContain('\x1b');
    for (const text of shown) expect(stdout).toContain(text);
    await world.bough(['open', '1']);
    for (const text of shown) await client.sees(`◌ ${text} `);
    await client.sees(/2:◌ #\(oops\) #\{pid\} .*3:◌ ends in a semicolon; /);
    expect(existsSync(mark)).toBe(false);
  });

  test('one word with a leading dash can be a title through stdin, a prompt, or a task after --', async () => {
    const world = await withPuppets();
    expect(await world.json(['new', '-', '--backlog'], { input: '-x' })).toMatchObject({ title: '-x' });
    expect(await world.json(['new', '--prompt', '-y', '--backlog'])).toMatchObject({ title: '-y' });
    expect((await world.bough(['show', '--', '-x'])).stdout).toMatch(/^Task +1 +-x/);

    const piped = await world.json(['new', '-', '--no-focus'], { input: 'Piped\n' });
    expect(piped.title).toBe('Piped');
    expect(await world.json(['edit', 'Piped', '--title', '-'], { input: 'C:\\tmp\n' })).toMatchObject({
      title: 'C:\\tmp',
    });
    expect(await world.tmux('display-message', '-p', '-t', piped.pane, '#W')).toBe('C:∖tmp');
  });

  test('each odd name works as a title and as a branch, or is refused before anything is made', async () => {
    const world = await withPuppets({ env: { LANG: undefined } });
    const valid = ['v1.2', 'feat/a', 'feat-a', '修复', 'a#b'];
    for (const name of ['fix:login', 'two words', '-x']) {
      expectRefusal(await world.bough(['new', `--branch=${name}`]), 2, 'not a valid branch name');
      const task = await world.json(['new', '-', '--no-focus'], { input: name });
      expect(task.title).toBe(name);
    }
    for (const name of valid) {
      const task = await world.json(['new', '--branch', name, '--no-focus']);
      expect(await world.git(['branch', '--show-current'], task.worktree)).toBe(name);
      await expect.poll(async () => (await world.bough(['output', name])).stdout).toContain(`puppet ${task.id}`);
    }
    expect(await branches(world)).toEqual([...valid, 'fix-login', 'main', 'two-words', 'x'].sort());
    expect(await windows(world)).toHaveLength(9);
  });
});

describe('failure', () => {
  const BREAKAGES: Record<string, (world: World) => Promise<unknown>> = {
    'git fails': (world) => world.write('.git/hooks/post-checkout', '#!/bin/sh\necho broken >&2; exit 1\n', 0o755),
    'tmux fails': (world) =>
      world.program(
        'tmux',
        `case "$*" in *new-window*) echo broken >&2; exit 1; esac; exec ${world.scratch}/tools/tmux "$@"`,
      ),
  };

  test.for(Object.keys(BREAKAGES))(
    'when %s, no branch, directory or window stays, but the prompt does',
    async (how) => {
      const world = await withPuppets();
      await BREAKAGES[how](world);
      const result = await world.bough(['new', '--prompt', '-'], { input: 'An hour of typing' });
      expectRefusal(result, 1, 'broken');
      const kept = /kept in (.*)/.exec(result.stderr)?.[1].replace('~', world.home);
      expect(readFileSync(String(kept), 'utf8')).toBe('An hour of typing');
      expect(await world.json(['ls', '--all'])).toEqual([]);
      expect(await branches(world)).toEqual(['main']);
      expect(await windows(world)).toHaveLength(1);
      const made = readdirSync(join(world.home, 'bough'), { recursive: true, encoding: 'utf8' });
      expect(made.filter((path) => path.includes('an-hour'))).toEqual([]);
      expect(await world.git(['worktree', 'list'])).not.toContain('an-hour');
    },
  );

  test('no repository, commit, agent or tmux: one sentence each', async () => {
    const world = await createWorld({ tmux: false });
    const refuses = async (args: string[], options: object, message: string) =>
      expectRefusal(await world.bough(['new', ...args], options), 1, new RegExp(`^bough: [^\n]*${message}[^\n]*\\.$`));
    await refuses([], { cwd: world.home }, 'is not a git repository');
    await world.git(['init', '-q', '../empty']);
    await refuses(['--agent', 'cat'], { cwd: '../empty' }, 'has no commits');
    await refuses([], {}, '"claude" was not found');
    await refuses(['--agent', 'no-such-agent --flag'], {}, '"no-such-agent" was not found');

    const bare = join(world.scratch, 'bare');
    await mkdir(bare);
    for (const tool of ['git', 'cat', 'readlink'])
      await symlink((await world.run('which', [tool])).stdout, join(bare, tool));
    await rm(join(world.scratch, 'tools/tmux'));
    await refuses(['--agent', 'cat'], { env: { PATH: `${world.scratch}/bin:${bare}` } }, 'tmux');
    expect(await world.json(['ls', '--all'])).toEqual([]);
    expect(await branches(world)).toEqual(['main']);
  });

  test('a usage error exits with 2, and help with 0', async () => {
    const world = await createWorld({ tmux: false });
    const mistakes: [string[], string][] = [
      [['nwe'], 'Did you mean new?'],
      [['ls', '--colour'], "unknown option '--colour'"],
      [['new', 'two', 'titles'], 'too many arguments'],
      [['wait', '1'], '--until'],
      [['wait', '1', '--until', 'ready'], 'idle'],
      [['output', '1', '--lines', 'many'], 'must be a number'],
      [['output', '1', '--lines', '0'], '--lines'],
      [['new', '-', '--prompt', '-'], 'Only one argument'],
      [['new', '--no-worktree', '--branch', 'b'], 'leave out --branch'],
      [['project'], 'Usage: bough project'],
    ];
    for (const [args, message] of mistakes) expectRefusal(await world.bough(args), 2, message);
    expectRefusal(await world.bough(['new', '-p', '-'], { input: 'x'.repeat(2 ** 20 + 1) }), 2, '1 MB');
    expect(await world.bough(['new', '--help'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('--no-worktree'),
      stderr: '',
    });
    expect(await world.bough(['--json', 'project', 'ls'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/^\[/),
    });
  });
});
