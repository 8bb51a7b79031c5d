import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lacks } from '../../support/index.ts';
import { collectGarbage, filesIn, sh, stateOf } from '../../support/work.ts';
import { reconfigure, refusal, shop, subjects, taskWith } from './story.ts';

const STATUS = 'git status --porcelain=v2 --branch; git ls-files -s';

test('a task lands beside unrelated edits, and undo puts base and task back exactly', async () => {
  const world = await shop('setup: echo built >built\nverify: [cat .env built, "cat list new >$HOME/saw"]');
  await sh(
    world,
    world.repo,
    'echo KEY=1 >.env; echo built >>.git/info/exclude; git config rebase.updateRefs true; git config merge.ff only',
  );
  const script = `echo one >one; git add one; git commit -qm One; git branch bookmark; : >.gitignore
    echo staged >new; git add new; echo new >new; echo x >"$(printf 'odd \\377\\nname')"; rm README.md`;
  const task = await taskWith(world, 'Add things', script);
  await sh(world, world.repo, 'echo 11 >>list; git commit -qam Eleven; echo a >>notes; git add notes; echo b >>notes');
  const [main, bookmark] = (await world.git(['rev-parse', 'main', 'bookmark'])).split('\n');
  const before = { files: filesIn(task.worktree), status: await sh(world, task.worktree, STATUS) };
  const own = await sh(world, world.repo, 'git diff; git diff --cached');

  const { exitCode, stdout, stderr } = await world.bough(['land', '-m', '#12 Add the rest'], { cwd: task.worktree });
  expect([exitCode, stdout], stderr).toEqual([0, expect.stringMatching(/Landed on main as \w{7} \(2 commits\)\.\n/)]);
  expect(stderr).toMatch(/New: new, odd.*\n.*Left out, being copied in: \.env\n.*Rebasing.*Verify: cat list/s);
  expect(await subjects(world)).toEqual(['#12 Add the rest', 'One', 'Eleven', 'Files', 'Start']);
  expect(readFileSync(`${world.home}/saw`, 'utf8')).toMatch(/10\n11\nnew\n$/);
  expect(await world.git(['ls-tree', '--name-only', 'main'])).not.toMatch(/\.env|README/);
  expect(await sh(world, world.repo, 'git diff; git diff --cached')).toBe(own);
  expect(await world.git(['rev-parse', 'bookmark'])).toBe(bookmark);
  expect(await world.json(['show', task.id])).toMatchObject({ stage: 'done', landing: { state: 'landed' } });
  expect([existsSync(task.worktree), await world.json(['ls'])]).toEqual([false, []]);
  expect(await sh(world, world.repo, 'git worktree list | wc -l | xargs; git branch')).toBe('1\n  bookmark\n* main');

  await collectGarbage(world);
  await world.json(['undo']);
  expect(await world.git(['rev-parse', 'main'])).toBe(main);
  expect(await sh(world, world.repo, 'git diff; git diff --cached')).toBe(own);
  expect(filesIn(task.worktree)).toEqual(before.files);
  expect(await sh(world, task.worktree, STATUS)).toBe(before.status.replace('\n? .env\n', '\n'));
  expect(await world.json(['ls'])).toMatchObject([{ stage: 'review', landing: null }]);
});

test('whatever stops a landing leaves base and task untouched, says why, and lets the next one land', async () => {
  const world = await shop('verify: "! grep -n broken list"');
  const clash = await taskWith(world, 'Clash', 'echo a >a; git add a; echo b >a; echo mine >notes');
  const broken = await taskWith(world, 'Broken', 'echo broken >>list');
  const fine = await taskWith(world, 'Fine', 'echo fine >fine');
  await sh(world, world.repo, 'echo theirs >notes; git commit -qam Theirs');
  const states = () => Promise.all([clash, broken].map(({ worktree }) => stateOf(world, worktree)));
  const before = await states();

  const { exitCode, stdout, stderr } = await world.bough(['land', 'clash', 'broken', 'fine', '--keep', '--json']);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    1,
    [
      { state: 'failed', detail: 'It conflicts with main in notes.' },
      { state: 'failed', detail: expect.stringMatching(/^Verify failed: ! grep.*code 1/) },
      { state: 'landed' },
    ],
  ]);
  expect(stderr).toContain('11:broken');
  expect(await states()).toEqual(before);
  expect(await subjects(world)).toEqual(['Fine', 'Theirs', 'Files', 'Start']);
  expect((await world.bough(['landing', 'log', broken.id])).stdout).toContain('11:broken');
  expect(await world.json(['landing', 'ls'])).toMatchObject([{ title: 'Clash' }, { title: 'Broken' }]);
  expect(await sh(world, fine.worktree, 'git status -s; git rev-parse HEAD')).toBe(
    await world.git(['rev-parse', 'main']),
  );

  // The person's own files are in the way: an edited one, and an ignored one.
  await sh(world, fine.worktree, 'echo more >>fine; echo theirs >cache; echo cache >>.gitignore; git add -f cache');
  await sh(world, world.repo, 'echo mine >>fine; echo mine >cache; echo cache >>.git/info/exclude');
  const own = await stateOf(world, world.repo);
  expect(await refusal(world, 'land', 'fine')).toContain('overwrite uncommitted cache, fine in ~/shop');
  await reconfigure(world, '');
  expect(await refusal(world, 'land', 'fine')).toContain('overwrite uncommitted cache, fine in ~/shop');
  expect(await stateOf(world, world.repo)).toEqual(own);

  await sh(world, fine.worktree, 'git switch -q --detach; git commit -qam Detached');
  expect(await refusal(world, 'land', 'fine')).toContain('on a detached HEAD, not on fine');
  await world.write('.bough.yaml', 'verify: "false"');
  expect(await refusal(world, 'land', 'broken')).toContain('not trusted');
  await world.write('.bough.yaml', 'verify: [');
  expect(await refusal(world, 'land', 'broken')).toContain('.bough.yaml');
  await sh(
    world,
    world.repo,
    `echo 'verify: x' >.bough.yaml; git add .bough.yaml; git commit -qm Config; git switch -qc old HEAD^`,
  );
  expect(await refusal(world, 'land', 'broken')).toContain("The base's .bough.yaml has a verify");
  expect((await world.bough(['land', 'broken', '--squash', '--merge'])).exitCode).toBe(2);
});

test('huge and secret-looking files stop a landing, committed or not, until they are allowed', async () => {
  const world = await shop();
  const script = `echo KEY=1 >prod.key; git add .; git commit -qm Oops; git rm -q prod.key; git commit -qm Undo
    head -c 11000000 /dev/zero >dump; echo "token: ghp_$(printf %036d 7)" >>notes; echo KEY= >.env.example`;
  await taskWith(world, 'Leaky', script);
  const said = await refusal(world, 'land', 'leaky');
  for (const reason of [
    'dump is 10 MB',
    'notes seems to hold a key',
    'prod.key is named like a file of secrets, and is in a',
  ])
    expect(said).toContain(reason);
  expect(await subjects(world)).toEqual(['Files', 'Start']);
  await world.json(['land', 'leaky', '--squash', '--allow', 'dump', '--allow', 'notes', '--keep']);
  expect(await world.git(['log', '-1', '--format=%B'])).toBe('Leaky\n\n- Oops\n- Undo\n');

  // The token is no news now, but one that the agent commits is.
  const { worktree } = await world.json(['show', 'leaky']);
  await sh(world, worktree, `echo more >>notes; echo '-----BEGIN RSA PRIVATE KEY-----' >>list; git commit -qam More`);
  expect(await world.json(['land', 'leaky', '-n'])).toMatchObject([{ held: [{ path: 'list' }] }]);
});

test.skipIf(lacks('ssh-keygen'))(
  'each strategy signs and runs hooks, onto a base that is checked out elsewhere',
  async () => {
    const world = await shop('landing: { strategy: squash }');
    const other = `${world.home}/other`;
    await world.write(
      '.git/hooks/commit-msg',
      '#!/bin/sh\necho "Branch: $(git branch --show-current)" >>"$1"\n',
      0o755,
    );
    const hook =
      '! grep -q forbidden list || { echo No; exit 1; }; [ ! -e messy ] || grep -q tidy messy || ! echo tidy >messy';
    await world.write('.git/hooks/pre-commit', `#!/bin/sh\n${hook}\n`, 0o755);
    await sh(
      world,
      world.repo,
      `ssh-keygen -q -t ed25519 -N '' -f ~/key; git config gpg.format ssh; git config user.signingKey ~/key
    git switch -qc elsewhere; git worktree add -q ${other} main`,
    );
    const commit = (name: string) => `echo 1 >${name}; git add .; git commit -qnm ${name}; echo 2 >${name}`;
    await taskWith(world, 'Squashed', commit('messy'));
    await taskWith(world, 'Merged', commit('m'));
    await taskWith(world, 'Rebased', commit('r'));
    const refused = await taskWith(world, 'Refused', 'echo forbidden >>list');
    await sh(world, other, 'echo 0 >zero; git add .; git commit -qnm Zero; git config commit.gpgSign true');

    await world.json(['land', 'squashed']);
    await world.json(['land', 'rebased', '--rebase']);
    await world.json(['land', 'merged', '--merge']);
    const log = await world.git(['log', '--first-parent', '-4', '--format=%H', 'main']);
    for (const id of log.split('\n')) expect(await world.git(['cat-file', 'commit', id])).toContain('SSH SIGNATURE');
    expect(await world.git(['log', '-1', '--format=%B%P', 'main'])).toMatch(
      /^Merge "Merged"\nBranch: \S*\/merged\n\w+ \w+$/,
    );
    expect(filesIn(other)).toMatchObject({ zero: '0\n', messy: 'tidy\n', m: '2\n', r: '2\n' });
    expect(await sh(world, other, 'git status -s; git branch --format="%(refname:short)"')).toBe(
      'elsewhere\nmain\nrefused',
    );

    const before = await stateOf(world, refused.worktree);
    expect(await refusal(world, 'land', 'refused')).toContain('The commit failed: No');
    expect(await stateOf(world, refused.worktree)).toEqual(before);
  },
);

test('a landing never pushes or copies upstream commits, and stays once it is built on or pushed', async () => {
  const world = await shop();
  await sh(
    world,
    world.repo,
    `git init -q --bare ~/origin; git remote add origin ~/origin; git commit -q --allow-empty -m Upstream
    git push -q origin main; git reset -q --hard HEAD^`,
  );
  const task = await taskWith(world, 'First', 'echo 1 >first', '--base', 'origin/main');
  await world.json(['land', 'first', '--squash', '--keep']);
  expect(await subjects(world)).toEqual(['First', 'Upstream', 'Files', 'Start']);
  expect((await subjects(world, 'origin/main'))[0]).toBe('Upstream');

  for (const [build, unbuild, reason] of [
    ['git commit -q --allow-empty -m Later', 'git reset -q HEAD^', 'main has moved on'],
    ['git branch next', 'git branch -qD next', 'next is built on it'],
    ['echo mine >first', 'git checkout -q -- first', 'overwrite uncommitted first'],
    [`git -C ${task.worktree} commit -q --allow-empty -m On`, `git -C ${task.worktree} reset -q HEAD^`, 'new commits'],
    ['git push -q origin main', ':', 'pushed to origin/main'],
  ] as const) {
    await sh(world, world.repo, build);
    expect(await refusal(world, 'undo')).toContain(reason);
    await sh(world, world.repo, unbuild);
  }
  expect(await world.json(['undo', '--skip'])).toMatchObject({ skipped: true });
  expect((await subjects(world))[0]).toBe('First');

  // A change that lives only in a merge commit would vanish in a rebase.
  await sh(
    world,
    task.worktree,
    `git switch -qc side; echo s >s; git add s; git commit -qm Side; git switch -q first
    git merge -q --no-ff --no-commit side; echo hidden >hidden; git add .; git commit -qm Merge
    git -C ${world.repo} commit -q --allow-empty -m Later; git branch release main`,
  );
  expect(await refusal(world, 'land', 'first')).toContain('would lose changes made in its merge commits');
  await world.json(['land', 'first', '--squash', '--keep', '--onto', 'release']);
  expect(await world.git(['show', 'release:hidden'])).toBe('hidden');
  expect(await world.json(['land', 'first'])).toMatchObject([{ detail: 'Nothing to land: release has it all.' }]);

  await reconfigure(world, 'keepTrash: 0s');
  await world.json(['daemon', 'stop']);
  await expect.poll(() => world.json(['ls', '--all']), { interval: 300 }).toEqual([]);
});

test("in a bare repository, a task lands on another task's branch, and no agent may land", async () => {
  const world = await shop();
  await sh(world, world.home, 'git clone -q --bare shop bare.git; git -C bare.git remote remove origin');
  const project = ['--project', `${world.home}/bare.git`];
  const epic = await taskWith(world, 'Epic', 'echo plan >plan', ...project);
  const part = await taskWith(world, 'Part', 'rm notes; mkdir notes; echo 1 >notes/part', '--base', 'epic', ...project);
  const asAgent = await world.bough(['land'], { env: { BOUGH_TASK: part.id, BOUGH_RUN: 'any' } });
  expect(asAgent).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('An agent may not') });
  await world.json(['land', 'part']);
  expect(await sh(world, epic.worktree, 'git status -s; cat notes/part')).toBe('?? plan\n1');
  await world.json(['land', 'epic']);
  expect(await sh(world, world.home, 'git -C bare.git log -2 --format=%s main')).toBe('Epic\nPart');
});
