import { beside, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

const TASKS = 100;

export const ls: Area = async (rig, { rounds = 30 }) => {
  const { world, shell } = rig;
  await rig.finishedTasks(TASKS);
  const twin = await world.makeRepo('twin');
  for (let number = 1; rig.hasWt && number <= TASKS; number++) {
    const worktree = `"$(git branch --list --format='%(worktreepath)' task-${number})"`;
    await shell.time(`(cd ${twin} && wt new task-${number} && printf 'one\\ntwo\\nthree\\n' >>${worktree}/README.md)`);
  }
  const list = async (command: string): Promise<number> => {
    const time = await shell.time(command);
    const output = await shell.output();
    if (output.match(/\+3\b/g)?.length !== TASKS) throw new Error(`${command} left out lines changed:\n${output}`);
    return time;
  };
  await rig.settle();
  const times = await race(
    {
      bough: () => list('bough ls'),
      wt: rig.hasWt ? () => list(`(cd ${twin} && wt ls)`) : undefined,
      node: () => shell.nodeStart(),
    },
    rounds,
  );
  const row = beside('N', times.node);
  return [...row('`bough ls`, 100 tasks, with lines changed', times.bough, 1.6), ...row('`wt ls`, the same', times.wt)];
};
