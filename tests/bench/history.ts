import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { shellWords } from '../../src/core/shell.ts';
import { signal, withDescendants } from '../support/processes.ts';
import { until } from '../support/until.ts';
import { writeCorpus } from './harness/corpus.ts';
import { beside, median, type Row, race } from './harness/measure.ts';
import { type Area, SLOW_MS } from './harness/rig.ts';
import { HAS_PROC, peakMegabytes, pssMegabytes, sum } from './harness/usage.ts';
import { timePicker } from './picker.ts';

async function indexerOf(daemon: number): Promise<number[]> {
  return (await withDescendants(daemon)).filter((pid) => pid !== daemon);
}

/** Has the daemon start a new indexer with its next question. */
async function endIndexer(daemon: number): Promise<void> {
  for (const pid of await indexerOf(daemon)) signal(pid, 'SIGTERM');
  await until(async () => !(await indexerOf(daemon)).length, 'the indexer to end');
}

export const history: Area = async (rig, { rounds = 5, corpusMegabytes }) => {
  const { world, shell } = rig;
  const corpus = writeCorpus(join(world.home, '.claude'), corpusMegabytes);
  const terminal = await rig.attach((await rig.finishedTasks(1))[0]);
  await rig.settle();
  const daemon = await rig.daemonPid();
  const memory = async (): Promise<number> => sum((await withDescendants(daemon)).map(pssMegabytes));
  const memoryBefore = await memory();

  // biome-ignore lint/suspicious/noExplicitAny: each caller checks the shape
  const checked = async (command: string, isRight: (output: any) => boolean): Promise<number> => {
    const time = await shell.time(`${command} --json 2>/dev/null`);
    if (!isRight(JSON.parse(await shell.output()))) throw new Error(`${command} gave a wrong answer.`);
    return time;
  };
  const counts = (command: string): Promise<number> =>
    checked(command, ({ totals }) => totals.outputTokens === corpus.outputTokens);
  const peer = process.env.BENCH_CCUSAGE && resolve(process.env.BENCH_CCUSAGE);
  const ccusage = peer ? () => counts(`${shellWords(peer)} claude daily --offline`) : undefined;
  const usage = (): Promise<number> => counts('bough usage');
  const list = (): Promise<number> => checked('bough sessions ls', ({ length }) => length === corpus.sessions);
  const rare = (): Promise<number> => checked(`bough sessions search ${corpus.rareWord}`, ({ length }) => length === 1);
  const common = (): Promise<number> => checked('bough sessions search worktree', ({ length }) => length > 1);
  const empty = async (): Promise<void> => {
    await endIndexer(daemon);
    for (const suffix of ['', '-wal']) await rm(join(world.home, `bough/state/history.db${suffix}`), { force: true });
  };

  const cold = await race({ ccusage, usage, list }, rounds, empty);
  await empty();
  await list();
  const busy = await race({ open: () => timePicker(terminal, 1), node: () => shell.nodeStart() }, 10);
  await empty();
  const indexing = await rare();
  const warm = await race({ ccusage, usage, list, rare, common }, rounds * 2);
  const peak = memoryBefore + sum((await indexerOf(daemon)).map(peakMegabytes));
  await until(async () => !(await indexerOf(daemon)).length, 'the indexer to leave', SLOW_MS);
  const memoryKept = (await memory()) - memoryBefore;
  const later = await race({ ccusage, usage, list, rare }, rounds, () => endIndexer(daemon));

  const rowsBeside = (reference: number[]): ReturnType<typeof beside> =>
    peer ? beside('ccusage', reference) : (what, times) => [{ what, value: median(times) }];
  const [coldRow, warmRow, laterRow] = [rowsBeside(cold.ccusage), rowsBeside(warm.ccusage), rowsBeside(later.ccusage)];
  const memoryRows: Row[] = [
    { what: "Memory while indexing: the daemon's and the indexer's peak", value: peak, unit: 'MB', target: 250 },
    { what: 'Memory not given back', value: memoryKept, unit: 'MB' },
  ];
  return [
    ...coldRow(`First list of sessions, empty index, ${corpusMegabytes} MB`, cold.list, 0.5),
    ...coldRow('`bough usage`, empty index', cold.usage, 1.5),
    { what: 'Indexing all the text', value: indexing / 1000, unit: 's' },
    ...warmRow('`bough usage` afterwards', warm.usage, 0.1),
    ...warmRow('`bough sessions ls` afterwards', warm.list, 0.1),
    ...warmRow('`bough sessions search` afterwards, a rare word', warm.rare, 0.1),
    ...warmRow('`bough sessions search` afterwards, a common word', warm.common, 0.1),
    ...laterRow('`bough usage` once the indexer has left', later.usage, 0.1),
    ...laterRow('`bough sessions ls`, the same', later.list, 0.1),
    ...laterRow('`bough sessions search`, the same', later.rare, 0.1),
    ...beside('N', busy.node)('Key press to painted picker, while indexing', busy.open, 1),
    ...(HAS_PROC ? memoryRows : []),
  ];
};
