import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld, Puppet, TaskAgent, until, type World } from '../../support/index.ts';
import { filesIn, restingTask, sh } from '../../support/work.ts';

async function trusted(world: World, yaml: string) {
  await world.write('.bough.yaml', yaml);
  await world.json(['trust', '--yes']);
}

const WAIT_FOR_GO = 'until [ -e "$HOME/go" ]; do sleep 0.05; done';

test('set-up runs only once trusted, in view and ahead of the agent, and again needs trust when a script changes', async () => {
  const world = await createWorld();
  await world.write('prepare.mjs', 'await $`echo $BOUGH_TASK >from-zx`');
  await world.write(
    '.bough.yaml',
    `setup:\n  - echo "installing in $PWD"; ${WAIT_FOR_GO}\n  - prepare.mjs\nteardown: echo "bye from $BOUGH_TASK"; false`,
  );
  const untrusted = await world.bough(['new', '--no-focus', '--agent', 'true', '--json']);
  expect([untrusted.stderr, JSON.parse(untrusted.stdout).setup]).toEqual([
    expect.stringContaining('bough trust'),
    null,
  ]);

  await world.json(['trust', '--yes']);
  const agent = await TaskAgent.create(world, '--agent', 'echo "agent sees $(cat from-zx)"; exec cat');
  await agent.sees(`installing in ${agent.worktree}`);
  await agent.reaches({ activity: 'starting', detail: expect.stringMatching(/^Set-up: echo/) });
  await world.write(`${world.home}/go`, '');
  await agent.sees('agent sees 2');
  await agent.reaches({ activity: 'working', setup: { state: 'done' } });

  const removal = await world.bough(['rm', agent.id, '--force']);
  expect(removal).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/^bye from 2\n.*\nTeardown failed/ms) });
  await world.write('prepare.mjs', 'await $`echo changed`');
  expect((await world.bough(['new', '--backlog', 'Next'])).stderr).toContain('bough trust');
});

test('a failed set-up shows on the task with its log, keeps the prompt, and runs again on start', async () => {
  const world = await createWorld();
  await Puppet.install(world);
  await trusted(world, 'setup: test -e "$HOME/fixed" || { echo "registry is down" >&2; exit 7; }');
  const puppet = new Puppet(world, await world.json(['new', '--prompt', 'Build it']));
  await puppet.reaches({
    activity: 'stopped',
    unseen: true,
    detail: expect.stringMatching(/^Set-up failed: .* code 7$/),
  });
  expect((await world.bough(['show', puppet.id])).stdout).toMatch(/^registry is down$/m);
  await world.write(`${world.home}/fixed`, '');
  await world.json(['start', puppet.id]);
  expect((await puppet.launch()).prompt).toBe('Build it');
});

test('set-up can run beside the agent; panes follow it, and attribution reaches Claude', async () => {
  const world = await createWorld();
  await trusted(
    world,
    `setup: ${WAIT_FOR_GO}\nwaitForSetup: false\nattribution: none\npanes: [{ run: echo watching $BOUGH_TASK; cat }, { split: below }]`,
  );
  const puppet = await Puppet.start(world, 'Beside');
  await puppet.reaches({ activity: 'idle', setup: { state: 'running' } });
  const { args } = await puppet.launch();
  expect(JSON.parse(await sh(world, '/', `cat '${args[args.indexOf('--settings') + 1]}'`)).attribution).toEqual({
    commit: '',
    pr: '',
  });
  await world.write(`${world.home}/go`, '');
  const panes = () => world.tmux('list-panes', '-t', puppet.pane, '-F', '#{@bough-role}');
  await expect.poll(async () => (await panes()).split('\n').sort().join()).toBe('agent,command,shell,sidebar');
  await world.json(['rm', puppet.id]);
  await expect.poll(() => world.tmux('list-panes', '-a', '-F', '#{pane_id}')).toBe(world.pane);
});

test('the popup asks for trust, showing what would run', async () => {
  const world = await createWorld();
  await Puppet.install(world);
  await world.write('.bough.yaml', 'setup: touch ready');
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('A');
  await client.sees('What should the agent do?');
  await client.type('Go');
  await client.keys('Enter');
  await client.sees('setup: "touch ready"');
  await client.keys('y');
  await until(() => existsSync(`${world.env.BOUGH_HOME}/worktrees/shop/go-1/ready`), 'set-up to run');
});

test('npm ci is done ahead in the spare, its scripts run at the final path, and a changed lock file is installed anew', async () => {
  const world = await createWorld({ env: { npm_config_offline: 'true', npm_config_update_notifier: 'false' } });
  const where = "node -e \"fs.appendFileSync(process.env.HOME + '/scripts.log', process.cwd() + '\\n')\"";
  await world.write('dep/package.json', JSON.stringify({ name: 'dep', version: '1.0.0' }));
  await world.write(
    'package.json',
    JSON.stringify({ dependencies: { dep: 'file:dep.tgz' }, scripts: { postinstall: where, prepare: where } }),
  );
  await sh(
    world,
    world.repo,
    'tar czf dep.tgz dep; echo node_modules >.gitignore; npm install --ignore-scripts --no-audit; git add .; git commit -qm Npm',
  );
  await trusted(world, 'setup: npm ci --no-audit');
  const start = async (change: string) => {
    await until(async () => (await world.json(['project', 'ls']))[0].spare === 'ready', 'a spare');
    await sh(world, world.repo, `rm -f ../scripts.log; ${change}`);
    const task = await restingTask(world, 'Task');
    expect(Object.keys(filesIn(task.worktree))).toContain('node_modules/dep/package.json');
    expect(await sh(world, world.home, 'cat scripts.log')).toBe(`${task.worktree}\n${task.worktree}`);
    return sh(world, '/', `grep '^\\$ npm' '${task.setup?.log}'`);
  };
  expect(await start('')).toBe('$ npm rebuild');
  expect(await start('echo >>package-lock.json; git commit -qam Lock')).toBe('$ npm ci --no-audit');
});

test('each task has its own free ports, for its agent and services, across restarts', async () => {
  const world = await createWorld();
  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await until(() => squatter.listening, 'a port');
  const taken = (squatter.address() as { port: number }).port;
  const serve = `node -e "http.createServer((q, r) => r.end(process.cwd())).listen(process.env.PORT, () => console.log('serving'))"`;
  await trusted(
    world,
    JSON.stringify({
      services: { web: { run: serve, port: taken - 10, env: 'PORT' }, 'bad-one': { run: 'echo broken; exit 1' } },
    }),
  );
  const [one, two] = [await Puppet.start(world, 'One'), await Puppet.start(world, 'Two')];
  const [port, other] = [one, two].map(({ task }) => task.services[0]?.port);
  expect(new Set([port, other, taken, taken - 10]).size).toBe(4);
  expect((await one.launch()).env).toMatchObject({ PORT: String(port), BOUGH_PORT_WEB: String(port) });

  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('b');
  await client.sees(`↓${port}`);
  await world.json(['service', 'start', one.id]);
  await client.sees(`↑${port}`);
  expect(await (await fetch(`http://localhost:${port}`)).text()).toBe(one.worktree);
  await expect
    .poll(async () => (await world.bough(['service', 'output', one.id])).stdout)
    .toBe('== web\nserving\n== bad-one\nbroken\n[It ended with status 1.]');
  expect((await world.bough(['service', 'start', one.id, 'api'])).stderr).toContain(
    'no service "api", only web, bad-one',
  );

  await world.bough(['daemon', 'stop']);
  expect(await world.json(['service', 'ls', one.id])).toEqual([
    { name: 'web', port, state: 'up' },
    { name: 'bad-one', port: null, state: 'down' },
  ]);
  expect((await world.json(['service', 'stop', one.id, 'web']))[0]).toEqual({ name: 'web', port, state: 'down' });
  await world.json(['service', 'start', 'web'], { cwd: one.worktree });
  await client.sees(`↑${port}`);
  await world.json(['rm', one.id]);
  await expect(fetch(`http://localhost:${port}`)).rejects.toThrow();
  expect((await world.json(['undo']).then(() => one.show())).services[0]?.port).toBe(port);
});

test('a named terminal is listed beside the tasks, and is not closed under a running program', async () => {
  const world = await createWorld();
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('b');
  const { pane } = await world.json(['terminal', 'new', 'logs #(x);', '--no-focus', '--cwd', '~']);
  expect(await world.json(['terminal', 'ls'])).toEqual([{ name: 'logs #(x);', pane, cwd: world.home }]);
  expect((await world.bough(['terminal', 'new', 'logs #(x);'])).exitCode).toBe(1);
  await client.sees(/Terminals.*\n.\$ logs #\(x\);/);
  await client.prefix('a');
  await client.sees(/logs #\(x\); +terminal/);
  await client.keys('Enter');
  await expect.poll(() => client.activePane()).toBe(pane);
  await client.stopsSeeing('Find a task');

  await client.type('echo "in $((1 + 1))"; cat\r');
  await client.sees('in 2');
  await expect.poll(() => world.tmux('display', '-p', '-t', pane, '#{pane_current_command}')).toBe('cat');
  expect((await world.bough(['terminal', 'rm', 'logs #(x);'])).stderr).toContain('Something is running');
  await world.json(['terminal', 'rm', 'logs #(x);', '--force']);
  expect(await world.json(['terminal', 'ls'])).toEqual([]);
});
