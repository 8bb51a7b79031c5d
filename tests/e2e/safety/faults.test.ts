import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld, type World } from '../../support/index.ts';
import { configure, restingTask, sh, stateOf } from '../../support/work.ts';

/** Mounting needs root on Linux, which CI has. */
const withMounts = test.runIf(process.env.CI || (process.platform === 'linux' && process.getuid?.() === 0));

/** Puts a small file system of its own at a directory. */
async function mountDisk(directory: string) {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  await execa('mount', ['-t', 'tmpfs', '-o', 'size=8m,mode=700', 'scratch', directory]);
  onTestFinished(async () => void (await execa('umount', ['-l', directory])));
  return {
    fill: () => execa('sh', ['-c', `cat /dev/zero >'${directory}/filler'`], { reject: false }),
    free: () => execa('rm', [`${directory}/filler`]),
    remount: (mode: 'ro' | 'rw') => execa('mount', ['-o', `remount,${mode}`, directory]),
  };
}

async function taskWithWork(world: World) {
  await configure(world, 'worktrees: { spare: false }');
  const task = await restingTask(world, 'Precious');
  await sh(world, task.worktree, 'echo 1 >a; git add a; git commit -qm A; echo staged >a; git add a; echo new >b');
  const before = await stateOf(world, task.worktree);
  const expectWhole = async () => {
    expect(await stateOf(world, task.worktree)).toEqual(before);
    expect(await world.json(['ls'])).toMatchObject([{ id: 1, missing: false }]);
    expect(await world.json(['trash', 'ls'])).toEqual([]);
  };
  return { task, expectWhole };
}

const failure = (words: RegExp) => ({ exitCode: 1, stderr: expect.stringMatching(words) });

withMounts('a worktree on another file system has a trash there, and a read-only one is left whole', async () => {
  const world = await createWorld();
  const disk = await mountDisk(`${world.env.BOUGH_HOME}/worktrees`);
  const { task, expectWhole } = await taskWithWork(world);

  await disk.remount('ro');
  expect(await world.bough(['rm', task.id, '--force'])).toMatchObject(failure(/read-only/));
  expect(await world.bough(['new', '--agent', 'true'])).toMatchObject(failure(/read-only/i));
  await expectWhole();

  await disk.remount('rw');
  await world.json(['rm', task.id, '--force']);
  expect((await world.json(['trash', 'ls']))[0].files).toContain('/worktrees/shop/.bough-trash/');
  await disk.remount('ro');
  expect(await world.bough(['undo'])).toMatchObject(failure(/read-only/));
  await disk.remount('rw');
  await world.json(['undo']);
  await expectWhole();
});

withMounts('a full disk stops a removal or a rewind before anything is lost', async () => {
  const world = await createWorld();
  const disk = await mountDisk(world.env.BOUGH_HOME ?? '');
  const { task, expectWhole } = await taskWithWork(world);
  await sh(world, task.worktree, 'mv b c; bough snapshot; mv c b');

  await disk.fill();
  for (const command of [
    ['rm', task.id, '--force'],
    ['rewind', task.id, '--to', '2'],
    ['new', '--agent', 'true'],
  ]) {
    expect(await world.bough(command)).toMatchObject(failure(/disk is full/));
  }
  await disk.free();
  await expectWhole();
  await world.json(['rm', task.id, '--force']);
  await world.json(['undo']);
  await expectWhole();
  await world.bough(['daemon', 'stop']);
});

test('a corrupt or emptied database is never taken for a new one, and the worktrees can be adopted without it', async () => {
  const world = await createWorld();
  const { task, expectWhole } = await taskWithWork(world);
  await world.json(['snapshot', task.id]);
  await world.bough(['daemon', 'stop']);
  const file = `${world.env.BOUGH_HOME}/state/bough.db`;
  const sound = readFileSync(file);

  for (const damaged of [Buffer.alloc(0), Buffer.from('x'.repeat(5000)), Buffer.from(sound).fill(7, 4096, 16_384)]) {
    writeFileSync(file, damaged);
    expect(await world.bough(['ls'])).toMatchObject(failure(/bough\.db.*untouched/s));
    expect(readFileSync(file).equals(damaged)).toBe(true);
  }
  writeFileSync(file, sound);
  await expectWhole();

  await world.bough(['daemon', 'stop']);
  await sh(world, world.repo, `rm '${file}'`);
  expect(await world.json(['adopt', '--all'])).toMatchObject([{ id: 2, worktree: task.worktree }]);
  const store = `${world.env.BOUGH_HOME}/state/tasks/1/snapshots.git`;
  expect([existsSync(store), await world.git(['--git-dir', store, 'show', 'snapshots/2:b'])]).toEqual([true, 'new']);
});
