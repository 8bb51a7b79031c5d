import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { expect, test } from 'vitest';
import { createWorld, ROOT, type World } from '../support/index.ts';
import { copyBough, linkDependencies, ownCache } from '../support/package.ts';

/** A world whose `bough` is a copy that has never run. */
async function freshInstall(name = 'tmux-bough') {
  const world = await createWorld({ tmux: false, ...ownCache });
  const root = await copyBough(world, name);
  await world.program('bough', `exec ${quote([join(root, 'bin/bough')])} "$@"`);
  return { world, root, record: join(world.home, '.cache/bough/builds', root, 'node') };
}

/** The world's PATH with no Node on it. */
async function pathWithoutNode(world: World): Promise<string> {
  const system = join(world.scratch, 'system');
  await mkdir(system);
  for (const directory of [join(world.scratch, 'tools'), '/usr/bin', '/bin']) {
    for (const name of await readdir(directory)) {
      if (!/^(node|npm)/.test(name)) await symlink(join(directory, name), join(system, name)).catch(() => {});
    }
  }
  return `${world.scratch}/bin:${system}`;
}

function installNvmNode(world: World, version: string, script: string): Promise<string> {
  const file = join(world.home, `.nvm/versions/node/${version}/bin/node`);
  return world.write(file, `#!/bin/sh\n${script}\nexec ${quote([process.execPath])} "$@"\n`, 0o755);
}

test('the packed tarball holds all that a task needs, and no script that breaks installing from git', async () => {
  const world = await createWorld(ownCache);
  const packed = await world.run('npm', ['pack', '--offline', '--silent', ROOT], { cwd: world.home });
  await world.run('tar', ['-xzf', packed.stdout], { cwd: world.home });
  const root = join(world.home, 'package');
  await linkDependencies(root);
  const { bin, scripts } = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));
  await world.program('bough', `exec ${quote([join(root, bin.bough)])} "$@"`);

  const task = await world.json(['new', 'Packed', '--agent', 'echo "task $BOUGH_TASK runs"', '--no-focus']);
  await expect.poll(() => world.paneText(task.pane)).toContain('task 1 runs');
  expect((await world.bough(['--complete', ''])).stdout).toMatch(/^doctor\t/m);
  expect(Object.keys(scripts).filter((name) => /^(build|prepare|prepack|(pre|post)?install)$/.test(name))).toEqual([]);
});

test("as a TPM plugin it finds nvm's Node off tmux's PATH, and tmux starts without waiting for it", async () => {
  const { world, root } = await freshInstall('.tmux/plugins/tmux-bough');
  world.env.PATH = await pathWithoutNode(world);
  await installNvmNode(world, 'v24.0.0', 'touch ~/asked; until [ -e ~/go ]; do sleep 0.05; done');
  await world.write(join(world.scratch, 'tmux.conf'), `run-shell ${root}/bough.tmux`);
  await world.startTmux();
  const client = await world.attach();
  await expect.poll(() => existsSync(join(world.home, 'asked'))).toBe(true);
  await client.type('echo "usable $((6 * 7))"\r');
  await client.sees('usable 42');
  expect(await world.tmux('list-keys')).not.toContain('picker');

  await world.write(join(world.home, 'go'), '');
  await expect.poll(() => world.tmux('list-keys')).toContain('picker');
  await client.prefix('A');
  await client.sees('New task');
});

test('a plugin that cannot start tells the first client to attach', async () => {
  const { world, root } = await freshInstall();
  world.env.BOUGH_NODE = '/gone/#{pid}';
  await world.write(join(world.scratch, 'tmux.conf'), `run-shell ${root}/bough.tmux`);
  await world.startTmux();
  await expect.poll(() => world.tmux('show-hooks', '-g')).toContain('@bough-message');
  await (await world.attach()).sees('BOUGH_NODE (/gone/#{pid}) is not Node 20.19 or later');
  expect(await world.tmux('show-hooks', '-g')).not.toContain('@bough-message');
});

test("it keeps its own Node and ignores the project's, until that one is deleted", async () => {
  const { world, root, record } = await freshInstall();
  expect(await world.json(['ls'])).toEqual([]);

  await world.program('node', 'touch ~/pinned-ran; exit 1');
  const env = { NODE_OPTIONS: '--require ./only-in-the-project.js' };
  await world.write(join(root, 'src/core/added.ts'), '');
  expect(await world.json(['ls'], { env })).toEqual([]);
  expect(existsSync(join(world.home, 'pinned-ran'))).toBe(false);

  await world.write(record, `${world.home}/.nvm/versions/node/v22.0.0/bin/node\n`);
  await installNvmNode(world, 'v24.0.0', 'touch ~/replacement-ran');
  expect(await world.json(['ls'], { env })).toEqual([]);
  expect(existsSync(join(world.home, 'replacement-ran'))).toBe(true);
  expect(await readFile(record, 'utf8')).toBe(`${process.execPath}\n`);
});

test('first runs at the same moment all succeed', async () => {
  const { world } = await freshInstall();
  expect(await Promise.all([1, 2, 3].map(() => world.json(['ls'])))).toEqual([[], [], []]);
});

test('when the SQLite addon does not load, agents carry on and commands name the repair', async () => {
  const { world, root } = await freshInstall();
  await world.startTmux();
  const { pane } = await world.json(['new', 'Survivor', '--agent', 'sed s/ping/pong/', '--no-focus']);
  await world.json(['daemon', 'stop']);
  for (const name of ['better-sqlite3', 'better-sqlite3-node20']) {
    await rm(join(root, 'node_modules', name), { force: true });
    await world.write(join(root, 'node_modules', name, 'index.node'), 'built for another Node');
  }

  const repair = `with: sh ${root}/tmux/install`;
  for (const command of [['ls'], ['new', 'Another'], ['daemon', 'start']]) {
    expect(await world.bough(command)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(repair) });
  }
  expect(await world.bough(['doctor'])).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(repair) });
  await world.tmux('send-keys', '-t', pane, 'ping', 'Enter');
  await expect.poll(() => world.paneText(pane)).toContain('pong');
});

test("npm start opens bough in the caller's directory, and leaves npm's variables out of tmux", async () => {
  const { world, root } = await freshInstall();
  await world.program('claude', 'exit 1');
  await world.startTmux();
  const client = await world.attach();
  const env = { TMUX: undefined, TMUX_PANE: undefined, TMUX_TMPDIR: join(world.scratch, 'inner') };
  await mkdir(env.TMUX_TMPDIR);
  try {
    await client.type(`env -u TMUX -u TMUX_PANE TMUX_TMPDIR=${env.TMUX_TMPDIR} npm --prefix ${root} start\r`);
    await client.sees(/\? help[\s\S]*\[shop\]/);
    const { stdout } = await world.run('tmux', ['show-environment', '-g'], { env });
    expect(stdout).toMatch(/^PATH=/m);
    expect(stdout).not.toMatch(/^npm_|node_modules\/\.bin/m);
  } finally {
    await world.run('tmux', ['kill-server'], { env });
  }
});

test('a file that a pull has replaced is bundled at the next run', async () => {
  const { world, root } = await freshInstall();
  expect((await world.bough(['--help'])).stdout).toContain('List tasks');
  const file = join(root, 'src/features/tasks/operations.ts');
  const source = await readFile(file, 'utf8');
  await rm(file);
  await world.write(file, source.replace('List tasks', 'Name the tasks'));
  expect((await world.bough(['--help'])).stdout).toContain('Name the tasks');
});
