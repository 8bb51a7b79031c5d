import { existsSync, lstatSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { withBlock } from '../../src/cli/setup/block.ts';
import { createWorld, lacks, startWorld, type World } from '../support/index.ts';
import { copyBough, ownCache } from '../support/package.ts';

const BASH = { SHELL: '/bin/bash' };
const read = (world: World, name: string) => readFileSync(join(world.home, name), 'latin1');
const write = (world: World, name: string, text: string, mode?: number) =>
  world.write(join(world.home, name), text, mode);

test('removing the block gives back any text, and keeps what was added after it', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '#', ' ', '\n', '\r\n') });
  const property = fc.property(fc.option(text), (original) => {
    const added = withBlock(original, ['one'], 'file');
    expect(withBlock(withBlock(added, ['two'], 'file'), ['one'], 'file')).toBe(added);
    expect(withBlock(added, [], 'file')).toBe(original);
    const ownLines = withBlock(`${added}later\n`, [], 'file');
    expect(ownLines).toBe(`${original?.replace(/[^\n]$/, '$&\n') ?? ''}later\n`);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('it shows the lines and asks; a no changes nothing, and a declined offer is not made again', async () => {
  const world = await createWorld({ tmuxConfig: 'bind g display-message mine', rows: 60 });
  const client = await world.attach();
  const answer = async (question: string, keys: string) => {
    const screen = await client.sees(question);
    await client.type(`${keys}\r`);
    return screen;
  };
  await client.type('bough setup --shell bash\r');
  await answer('Turn on focus-events', '');
  await answer('Turn on extended-keys', '');
  expect(await answer('Make these changes?', 'n')).toMatch(/\.tmux\.conf\n.*focus-events on[\s\S]*\.bashrc\n +\+ /);
  await client.sees('Nothing was changed.');
  expect(existsSync(join(world.home, '.tmux.conf'))).toBe(false);

  await client.type('clear; bough setup --shell bash\r');
  await client.stopsSeeing('Nothing was changed.');
  await answer('Turn on focus-events', 'y');
  await answer('Turn on extended-keys', 'n');
  await answer('Make these changes?', '');
  await client.sees(/C-b g .*skipped: you have bound it/);
  expect(await world.tmux('display', '-p', '#{focus-events} #{extended-keys}')).toBe('1 off');

  await client.type('bough setup --shell bash\r');
  await client.sees('Nothing needed changing.');
  expect(read(world, '.tmux.conf')).not.toContain('extended-keys');
});

test('without a terminal it needs --yes; twice adds once; undo restores every byte and frees the keys', async () => {
  const world = await createWorld({ env: BASH });
  const conf = await write(world, 'dotfiles/tmux.conf', 'set -g mouse on # no newline');
  symlinkSync(conf, join(world.home, '.tmux.conf'));
  await world.run('sh', ['-c', "printf '# caf\\351\\n' >~/.bashrc"]);
  const files = () => [read(world, 'dotfiles/tmux.conf'), read(world, '.bashrc')];
  const original = files();

  expect(await world.bough(['setup'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--yes') });
  expect(files()).toEqual(original);
  expect((await world.json(['setup', '--yes'])).changed).toEqual(['~/.tmux.conf', '~/.bashrc']);
  const once = files();
  expect((await world.json(['setup', '--yes'])).changed).toEqual([]);
  expect(files()).toEqual(once);
  expect(await world.tmux('list-keys')).toContain('picker');

  await world.json(['setup', '--undo', '--yes']);
  expect(files()).toEqual(original);
  expect(lstatSync(join(world.home, '.tmux.conf')).isSymbolicLink()).toBe(true);
  expect(await world.tmux('list-keys', ';', 'show-hooks', '-g')).not.toMatch(/picker|poke/);
});

test("with TPM and the user's own options in an XDG tmux.conf, only the rest is added", async () => {
  const world = await createWorld({ tmux: false });
  const own = "set -g @plugin 'someone/tmux-bough'\nset -g focus-events off\n# set -s extended-keys off\n";
  await write(world, 'xdg/tmux/tmux.conf', own);
  const env = { XDG_CONFIG_HOME: join(world.home, 'xdg') };

  const { stderr } = await world.bough(['setup', '--yes'], { env });
  expect(stderr).toContain('~/xdg/tmux/tmux.conf already loads bough');
  const added = read(world, 'xdg/tmux/tmux.conf').slice(own.length);
  expect(added).toContain('extended-keys on');
  expect(added).not.toMatch(/focus-events|run-shell/);
  expect(existsSync(join(world.home, '.tmux.conf'))).toBe(false);

  await world.json(['setup', '--yes', '--no-extended-keys'], { env });
  expect(read(world, 'xdg/tmux/tmux.conf')).toBe(own);
});

test('for a read-only file it prints the lines, and is content once they are there', async () => {
  const world = await createWorld({ tmux: false, env: BASH });
  const conf = await write(world, '.tmux.conf', '# mine\n', 0o444);
  const { exitCode, stderr } = await world.bough(['setup', '--yes']);
  expect(exitCode).toBe(1);
  expect(read(world, '.tmux.conf')).toBe('# mine\n');
  expect(read(world, '.bashrc')).toContain('bough.bash');

  const lines = stderr.split('~/.tmux.conf is read-only; add these lines to it yourself:')[1] ?? '';
  rmSync(conf);
  await write(world, '.tmux.conf', lines, 0o444);
  expect((await world.json(['setup', '--yes'])).changed).toEqual([]);
});

test('a block that has lost a marker is refused, and nothing is touched', async () => {
  const world = await createWorld({ tmux: false, env: BASH });
  const damaged = '# >>> bough >>>\nalias precious=ls\n';
  await write(world, '.bashrc', damaged);
  for (const flags of [[], ['--undo']]) {
    const result = await world.bough(['setup', '--yes', ...flags]);
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/~\/\.bashrc should have one/) });
  }
  expect(read(world, '.bashrc')).toBe(damaged);
  expect(existsSync(join(world.home, '.tmux.conf'))).toBe(false);
});

const COMPLETION_CHECKS = {
  bash: { rc: '.bashrc', check: 'complete -p bough' },
  zsh: { rc: '.zshrc', check: 'echo $_comps[bough]' },
  fish: { rc: '.config/fish/conf.d/bough.fish', check: 'complete --command bough' },
};

describe('from a clone with an odd path, and no bough on PATH', () => {
  let world: World;
  let launcher: string;
  const setup = async (...flags: string[]) =>
    expect(await world.run(launcher, ['setup', '--yes', ...flags])).toMatchObject({ exitCode: 0 });

  beforeAll(async () => {
    world = await startWorld({ tmux: false, ...ownCache });
    rmSync(join(world.scratch, 'bin/bough'));
    launcher = join(await copyBough(world, "it's #S $x é"), 'bin/bough');
  });
  afterAll(() => world?.dispose());

  for (const [shell, { rc, check }] of Object.entries(COMPLETION_CHECKS)) {
    test.skipIf(lacks(shell))(`a new ${shell} has the command and its completions, until the undo`, async () => {
      await setup('--shell', shell);
      const { stdout } = await world.run(shell, ['-i', '-c', `${check}; bough setup --yes --shell ${shell}`]);
      expect(stdout).toMatch(/_bough.*\nNothing needed changing/);
      await setup('--undo');
      expect([rc, '.tmux.conf'].filter((name) => existsSync(join(world.home, name)))).toEqual([]);
    });
  }

  test('a new tmux has the keys and the options', async () => {
    await setup();
    await world.write(join(world.scratch, 'tmux.conf'), 'source-file ~/.tmux.conf');
    await world.startTmux();
    await expect.poll(() => world.tmux('list-keys')).toContain('picker');
    expect(await world.tmux('display', '-p', '#{focus-events} #{extended-keys}')).toBe('1 on');
  });
});
