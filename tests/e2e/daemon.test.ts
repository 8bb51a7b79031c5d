import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld, isAlive, Puppet, until, type World } from '../support/index.ts';

const stateOf = (world: World, ...path: string[]) => join(String(world.env.BOUGH_HOME), 'state', ...path);
const pidOf = async (world: World): Promise<number> => (await world.json(['daemon', 'status'])).pid;
const starts = (world: World) => readFileSync(stateOf(world, 'bough.log'), 'utf8').match(/Daemon \d+ started/g);

async function crash(world: World) {
  const pid = await pidOf(world);
  process.kill(pid, 'SIGKILL');
  await until(async () => !(await isAlive(pid)), 'the daemon to die');
  return pid;
}

test('many first commands at once share one daemon, which status does not start and stop ends', async () => {
  const world = await createWorld({ tmux: false });
  expect(await world.json(['daemon', 'status'])).toMatchObject({ running: false, pid: null });
  const answers = await Promise.all(Array.from({ length: 6 }, () => world.json(['daemon', 'start'])));
  const { pid } = answers[0];
  expect(answers.map((answer) => answer.pid)).toEqual(Array(6).fill(pid));
  expect(starts(world)).toEqual([`Daemon ${pid} started`]);

  expect(await world.json(['daemon', 'stop'])).toMatchObject({ running: false });
  expect(await isAlive(pid)).toBe(false);
});

test('a newer build takes over unnoticed, and an older client does not take it back', async () => {
  const world = await createWorld();
  const newer = { env: { XDG_CACHE_HOME: join(world.scratch, 'newer') } };
  const puppet = await Puppet.start(world, 'Fix login');
  const client = await world.attach();
  await world.bough(['open', '1']);
  await client.sees('○ Fix login');
  const old = await pidOf(world);
  const waiting = world.bough(['wait', '1', '--until', 'waiting']);

  await world.bough(['--version'], newer);
  const made = await Promise.all(['A', 'B', 'C', 'D'].map((title) => world.bough(['new', title, '--backlog'], newer)));
  expect(made).toMatchObject(Array(4).fill({ exitCode: 0, stderr: '' }));
  expect(await world.json(['ls'])).toMatchObject([{ title: 'Fix login', activity: 'idle' }, {}, {}, {}, {}]);
  const current = await pidOf(world);
  expect(current).not.toBe(old);
  expect(await isAlive(old)).toBe(false);

  await puppet.asks('npm test');
  await client.sees('Allow Bash: npm test?');
  expect(await waiting).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await pidOf(world)).toBe(current);
});

test('after kill -9 the tasks are whole, the agents alive, and a hook brings the daemon back', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Fix login', '--prompt', 'Keep me');
  await world.json(['new', 'Later', '--backlog']);
  await puppet.asks('npm test');
  const before = await world.json(['ls']);

  await crash(world);
  expect(await world.json(['ls'])).toEqual(before);
  expect((await puppet.show()).prompt).toBe('Keep me');
  await world.tmux('send-keys', '-t', puppet.task.pane, 'still here', 'Enter');
  await expect.poll(() => world.paneText(puppet.task.pane)).toContain('still here\nstill here');

  const dead = await crash(world);
  await puppet.finishes('All green');
  await until(async () => ![dead, null].includes(await pidOf(world)), 'a new daemon');
  expect(await puppet.show()).toMatchObject({ activity: 'idle', stage: 'review', detail: 'All green' });
});

test('events wait, in order, for a daemon that was stopped on purpose', async () => {
  const world = await createWorld();
  const puppet = await Puppet.start(world, 'Fix login');
  await world.json(['daemon', 'stop']);
  await puppet.finishes();
  await puppet.asks('npm test');
  expect(await pidOf(world)).toBe(null);
  expect(await puppet.show()).toMatchObject({ activity: 'waiting', detail: 'Allow Bash: npm test?' });
  expect(readdirSync(stateOf(world, 'spool'))).toEqual([]);
});

test.for(['a new home', 'a home that others could read', 'a home too deep for a socket'])(
  'its directories are private in %s',
  async (kind) => {
    const world = await createWorld({ tmux: false });
    if (kind.includes('deep')) world.env.BOUGH_HOME = join(world.home, 'very deep '.repeat(12).trim());
    if (kind.includes('others')) mkdirSync(stateOf(world, 'run'), { recursive: true, mode: 0o755 });
    const { socket } = await world.json(['daemon', 'start']);
    for (const directory of [stateOf(world), stateOf(world, 'run'), stateOf(world, 'spool'), dirname(socket)]) {
      expect(statSync(directory).mode & 0o777, directory).toBe(0o700);
    }
    await world.json(['daemon', 'stop']);
    expect(statSync(dirname(socket), { throwIfNoEntry: false }) === undefined).toBe(kind.includes('deep'));
  },
);

test("nothing of a caller's environment but PATH reaches the disk, or another caller's agent", async () => {
  const world = await createWorld();
  await Puppet.install(world);
  const secret = 'sk-canary-7f3a';
  const env = { API_TOKEN: secret, PATH: `${world.env.PATH}:/opt/mine` };
  const own = await world.json(['new', '-p', 'With a secret'], { env });
  await world.bough(['new', '-p', 'Fails', '--base', 'nowhere'], { env });
  const other = await world.json(['new', '-p', 'Without']);
  expect((await new Puppet(world, own).launch()).env.PATH).toContain('/opt/mine');
  expect(JSON.stringify((await new Puppet(world, other).launch()).env)).not.toMatch(/canary|opt\/mine/);

  const files = readdirSync(String(world.env.BOUGH_HOME), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  expect(files).toContain(stateOf(world, 'bough.db'));
  expect(files.filter((file) => readFileSync(file).includes(secret))).toEqual([]);
});

test('a database that cannot be read is reported and left alone, never taken for an empty one', async () => {
  const world = await createWorld({ tmux: false });
  await world.json(['new', 'Later', '--backlog']);
  await world.json(['daemon', 'stop']);
  const file = stateOf(world, 'bough.db');
  const good = readFileSync(file);
  writeFileSync(file, 'not a database '.repeat(500));
  const stderr = expect.stringMatching(/Cannot open .*bough.db.*move it aside/);
  expect(await world.bough(['ls'])).toEqual({ exitCode: 1, stdout: '', stderr });
  expect(readFileSync(file, 'utf8')).toBe('not a database '.repeat(500));

  writeFileSync(file, good);
  expect(await world.json(['ls'])).toMatchObject([{ title: 'Later' }]);
});

test.skipIf(process.platform !== 'linux')("tmux's hooks revive a dead daemon that nothing has reaped", async () => {
  const world = await createWorld({ tmux: false });
  await world.json(['daemon', 'start']);
  await world.json(['daemon', 'stop']);
  await world.startTmux();
  const pidFile = stateOf(world, 'run/daemon.pid');
  await world.tmux('new-window', '-d', `sh -c 'cat /dev/tty & echo $! >${pidFile}; exec sleep 600'`);
  const zombie = await until(() => existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8')), 'its pid');
  process.kill(zombie, 'SIGKILL');
  await until(() => readFileSync(`/proc/${zombie}/stat`, 'utf8').includes(') Z '), 'a zombie');
  await world.run(stateOf(world, 'tmux/poke'));
  expect(await world.json(['daemon', 'status'])).toMatchObject({ running: true });
});
