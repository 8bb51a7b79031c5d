import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld, lacks, until, type World } from '../../support/index.ts';
import { filesIn, restingTask, sh } from '../../support/work.ts';

/** Waits for a spare, and returns its path and the inode that it will keep when it moves. */
async function spareOf(world: World) {
  await world.json(['project', 'add']);
  await until(async () => (await world.json(['project', 'ls']))[0].spare === 'ready', 'a spare');
  const parent = `${world.env.BOUGH_HOME}/worktrees/shop`;
  const path = `${parent}/${readdirSync(parent).find((name) => name.startsWith('.spare-'))}`;
  // A second link keeps the inode from being reused.
  await sh(world, path, 'ln -f README.md "$HOME/spare-readme"');
  return {
    path,
    became: async (worktree: string) =>
      (await world.run('test', ['README.md', '-ef', `${world.home}/spare-readme`], { cwd: worktree })).exitCode === 0,
  };
}

async function expectFreshCheckout(world: World, worktree: string) {
  const fresh = `${world.scratch}/fresh`;
  await sh(world, world.repo, `git -c core.hooksPath=/dev/null worktree add -q --detach '${fresh}' main`);
  expect(filesIn(worktree)).toEqual(filesIn(fresh));
  expect(await sh(world, worktree, `git worktree remove '${fresh}'; git status -sb --ignored`)).toMatch(/^## [\w-]+$/);
}

test('a spare is unseen by git, follows the base, and its hook runs once, as for a new worktree at the final path', async () => {
  const world = await createWorld();
  // As husky does it: a relative hooks path whose directory is ignored.
  await world.write('.husky/_/post-checkout', '#!/bin/sh\necho "$PWD $* $GIT_DIR" >>"$HOME/hook.log"', 0o755);
  await sh(
    world,
    world.repo,
    'echo .husky >.gitignore; echo 1 >old; echo 1 >edited; git add .; git commit -qm Two; git config core.hooksPath .husky/_',
  );
  const spare = await spareOf(world);
  expect(await sh(world, world.repo, 'git worktree list | wc -l | xargs; git branch')).toBe('1\n* main');

  const tip = await sh(
    world,
    world.repo,
    'git rm -q old; echo 2 >edited; echo 1 >new; git add .; git commit -qm Move; git rev-parse HEAD',
  );
  const task = await restingTask(world, 'Quick');
  expect(await spare.became(task.worktree)).toBe(true);
  await expectFreshCheckout(world, task.worktree);
  expect(await sh(world, world.home, 'cat hook.log')).toBe(`${task.worktree} ${'0'.repeat(40)} ${tip} 1 `);
  expect(readdirSync(`${world.repo}/.git/worktrees`)).toEqual(['quick-1']);
});

test('a spare that would differ from a fresh checkout is thrown away', async () => {
  const world = await createWorld();
  await sh(world, world.repo, 'mkdir docs; echo 1 >docs/a; git add .; git commit -qm Docs');
  const changes = [
    (spare: string) => sh(world, spare, 'echo stray >stray.txt'),
    () => sh(world, world.repo, "echo '*.md text eol=crlf' >.gitattributes; git add .; git commit -qm CRLF"),
    () => sh(world, world.repo, 'git sparse-checkout set src'),
  ];
  for (const change of changes) {
    const spare = await spareOf(world);
    await change(spare.path);
    const task = await restingTask(world, 'Task');
    expect([await spare.became(task.worktree), existsSync(spare.path)]).toEqual([false, false]);
    await expectFreshCheckout(world, task.worktree);
  }
});

test('a filter or a hook that fails shows its words, and nothing is left or started', async () => {
  const world = await createWorld();
  await sh(world, world.repo, "echo '*.md filter=crypt' >.gitattributes; git add .; git commit -qm Crypt");
  const faults = {
    'no key': "git config filter.crypt.smudge 'echo no key >&2; false'; git config filter.crypt.required true",
    'hook says no': `git config --remove-section filter.crypt; printf 'echo hook says no; exit 3' >.git/hooks/post-checkout
      chmod +x .git/hooks/post-checkout`,
  };
  for (const [words, script] of Object.entries(faults)) {
    await sh(world, world.repo, script);
    expect(await world.bough(['new', 'Doomed', '--agent', 'true'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(words),
    });
    expect(
      await sh(world, world.repo, 'git worktree list | wc -l | xargs; git branch; tmux list-windows | wc -l | xargs'),
    ).toBe('1\n* main\n1');
    expect(readdirSync(`${world.env.BOUGH_HOME}/worktrees/shop`)).toEqual([]);
  }
});

test('a task starts from whichever base has more, is told when that may be stale, and never waits for the network', async () => {
  const world = await createWorld();
  await sh(
    world,
    world.home,
    'git clone -q --bare shop origin.git; git clone -q origin.git peer; cd shop; git remote add origin ../origin.git; git fetch -q',
  );
  const startOf = async () => {
    const { stdout, stderr } = await world.bough(['new', '--no-focus', '--agent', 'true', '--json']);
    return [
      await sh(
        world,
        JSON.parse(stdout).worktree,
        'git log -1 --format=%s; git rev-parse -q --verify @{u} 2>/dev/null || :',
      ),
      stderr,
    ];
  };
  await sh(world, `${world.home}/peer`, 'git commit -q --allow-empty -m Theirs; git push -q');
  expect(await startOf()).toEqual(['Start', '']);
  await until(async () => (await world.git(['log', '-1', '--format=%s', 'origin/main'])) === 'Theirs', 'the fetch');
  expect(await startOf()).toEqual(['Theirs', '']);
  await sh(world, world.repo, 'git commit -q --allow-empty -m Mine');
  expect(await startOf()).toEqual(['Mine', 'main and origin/main have diverged; starting from the local one.']);
  await sh(world, world.repo, 'git merge -q -m Landed origin/main');
  expect(await startOf()).toEqual(['Landed', '']);

  const cut = `${world.home}/cut`;
  await world.program('ssh', 'echo "no route to host" >&2; exit 255');
  await sh(world, world.home, 'git clone -q -o up origin.git cut; git -C cut remote set-url up nowhere:repo');
  const warning = async () => (await world.bough(['new', '--no-focus', '--agent', 'true'], { cwd: cut })).stderr;
  expect(await warning()).toBe('up/main may be stale: it has not been fetched yet.');
  await expect
    .poll(warning, { interval: 400 })
    .toMatch(/^up\/main may be stale: it could not be fetched \(.*no route to host/);
});

test('ignored files are copied or linked as asked, where and under the name asked, and nothing shows in any status', async () => {
  const world = await createWorld();
  await world.write(
    '.bough.yaml',
    `copy: [config/*.local.json, secrets/dev.key]\nlink: data\nworktrees: { directory: .trees, branch: "me/{id}-{slug}" }`,
  );
  await sh(
    world,
    world.repo,
    `printf '.env*\\n*.local.json\\nsecrets/\\ndata/\\nnode_modules/\\n*.pem\\n' >.gitignore; printf '# keys\\r\\n*.pem\\r\\n' >.worktreeinclude
    mkdir api config secrets data node_modules .env.d; echo tracked >api/index; git add .; git commit -qm Config
    for file in .env .env.local api/.env config/a.local.json b.local.json secrets/dev.key secrets/prod.key data/db \
      node_modules/.env .env.d/python cert.pem; do echo $file >$file; done; chmod 600 .env`,
  );
  await world.json(['trust', '--yes']);
  const task = await restingTask(world, 'Copy things');
  expect(task).toMatchObject({ branch: 'me/1-copy-things', worktree: `${world.repo}/.trees/me-1-copy-things-1` });
  expect(await sh(world, task.worktree, 'git ls-files -o | xargs; ls -l .env | cut -c1-10; readlink data')).toBe(
    `.env .env.local api/.env cert.pem config/a.local.json data secrets/dev.key\n-rw-------\n${world.repo}/data`,
  );
  expect([await world.git(['status', '-s']), await world.git(['status', '-s'], task.worktree)]).toEqual(['', '']);
});

test.skipIf(lacks('git-lfs'))('LFS content is checked out, or skipped when the config says so', async () => {
  const world = await createWorld();
  await sh(
    world,
    world.repo,
    "git lfs install; git lfs track '*.bin'; echo large >model.bin; git add .; git commit -qm LFS",
  );
  await spareOf(world);
  const task = await restingTask(world, 'With');
  expect(await sh(world, task.worktree, 'cat model.bin; git status -s')).toBe('large');
  await sh(
    world,
    task.worktree,
    'echo edited >model.bin; bough snapshot; git checkout -q .; bough snapshot; bough rewind --to 2',
  );
  expect(await sh(world, task.worktree, 'cat model.bin; bough rewind --to 3 >/dev/null; cat model.bin')).toBe(
    'edited\nlarge',
  );
  await world.write('.bough.yaml', 'worktrees: { lfs: false }');
  expect(filesIn((await restingTask(world, 'Without')).worktree)['model.bin']).toMatch(/^version .*\noid sha256/);
});

test('init writes what it finds, as a config that loads, and never overwrites one', async () => {
  const world = await createWorld();
  await world.write('package.json', JSON.stringify({ scripts: { test: 'vitest', dev: 'vite' } }));
  await sh(world, world.repo, "echo '{}' >package-lock.json; echo '*.local.json' >.gitignore; echo 1 >app.local.json");
  await world.json(['init']);
  expect(filesIn(world.repo)['.bough.yaml']).toContain('\ncopy: ["app.local.json"]\n');
  expect((await world.json(['trust', '--yes'])).trusted).toEqual([
    'setup: "npm ci"',
    'verify: "npm test"',
    'services.web: run "npm run dev -- --port $PORT", port 5173, env "PORT"',
  ]);
  expect((await world.bough(['init'])).stderr).toContain('exists already');
});
