import { join } from 'node:path';
import { awaitSpare, growRepo, settleWorktree, sourceFile, sourceText } from './harness/large-repo.ts';
import { beside, median, percentile, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

const CHANGED_FILES = 50;
const LONG_DIFF_LINES = 50_000;
const PAGES = 200;
const FRAME_MS = 16;

export const review: Area = async (rig, { rounds = 20, files }) => {
  const { world, shell } = rig;
  const longFile = (word: string): string =>
    Array.from(
      { length: LONG_DIFF_LINES / 2 },
      (_, index) => `const item${index} = ${word}("text", [1]); // why\n`,
    ).join('');
  await world.write('src/long.ts', longFile('before'));
  await growRepo(rig, files);
  const task = await rig.idleTask('Review');
  await settleWorktree(rig, task.worktree);
  await awaitSpare(rig);
  let edits = 0;
  // Afresh for each timing, so that nothing is remembered from the last.
  const edit = async (): Promise<void> => {
    for (let index = 0; index < CHANGED_FILES; index++) {
      const at = Math.floor((index * files) / CHANGED_FILES);
      const text = sourceText(String(at)).replace('compute(options', `edited(options, ${edits++}`);
      await world.write(join(task.worktree, sourceFile(at)), text);
    }
    await rig.settle();
  };

  const terminal = await rig.attach(task);
  const open = async (): Promise<number> => {
    const time = await terminal.timeUntil(/50 files[\s\S]*edited\(options[\s\S]*q close/, () => terminal.type('\x02v'));
    terminal.type('q');
    await terminal.sees(/Since I last looked/, false);
    return time;
  };
  const git = (): Promise<number> => shell.time(`git -C ${task.worktree} diff main`);
  const command = (): Promise<number> => shell.time(`bough diff ${task.id}`);
  const times = await race({ open, git, command, node: () => shell.nodeStart() }, rounds, edit);
  const row = beside('`git diff` + 1.5 N', [median(times.git) + 1.5 * median(times.node)]);

  await world.write(join(task.worktree, 'src/long.ts'), longFile('after'));
  await rig.settle();
  const openLong = await terminal.timeUntil(/item0 = before/, () => terminal.type('\x02v'));
  terminal.type('|');
  await terminal.sees(/item0 = after/);
  const lastShown = async (): Promise<number> => {
    await rig.settle();
    return Number([...terminal.screen().matchAll(/item(\d+) = after/g)].at(-1)?.[1]);
  };
  // The first page is a short one, since the cursor starts inside the margin.
  terminal.type('\x06');
  const first = await lastShown();
  terminal.type('\x06');
  const step = (await lastShown()) - first;
  const frames: number[] = [];
  for (let page = 2; page < PAGES; page++) {
    frames.push(
      await terminal.timeUntil(new RegExp(`item${first + page * step} = after`), () => terminal.type('\x06')),
    );
  }
  const paging = `Page Down to repainted screen, ${LONG_DIFF_LINES}-line diff, side by side`;
  return [
    ...row(`Key press to first painted diff, ${CHANGED_FILES} of ${files} files changed`, times.open, 1),
    ...row('The same through `bough diff`', times.command),
    { what: `Key press to first painted diff, ${LONG_DIFF_LINES} lines in it`, value: openLong },
    { what: `${paging}, median`, value: median(frames), target: FRAME_MS },
    { what: `${paging}, p95`, value: percentile(frames, 95), target: FRAME_MS },
  ];
};
