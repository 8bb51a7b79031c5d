import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../support/index.ts';
import { filesIn, sh } from '../../support/work.ts';
import { replace, reviewing } from './support.ts';

test('each scope has its own changes, and what a rebase brings is in none', async () => {
  const { world, agent, inTask, changed } = await reviewing();
  const turn = async (script: string, reply: string) => {
    await agent.works();
    await world.json(['snapshot', agent.id]);
    await inTask(script);
    await agent.hook('Stop', { last_assistant_message: reply, background_tasks: [] });
    const latest = async () =>
      (await world.json(['rewind', agent.id])).find(({ note }: { note: string }) => note === reply);
    return String((await until(latest, 'the snapshot of the turn')).id);
  };
  expect((await world.bough(['diff', agent.id, '--scope', 'turn'])).stderr).toContain('No turn has changed a file yet');

  const first = await turn(`${replace('cart.txt', 'cart 5', 'five')}; git commit -qam Five`, 'One');
  await sh(
    world,
    world.repo,
    `${replace('cart.txt', 'cart 20', 'main')}; echo new >main.txt; git add -A; git commit -qm Main`,
  );
  await turn(`git rebase -q main; ${replace('cart.txt', 'cart 35', 'late')}; echo hi >notes.txt`, 'Two');

  const [committed, uncommitted] = [
    ['-cart 5', '+five'],
    ['-cart 35', '+late', '+hi'],
  ];
  expect(await changed()).toEqual([...committed, ...uncommitted]);
  expect(await changed('--scope', 'unseen')).toEqual([...committed, ...uncommitted]);
  expect(await changed('--scope', 'uncommitted')).toEqual(uncommitted);
  expect(await changed('--commit', 'HEAD')).toEqual(committed);
  expect(await changed('--turn', first)).toEqual(committed);
  expect(await changed('--scope', 'turn')).toEqual(uncommitted);
  expect((await world.bough(['diff', '--stat'], { cwd: agent.worktree })).stdout).toMatch(
    /M +cart.txt +\+2 -2\nA +notes.txt +\+1/,
  );

  expect(await world.bough(['diff', agent.id, '--commit', 'nope'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no commit "nope"'),
  });
  expect(await world.bough(['diff', agent.id, '--commit', 'HEAD', '--turn', '1'])).toMatchObject({ exitCode: 2 });
});

const AWKWARD_BASE = `printf 'one\\r\\ntwo\\r\\n' >crlf.txt; printf 'caf\\351\\n' >latin.txt; printf 'a\\0b' >data.bin; echo run >run.sh
  echo gone >gone.txt; seq 100 >old.txt; printf 'end' >tail.txt; ln -s cart.txt link`;
const AWKWARD_EDITS = `printf 'one\\r\\n2\\r\\n' >crlf.txt; printf 'th\\351\\n' >latin.txt; printf 'a\\0c' >data.bin; chmod +x run.sh
  rm gone.txt; git mv old.txt new.txt; printf 'end\\nmore' >tail.txt; ln -sf run.sh link; : >empty
  printf '\\033]0;title\\007\\033[2Jred\\n' >'日本 語.txt'; echo odd >'line
break'; echo raw >"$(printf 'caf\\351')"; yes 'var a=1;' | head -20000 | tr -d '\\n' >min.js`;

test("any kind of file is shown safely and gives a patch that applies, whatever git's settings", async () => {
  const { world, agent, inTask, diff, open } = await reviewing({}, AWKWARD_BASE);
  await inTask(AWKWARD_EDITS);
  const plain = await diff();
  const settings = `diff.noprefix=true diff.external=false color.ui=always core.pager=false core.quotepath=true diff.context=0
    diff.renames=false diff.mnemonicPrefix=true diff.suppressBlankEmpty=true diff.algorithm=patience diff.relative=true core.autocrlf=input`;
  await inTask(
    settings
      .split(/\s+/)
      .map((setting) => `git config ${setting.replace('=', ' ')}`)
      .join('\n'),
  );
  const index = join(await inTask('git rev-parse --absolute-git-dir'), 'index');
  const before = await readFile(index);
  expect(await diff()).toBe(plain);
  await sh(world, world.repo, `bough diff ${agent.id} | git -c core.autocrlf=false apply --whitespace=nowarn`);
  expect(filesIn(world.repo)).toEqual(filesIn(agent.worktree));

  await inTask(
    'head -c 9000000 /dev/zero | tr "\\0" x >huge.txt; git init -q nested; git -C nested commit -q --allow-empty -m One',
  );
  expect((await world.bough(['diff', agent.id])).stderr).toContain('Left out, being over 8 MB or unreadable: huge.txt');
  const client = await open('caf�');
  const shown = [
    ['crlf', /- two *│?\n.*\+ 2 /],
    ['data', 'Binary: 3 B → 3 B.'],
    ['empty', 'An empty file.'],
    ['gone', '- gone'],
    ['huge', 'Too large to show: 8.6 MB.'],
    ['latin', /It is not UTF-8.[\s\S]*\+ th�/],
    ['break', /line␊break[\s\S]*\+ odd/],
    ['link', '+ run.sh'],
    ['min.js', '…(159200 more)'],
    ['nested', 'A submodule or nested repository'],
    ['new.txt', 'Renamed from old.txt.'],
    ['run.sh', 'It was a plain file, and is now executable.'],
    ['tail', '+ more (no newline)'],
    ['日本', '+ ␛]0;title␇␛[2Jred'],
  ] as const;
  for (const [name, expected] of shown) {
    await client.type(`f${name}\r`);
    await client.sees(expected);
  }
  expect(await readFile(index)).toEqual(before);
});
