import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import which from 'which';
import { lacks, startWorld, until, type World } from '../support/index.ts';

const NASTY_BRANCH = `odd/$(touch>hit)'"\`x\`;&!{a,b}=@é`;
const NASTY_TITLE = 'Say $(touch hit)\t"it\'s" a: b\\c %F{red}';

const SHELLS = {
  bash: { flags: ['--norc', '-i'], rc: 'PS1="> "; eval "$(bough completion bash)"' },
  zsh: { flags: ['-f', '-i'], rc: 'PS1="> "; bindkey -e; source <(bough completion zsh)' },
  fish: {
    flags: ['--no-config', '-i'],
    rc: 'function fish_prompt; printf "> "; end; set fish_autosuggestion_enabled 0; bough completion fish | source',
  },
};

let world: World;

beforeAll(async () => {
  world = await startWorld();
  const other = await world.makeRepo("my blog's");
  await world.git(['branch', 'drafts'], other);
  await world.json(['project', 'add', other]);
  await world.json(['new', 'Cart totals', '--branch', 'cart-totals', '--agent', 'cat', '--no-focus']);
  await world.json(['new', NASTY_TITLE, '--branch', NASTY_BRANCH, '--agent', 'cat', '--no-focus']);
  await world.json(['new', 'Later on', '--backlog', '--agent', 'cat']);
  await world.write('some dir/file', '');
  // The line is run with this in place of bough, which shows the words exactly as the shell passes them.
  await world.program('words', 'printf "%s\\n" "$@" >"$HOME/words.new" && mv "$HOME/words.new" "$HOME/words"');
  await until(async () => (await world.bough(['--complete', 'show', ''])).stdout.includes('Later on'), 'the names');
});
afterAll(() => world?.dispose());

for (const [shell, { flags, rc }] of Object.entries(SHELLS)) {
  describe.skipIf(lacks(shell))(`Tab in ${shell}`, () => {
    let pane = '';
    const press = (...keys: string[]) => world.tmux('send-keys', '-t', pane, ...keys);
    const type = (text: string) => press('-l', '--', text);
    const screen = () => world.paneText(pane);
    const awaitPrompt = () => until(async () => /^> *$/.test((await screen()).trim()), `an empty ${shell} prompt`);

    async function wordsAfterTab(typed: string): Promise<string[]> {
      const file = await world.write(join(world.home, 'words'), '');
      await type(`bough ${typed}\t`);
      await press('C-a');
      await type('words ');
      await press('Enter');
      const words = await until(() => readFile(file, 'utf8'), `${shell} to run "${typed}"`);
      await type('clear\r');
      await awaitPrompt();
      return words.trimEnd().split('\n').slice(1);
    }

    beforeAll(async () => {
      const program = await which(shell);
      pane = await world.tmux('new-window', '-dP', '-F', '#{pane_id}', '-c', world.repo, program, ...flags);
      await type(`${rc}; clear\r`);
      await awaitPrompt();
    });

    test.for([
      ['resta', ['restart']],
      ['project arc', ['project', 'archive']],
      ['new --no-w', ['new', '--no-worktree']],
      ['new --permission-mode pl', ['new', '--permission-mode', 'plan']],
      ['new --model=op', ['new', '--model=opus']],
      ['new -p "two words" --agent cl', ['new', '-p', 'two words', '--agent', 'claude']],
      ['wait --timeout 5 cart', ['wait', '--timeout', '5', 'cart-totals']],
      ['ls --project my', ['ls', '--project', "my blog's"]],
      ['ls --project my\\ b', ['ls', '--project', "my blog's"]],
      ['ls --project "my b', ['ls', '--project', "my blog's"]],
      [`new --project "my blog's" --base dr`, ['new', '--project', "my blog's", '--base', 'drafts']],
      ["ls --project 'my b", ['ls', '--project', "my blog's"]],
      ['project add som', ['project', 'add', 'some dir/']],
      ['send cart-totals READ', ['send', 'cart-totals', 'READ']],
    ] as const)('completes %s', async ([typed, expected]) => {
      const words = await wordsAfterTab(typed);
      // zsh takes a directory's slash back when the line goes on.
      expect(words.map((word) => word.replace(/^some dir$/, '$&/'))).toEqual(expected);
    });

    test.for(['show odd', "show 'odd", 'show "odd', 'new --base odd', 'new --base=odd'])(
      'keeps shell syntax in a branch as text after %s',
      async (typed) => {
        expect((await wordsAfterTab(typed)).at(-1)?.replace('--base=', '')).toBe(NASTY_BRANCH);
        expect(existsSync(join(world.repo, 'hit'))).toBe(false);
      },
    );

    test('lists tasks with their titles', async () => {
      await type(shell === 'bash' ? 'bough open \t\t' : 'bough open \t');
      await expect.poll(screen).toMatch(/cart-totals .*Cart totals/);
      await expect.poll(screen).toMatch(/\b3 .*Later on/);
      await expect.poll(screen).toContain(NASTY_TITLE.replace('\t', ' '));
      expect(existsSync(join(world.repo, 'hit'))).toBe(false);
    });
  });
}
