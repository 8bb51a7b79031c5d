import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Git } from '../../../src/drivers/git/git.ts';
import { fileLabel } from '../../../src/features/radar/format.ts';
import { landingOrder } from '../../../src/features/radar/order.ts';
import { Trials } from '../../../src/features/radar/trials.ts';
import { readWork } from '../../../src/features/radar/work.ts';
import { awkwardText, SEEDED } from '../../support/awkward-text.ts';
import { scratchFile } from '../../support/scratch.ts';

/** `edit file line text` replaces a line, `save` commits, and `task 1` goes to that task, cutting it if need be. */
const HELPERS = `
edit() { awk -v n="$2" -v t="$3" 'NR == n { sub(/^[^\\r]*/, t) } 1' "$1" >"$HOME/edited"; cat "$HOME/edited" >"$1"; }
save() { git add -A; git commit -qm "Change $PWD"; }
main() { cd "$HOME/repo"; }
task() { [ -d "$HOME/$1" ] || git -C "$HOME/repo" worktree add -q -b "t$1" "$HOME/$1" "\${2:-main}"; cd "$HOME/$1"; }
`;

function repository() {
  const repo = scratchFile('repo');
  const home = dirname(repo);
  const env = { HOME: home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const sh = (script: string) => execFileSync('sh', ['-ec', HELPERS + script], { cwd: repo, env, encoding: 'utf8' });
  mkdirSync(repo);
  sh(`git init -q -b main; git config user.name T; git config user.email t@example.com
    mkdir lib; seq 30 >a; seq 101 130 >lib/b; seq 201 230 >lib/c; save`);
  const git = new Git(repo, env);
  const trials = new Trials(join(home, 'radar'));
  const sweep = async (ids = [1, 2]) => {
    const target = { name: 'main', line: 'main', commit: await git.run(['rev-parse', 'main']) };
    for (const id of ids) {
      const tip = await git.run(['rev-parse', `t${id}`]);
      const work = await readWork(git.at(join(home, String(id))), join(home, 'radar', `${id}.git`), tip);
      await trials.update(git, id, work, target);
    }
    await trials.compareSiblings(git);
    return trials.conflicts().map(({ tasks, files }) => `${tasks.join('+')}: ${files.join(' ')}`);
  };
  return { sh, sweep };
}

test.each<[string, string, string[]]>([
  ['uncommitted edits of one line', 'task 1; edit a 5 x; task 2; edit a 5 y', ['1+2: a']],
  ['edits far apart in one file', 'task 1; edit a 5 x; save; task 2; edit a 25 y', []],
  ['the same edit twice', 'task 1; edit a 5 x; task 2; edit a 5 x; save', []],
  ['two new files of one name', 'task 1; echo x >new; task 2; echo y >new', ['1+2: new']],
  ['a deleted file that the other edits', 'task 1; rm a; task 2; edit a 5 y', ['1+2: a']],
  ['a mode and an edit', 'task 1; chmod +x a; task 2; edit a 5 y', []],
  ['binary files', `task 1; printf '\\0x' >a; task 2; printf '\\0y' >a`, ['1+2: a']],
  ['a file where the other has a directory', 'task 1; echo x >d; task 2; mkdir d; echo y >d/e', ['1+2: d']],
  ['a rename and an edit', 'task 1; mv a z; task 2; edit a 5 y', []],
  ['a rename with an edit of the same line', 'task 1; mv a z; edit z 5 x; task 2; edit a 5 y', ['1+2: z']],
  ['two renames of one file', 'task 1; mv a y; task 2; mv a z', ['1+2: a y z']],
  ['a new file in a directory that the other renamed', 'task 1; mv lib src; task 2; echo n >lib/n', ['1+2: src/n']],
  [
    "the base's change is not the later task's",
    'task 1; edit a 5 x; main; edit a 5 m; save; task 2; edit a 25 y',
    ['1: a'],
  ],
  [
    'the base renamed the file between their starts',
    'task 1; edit a 5 x; main; mv a z; save; task 2; edit z 5 y',
    ['1+2: z'],
  ],
  [
    'a conflict with the base hides none with a sibling',
    'task 1; edit a 5 x; edit a 25 x; main; edit a 5 m; save; task 2; edit a 25 y',
    ['1: a', '1+2: a'],
  ],
  [
    'both conflict with the base, but not with each other',
    'task 1; edit a 5 x; task 2; edit a 25 y; main; rm a; save',
    ['1: a', '2: a'],
  ],
  [
    'a fork that goes on from shared commits, behind its base',
    'task 1; edit a 5 x; save; task 2 t1; edit a 5 y; task 1; edit a 25 x; main; edit lib/b 1 m; save',
    [],
  ],
  [
    'work that was squashed into the base, which then changed the same line',
    'task 1; edit a 5 x; save; main; edit a 5 x; save; edit a 5 m; save; task 2; edit a 5 y',
    [],
  ],
  [
    'files that are checked out with CRLF',
    `echo '* text eol=crlf' >.gitattributes; save 2>/dev/null; task 1; edit a 5 x; task 2; edit a 25 y; save
      main; edit a 15 m; save 2>/dev/null`,
    [],
  ],
  [
    'submodules moved to different commits',
    `link() { mkdir -p sub; git update-index --add --cacheinfo "160000,$(echo "$1" | git hash-object --stdin),sub"; git commit -qm Link; }
      link 0; task 1; link 1; task 2; link 2`,
    ['1+2: sub'],
  ],
  [
    'a rebase that stopped at its conflict',
    'task 1; edit a 5 x; save; main; edit a 5 m; save; task 2; task 1; git rebase main >/dev/null 2>&1 || :',
    ['1: a'],
  ],
  [
    "odd names, whatever the user's settings",
    `for setting in core.quotepath=true diff.noprefix=true color.ui=always diff.external=false commit.gpgsign=true; do
        git config "\${setting%=*}" "\${setting#*=}"; done
      for n in 1 2; do task $n; echo $n >'修 x'; echo $n >"$(printf 'new\\nline')"; done`,
    ['1+2: new\nline 修 x'],
  ],
])('%s', async (_name, script, expected) => {
  const { sh, sweep } = repository();
  sh(script);
  const stored = () => sh('git count-objects -v; git for-each-ref; git status --porcelain');
  const before = stored();
  expect(await sweep()).toEqual(expected);
  expect(stored()).toBe(before);
});

test('results follow the base as it moves on, takes a task, and is put back', async () => {
  const { sh, sweep } = repository();
  sh('task 1; edit a 5 x; save; task 2; edit a 5 y; task 3; edit a 25 z');
  const all = () => sweep([1, 2, 3]);
  expect(await all()).toEqual(['1+2: a']);
  sh('edit lib/b 1 m; save; task 2; edit lib/b 1 y');
  expect(await all()).toEqual(['2: lib/b', '1+2: a']);
  sh('git merge -q --no-edit t1');
  expect(await all()).toEqual(['2: a lib/b']);
  sh('git reset -q --hard HEAD~2');
  expect(await all()).toEqual(['1+2: a']);
});

test('the order lands as many as it can untouched, and never two that conflict', () => {
  const star = [2, 3, 4].map((id) => ({ tasks: [1, id] }));
  expect(landingOrder([1, 2, 3, 4], [...star, { tasks: [4] }])).toEqual({ clean: [2, 3], afterRebase: [1, 4] });

  const ids = [1, 2, 3, 4, 5, 6, 7];
  const entries = fc.array(fc.subarray(ids, { minLength: 1, maxLength: 2 }).map((tasks) => ({ tasks })));
  const property = fc.property(entries, (conflicts) => {
    const { clean, afterRebase } = landingOrder(ids, conflicts);
    const clash = (landed: number[]) => conflicts.some(({ tasks }) => tasks.every((id) => landed.includes(id)));
    expect([...clean, ...afterRebase].sort()).toEqual(ids);
    expect(clash(clean)).toBe(false);
    for (const id of afterRebase) expect(clash([...clean, id])).toBe(true);
  });
  fc.assert(property, SEEDED);
});

test("a file's label is one line with no control characters", () => {
  expect(['a b/修.ts', 'a\nb', '\x1b[2J'].map(fileLabel)).toEqual(['a b/修.ts', '"a\\nb"', '"\\u001b[2J"']);
  fc.assert(
    fc.property(awkwardText, (name) => !/\p{C}/u.test(fileLabel(name))),
    SEEDED,
  );
});
