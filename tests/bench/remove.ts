import { existsSync } from 'node:fs';
import { awaitSpare, growRepo, plainWorktree, settleWorktree, worktreeOf } from './harness/large-repo.ts';
import { beside, type Contender, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

export const remove: Area = async (rig, { rounds = 5, files }) => {
  const { shell } = rig;
  await growRepo(rig, files);
  const remover =
    (
      tool: string,
      make: (name: string) => Promise<unknown>,
      command: (name: string, path: string) => string,
    ): Contender =>
    async (round) => {
      const name = `${tool}-${round}`;
      await make(name);
      const path = await worktreeOf(rig, name);
      await settleWorktree(rig, path);
      await awaitSpare(rig);
      const time = await shell.time(command(name, path));
      if (existsSync(path)) throw new Error(`${tool} left ${path} in place.`);
      return time;
    };
  const times = await race(
    {
      bough: remover(
        'bough',
        (name) => rig.idleTask(name),
        (name) => `bough rm ${name}`,
      ),
      git: remover(
        'git',
        (name) => shell.time(plainWorktree(rig, name).add),
        (_, path) => `git worktree remove ${path}`,
      ),
      wt: rig.hasWt
        ? remover(
            'wt',
            (name) => shell.time(`wt new ${name}`),
            (name) => `wt rm ${name}`,
          )
        : undefined,
    },
    rounds,
  );
  const row = beside('`git worktree remove`', times.git);
  return [
    ...row(`\`bough rm\` of a settled worktree and its idle agent, ${files} files`, times.bough, 0.35),
    ...row('`wt rm`, with no agent', times.wt),
  ];
};
