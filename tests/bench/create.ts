import { growRepo } from './harness/large-repo.ts';
import { beside } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';
import { raceStarts } from './harness/starters.ts';

export const create: Area = async (rig, { rounds = 5, files }) => {
  await growRepo(rig, files);
  const one = await raceStarts(rig, { tasks: 1 }, rounds);
  const three = await raceStarts(rig, { tasks: 3 }, rounds);
  const besideOne = beside('`git worktree add` + `new-window`', one.git);
  const besideThree = beside('three of those', three.git);
  return [
    ...besideOne(`\`bough new\` to agent started, ${files} files`, one.bough, 0.2),
    ...besideOne('`wt run`, the same', one.wt),
    ...besideThree('Three `bough new` in a row', three.bough),
    ...besideThree('Three `wt run`, which overlap', three.wt),
  ];
};
