import { shellWords } from '../../src/core/shell.ts';
import { awaitSpare, growRepo, settleWorktree, sourceText } from './harness/large-repo.ts';
import { beside, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

export const files: Area = async (rig, { rounds = 15, files: count }) => {
  const { world, shell } = rig;
  await growRepo(rig, count);
  await settleWorktree(rig, world.repo);
  await awaitSpare(rig);
  const terminal = rig.terminal('tmux', '-u', '-S', world.socket, 'attach-session');
  await terminal.sees(/\[main\]/);
  const stub = `${world.env.BOUGH_HOME}/state/tmux/view`;
  await world.tmux('bind-key', 'F', 'display-popup', '-E', '-w90%', '-h90%', '-d', world.repo, stub, 'files');
  const word = /value_\w+/.exec(sourceText('0'))?.[0] ?? '';

  const open = (): Promise<number> => terminal.timeUntil(/\d+ files[\s\S]*\? help/, () => terminal.type('\x02F'));
  const thenClose = async (time: number): Promise<number> => {
    terminal.type('\x03');
    await terminal.sees(/ help/, false);
    return time;
  };
  const search = (keys: string, result: RegExp) => async (): Promise<number> => {
    await open();
    await rig.settle();
    return thenClose(await terminal.timeUntil(result, () => terminal.type(keys)));
  };
  const contenders = {
    open: async () => thenClose(await open()),
    name: search('/file12', /\d\+? files? .*file-12\.js/),
    text: search(`s${word}`, /file-0\.js:1 /),
    node: () => shell.nodeStart(),
    grep: () => shell.time(`git grep -liF ${shellWords(word)}`),
  };
  const times = await race(contenders, rounds, () => rig.settle());
  return [
    ...beside('N', times.node)(`Key press to painted file tree, ${count} files`, times.open),
    ...beside('N', times.node)('Search by name, to painted results', times.name),
    ...beside('`git grep`', times.grep)('Search in the files, to painted results', times.text),
  ];
};
