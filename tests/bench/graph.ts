import { join } from 'node:path';
import { growHistory } from '../support/history.ts';
import { beside, type Contender, type Row, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

const COMMITS = 100_000;
const FEW_COMMITS = 300;

export const graph: Area = async (rig, { rounds = 10 }) => {
  const { world, shell } = rig;
  await growHistory(world, COMMITS);
  const small = await world.makeRepo('small');
  await growHistory(world, FEW_COMMITS, small);
  await shell.time(`bough project add && bough project add ${small}`);
  const terminal = rig.terminal('tmux', '-u', '-S', world.socket, 'attach-session');
  await terminal.sees(/\[main\]/);

  const stub = join(world.env.BOUGH_HOME ?? '', 'state/tmux/view');
  let opened = 0;
  const opener =
    (project: string, newest: number): Contender =>
    async () => {
      const painted = new RegExp(`Commit ${newest}\\b[\\s\\S]*Commit ${newest - 30}\\b[\\s\\S]*q close`);
      const time = await terminal.timeUntil(painted, () =>
        terminal.type(`${stub} graph '' '' ${project}; stty sane; echo closed ${++opened}.\r`),
      );
      terminal.type('q');
      await terminal.sees(new RegExp(`^closed ${opened}\\.`, 'm'));
      return time;
    };
  const measure = async (state: string): Promise<Row[]> => {
    const whole = (): Promise<number> => shell.time('git log --graph --oneline >/dev/null');
    const contenders = { large: opener('shop', COMMITS), small: opener('small', FEW_COMMITS), whole };
    const times = await race(contenders, rounds, () => rig.settle());
    const what = `First screen of the graph, ${COMMITS} commits, ${state}`;
    return [
      ...beside(`${FEW_COMMITS} commits`, times.small)(what, times.large, 1.5),
      ...beside('`git log --graph`', times.whole)('The same, beside the whole log', times.large),
    ];
  };
  const without = await measure('no commit-graph file');
  await shell.time('git commit-graph write --reachable');
  return [...without, ...(await measure('with a commit-graph file'))];
};
