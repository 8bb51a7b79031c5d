import { Argument, Command, InvalidArgumentError } from 'commander';
import { messageOf } from '../../src/core/errors.ts';
import { board } from './board.ts';
import { completion } from './completion.ts';
import { conversation } from './conversation.ts';
import { create } from './create.ts';
import { files } from './files.ts';
import { graph } from './graph.ts';
import type { Settings } from './harness/measure.ts';
import { describeMachine, TABLE_HEAD, tableRow } from './harness/report.ts';
import { type Area, Rig } from './harness/rig.ts';
import { history } from './history.ts';
import { hook } from './hook.ts';
import { idle } from './idle.ts';
import { ls } from './ls.ts';
import { mcp } from './mcp.ts';
import { picker } from './picker.ts';
import { radar } from './radar.ts';
import { remove } from './remove.ts';
import { review } from './review.ts';
import { setup } from './setup.ts';
import { snapshot } from './snapshot.ts';

const AREAS: Record<string, Area> = {
  picker,
  board,
  hook,
  ls,
  completion,
  idle,
  mcp,
  create,
  setup,
  remove,
  snapshot,
  review,
  radar,
  graph,
  history,
  files,
  conversation,
};

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

/** A missed target is a result. Only an area that could not be measured is a failure. */
async function measure(name: string, area: Area, settings: Settings): Promise<void> {
  const rig = await Rig.start();
  const interrupt = (): void => void rig.dispose().finally(() => process.exit(130));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    await rig.setUp();
    for (const row of await area(rig, settings)) console.log(tableRow(row));
  } catch (error) {
    console.log(`| ${name} | | | | | **not measured** |`);
    console.error(`${name}: ${messageOf(error)}`);
    process.exitCode = 1;
  } finally {
    await rig.dispose();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

const program = new Command('npm run bench --')
  .description('Time bough beside its references. BENCH_WT and BENCH_CCUSAGE may name agent-worktree and ccusage.')
  .addArgument(new Argument('[areas...]', 'All of them if omitted').choices(Object.keys(AREAS)))
  .option('--rounds <count>', "Instead of each area's own number", count)
  .option('--files <count>', 'In the large repository', count, 20_000)
  .option('--idle-seconds <count>', 'How long idle tasks are watched', count, 30)
  .option('--corpus-megabytes <count>', 'Of generated transcripts', count, 500)
  .parse();

console.log(`${await describeMachine()}\n\n${TABLE_HEAD}`);
for (const [name, area] of Object.entries(AREAS)) {
  if (!program.args.length || program.args.includes(name)) await measure(name, area, program.opts<Settings>());
}
