import { join } from 'node:path';
import { awaitSpare, growRepo, settleWorktree, sourceFile, sourceText } from './harness/large-repo.ts';
import { beside, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

const EDITED_FILES = 10;

export const snapshot: Area = async (rig, { rounds = 15, files }) => {
  const { world, shell } = rig;
  await growRepo(rig, files);
  const { id, worktree } = await rig.idleTask('Edit');
  await settleWorktree(rig, worktree);
  await awaitSpare(rig);

  let edits = 0;
  const edit = async (): Promise<void> => {
    for (let index = 0; index < EDITED_FILES; index++) {
      const file = sourceFile(Math.floor((index * files) / EDITED_FILES));
      await world.write(join(worktree, file), sourceText(`edit ${edits++}`));
    }
    await rig.settle();
  };
  const command = (): Promise<number> => shell.time(`bough snapshot ${id} --json`);
  const inDaemon = async (): Promise<number> => {
    await command();
    return JSON.parse(await shell.output()).tookMs;
  };
  const times = await race({ inDaemon, command, git: () => shell.time(`git -C ${worktree} status`) }, rounds, edit);
  const row = beside('`git status`', times.git);
  return [
    ...row(`Snapshot after a ${EDITED_FILES}-file edit, ${files} files, as the daemon times it`, times.inDaemon, 2),
    ...row('The same through `bough snapshot`, with the start of Node', times.command),
  ];
};
