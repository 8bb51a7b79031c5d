import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { OPERATIONS } from '../../src/features/operations.ts';
import { type Client, createWorld, type World } from '../support/index.ts';
import { restingTask, sh } from '../support/work.ts';

const CONFIG = { tmuxConfig: 'set -s escape-time 0\nset -as terminal-features ",*:hyperlinks"' };
const numbered = (count: number) => Array.from({ length: count }, (_, n) => `const line${n + 1} = ${n};\n`).join('');

/** The view as the daemon draws it, in a window of its own. */
async function openFiles(world: World, directory: string): Promise<Client> {
  const client = await world.attach();
  await world.tmux('new-window', '-c', directory, join(world.env.BOUGH_HOME ?? '', 'state/tmux/view'), 'files');
  await client.sees('/ name');
  return client;
}

async function search(client: Client, key: '/' | 's', query: string, expected: string | RegExp): Promise<string> {
  await client.keys(key === '/' ? 'C-t' : 'C-s', 'C-u');
  await client.type(query);
  return client.sees(expected);
}

test("a task's files are browsed, searched and edited by keys and mouse", async () => {
  const world = await createWorld({ ...CONFIG, cols: 100, rows: 24 });
  await world.write('src/cart.ts', numbered(300));
  await world.write('src/old.ts', 'old\n');
  await world.write('README.md', '# Shop\n\nSells **many**\nthings.\n\n- one\n- two\n');
  await sh(world, '.', 'echo "*.log" >.gitignore; git add .; git commit -qm More');
  const { worktree } = await restingTask(world, 'Totals');
  await sh(world, worktree, 'echo sum >src/sum.ts; git add .; git commit -qm Sum; echo "// end" >>src/cart.ts');
  await sh(world, worktree, 'rm src/old.ts; echo line250 >notes.txt; echo line250 >debug.log');
  await world.program('nano', 'printf "nano %s in %s: " "$*" "$(basename "$PWD")"; read -r more; echo "$more" >"$3"');
  await world.program('code', 'printf "%s\\n" "$@" >"$HOME/opened"');
  // Set after the daemon started, as a new pane would have it.
  await world.tmux('set-environment', '-g', 'EDITOR', 'nano -w');
  const client = await openFiles(world, worktree);

  expect(await client.sees(/totals +6 files[\s\S]*▌▸ src\/ +•[\s\S]*notes\.txt +\?/)).not.toContain('debug.log');
  await client.keys('l', 'j');
  await client.sees(/▾ src\/.*1 const line1 = 0;\n▌ +cart\.ts +M.*\n +old\.ts +D.*\n +sum\.ts +A/);
  await client.keys('Enter', 'G');
  await client.sees(/301\/301[\s\S]*▌301 \/\/ end/);
  await client.keys('h', ']');
  await client.sees('Deleted, or not checked out.');

  await search(client, '/', 'rdme', /Sells many things\.[\s\S]*• two/);
  await client.keys('Enter', 'Tab', 'G', 'm');
  await client.sees(/3 Sells \*\*many\*\*[\s\S]*▌ +7 - two/);

  const found = await search(client, 's', 'line250', /2 lines[\s\S]*notes\.txt:1 line250[\s\S]*cart\.ts:250 const/);
  expect(found).not.toContain('debug.log');
  await client.keys('Down', 'Enter');
  await client.sees(/250\/301[\s\S]*249 const line249/);
  await client.keys('j', 'Tab', 'j', 'e');
  await client.sees(/nano -w \+251 \S+\/src\/cart\.ts in\s+totals\S*:/);
  await client.type('line250 anew\r');
  await client.sees(/cart\.ts:1 line250 anew[\s\S]*▌ +1 line250 anew/);

  await client.keys('Tab', 'Escape');
  await client.sees(/▌ +cart\.ts +M/);
  await client.type('\x1b[<65;4;4M');
  await client.sees(/▌ +old\.ts/);
  await client.click(4, 2);
  await client.sees('▌▸ src/');
  await client.click(6, 5);
  await client.sees(/notes\.txt +1\/1/);
  await world.write(join(world.env.BOUGH_HOME ?? '', 'config.yaml'), 'editor: code --wait\n');
  await world.bough(['ls']);
  await client.keys('e');
  await client.sees('Opened notes.txt in your editor.');
  expect(readFileSync(join(world.home, 'opened'), 'utf8')).toBe(`--goto\n${worktree}/notes.txt:1\n`);

  // tmux passes links on from 3.4, and before that drops them without a trace.
  const hasLinks = !/ 3\.3/.test(await world.tmux('-V'));
  expect((await client.rawOutput()).includes(`file://${hostname()}${worktree}/notes.txt\x1b\\`)).toBe(hasLinks);
  expect(await client.screen()).not.toContain('file:');

  await sh(world, worktree, 'echo new >later.txt');
  await world.bough(['edit', 'Totals', '--title', 'Sums']);
  await client.sees(/later\.txt +\?/);
  await client.keys('q');
  await client.stopsSeeing('/ name');
});

test('awkward files and names are shown safely, whatever git is set to do, and nothing outside is read', async () => {
  const world = await createWorld({ ...CONFIG, env: { EDITOR: 'vim' } });
  const name = '-a b\n修 $(touch ran)\x1b[2J\'".txt';
  await world.write(name, 'needle \x1b]0;x\x07 \u202eevil\n');
  await world.write('binary.png', Buffer.from('needle\0\x01'));
  await world.write('crlf.txt', 'one\r\nneedle two\r\n');
  await world.write('huge.txt', `${'a line of filler\n'.repeat(300_000)}needle\n`);
  await world.write('mini.js', `${'var a=1;'.repeat(100_000)}Needle();${'var b=2;'.repeat(1000)}`);
  await world.write('many.txt', 'hay\n'.repeat(5000));
  await world.write('kept.log', 'needle though ignored\n');
  await world.write('moved/secret.txt', 'inside\n');
  await world.write('pipe', '');
  await world.write(join(world.home, 'outside/secret.txt'), 'needle PRIVATE\n');
  if (process.platform === 'linux')
    writeFileSync(Buffer.from(`${world.repo}/caf\xe9.txt`, 'latin1'), 'caf\xe9\n', 'latin1');
  await world.write('latin.txt', Buffer.from('needle caf\xe9\n', 'latin1'));
  await world.makeRepo('shop/module');
  await sh(world, '.', 'ln -s ~/outside/secret.txt link; git add . 2>&1; git commit -qm Odd; echo "*.log" >.gitignore');
  await sh(world, '.', 'rm -r moved pipe; ln -s ~/outside moved; mkfifo pipe');
  const settings = {
    'color.ui': 'always',
    'grep.patternType': 'perl',
    'grep.column': 'true',
    'submodule.recurse': 'true',
  };
  for (const setting of Object.entries(settings)) await world.git(['config', ...setting]);
  await world.program('vim', 'printf "%s|" "$@" >"$HOME/opened"');
  await world.bough(['project', 'add']);
  const client = await openFiles(world, world.repo);

  await search(client, '/', '修', /-a b␊修 \$\(touch ran\)␛\[2J[\s\S]*1 needle ␛\]0;x␇ <U\+202E>evil/);
  await client.keys('C-o');
  await expect.poll(() => readFileSync(join(world.home, 'opened'), 'utf8')).toBe(`+1|${world.repo}/${name}|`);
  expect(existsSync(join(world.repo, 'ran'))).toBe(false);
  await client.sees('1 needle');
  const previews = {
    binary: 'A binary file of 8 bytes.',
    crlf: /CRLF[\s\S]*2 needle two\n/,
    huge: /start of 4\.9 MB[\s\S]*1 a line of filler/,
    latin: /not UTF-8[\s\S]*needle caf�/,
    link: /A link to \S+outside\/secret\.txt/,
    module: 'A submodule',
    secret: 'Deleted, or not checked out.',
    pipe: 'Not a regular file.',
    ...(process.platform === 'linux' && { caf: /caf�\.txt[\s\S]*1 caf�/ }),
  };
  for (const [query, expected] of Object.entries(previews)) await search(client, '/', query, expected);

  const found = await search(client, 's', 'needle', /6 lines[\s\S]*huge\.txt past the part shown[\s\S]*kept\.log:1/);
  expect(found).not.toMatch(/PRIVATE|secret|binary/);
  await search(client, 's', 'Needle(', /1 line\n▌mini\.js:1 .*Needle\(\)[\s\S]*\n +1 .*a=1;Needle\(\);var b/);
  await search(client, 's', 'hay', '100+ lines');
  await search(client, 's', '--a.*', 'Nothing matches.');

  const { input } = OPERATIONS['files read'];
  for (const path of ['../outside/secret.txt', '/etc/hosts', 'a/../../b', '.git/config', '\u012e\u012e/x']) {
    expect(input.safeParse({ path }).success, path).toBe(false);
  }
});

test('typed in a shell, it says when there are no files, no editor or no repository', async () => {
  const world = await createWorld({ ...CONFIG, env: { EDITOR: 'no-such-editor' } });
  await sh(world, world.home, 'git init -q empty');
  const client = await world.attach();
  await client.type('bough view files; bough view files ~/empty; cd /; bough view files\r');
  await client.sees(/shop +1 file /);
  await client.keys('e');
  await client.sees('The editor "no-such-editor" was not found');
  await client.keys('Escape');
  await client.sees('No files yet.');
  await client.keys('j', 'l', ']', 'Enter', 'Tab', 'e');
  await client.sees('Select a file to edit.');
  await client.keys('q');
  await client.sees('is not a git repository');
});
