import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Puppet } from '../support/puppet.ts';
import { until } from '../support/until.ts';
import { beside, type Row, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

const TASKS = 50;
const OVERLAPPING = 5;

export const radar: Area = async (rig, { rounds = 10 }) => {
  const { world, shell } = rig;
  const trace = join(world.home, 'trace');
  const tasks: Puppet[] = [];
  /** The first task's rivals all add one file, alike. The others each have a file of their own. */
  const growTo = async (count: number): Promise<void> => {
    while (tasks.length < count) {
      const puppet = await rig.idleTask(`Task number ${tasks.length + 1}`);
      const isRival = tasks.length >= 1 && tasks.length <= OVERLAPPING;
      await world.write(join(puppet.worktree, isRival ? 'shared' : `own-${puppet.id}`), 'theirs\n');
      await puppet.finishes();
      tasks.push(puppet);
    }
    await shell.time('bough conflicts');
  };
  await growTo(OVERLAPPING + 1);
  const first = tasks[0] as Puppet;
  const terminal = await rig.attach(first);
  const mark = new RegExp(`⇄${OVERLAPPING}`);

  const turn = async (edit: string): Promise<() => Promise<void>> => {
    await first.works();
    await rig.settle();
    await shell.time(`(cd ${first.worktree} && ${edit})`);
    return () => first.hook('Stop', { last_assistant_message: 'Done.', background_tasks: [] });
  };
  const withdraw = async (): Promise<void> => {
    await (await turn('rm -f shared'))();
    await terminal.sees(mark, false);
    await rig.settle();
  };
  const clash = async (): Promise<number> => terminal.timeUntil(mark, await turn('echo ours >shared'));
  const few = await race({ clash }, rounds, withdraw);
  await growTo(TASKS);
  const many = await race({ clash }, rounds, withdraw);

  await world.git(['config', '--global', 'trace2.normalTarget', trace]);
  const count = async (what: string, act: () => Promise<unknown>, target: number): Promise<Row> => {
    const merges = async (): Promise<number> =>
      (await readFile(trace, 'utf8')).match(/cmd_name merge-tree/g)?.length ?? 0;
    await writeFile(trace, '');
    await act();
    await until(merges, 'the radar to start');
    await rig.settle();
    return { what: `Radar, ${TASKS} tasks: ${what}`, value: await merges(), unit: 'merges', target };
  };
  await rig.settle();
  const counts = [
    await count('a turn that overlaps no task', withdraw, 1),
    await count(`a turn that overlaps ${OVERLAPPING}`, clash, 1 + OVERLAPPING),
    await count(
      "the base gains one task's file",
      () => shell.time(`echo theirs >own-${TASKS} && git add . && git commit -qm Land`),
      1,
    ),
  ];
  const row = beside(`with only those ${OVERLAPPING + 1} tasks`, few.clash);
  return [...counts, ...row(`End of a turn to its mark, ${TASKS} tasks, ${OVERLAPPING} overlapping`, many.clash, 1.5)];
};
