import { rename, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { withDescendants } from '../../support/processes.ts';
import { Puppet } from '../../support/puppet.ts';
import { until } from '../../support/until.ts';
import { startWorld, type World } from '../../support/world.ts';
import type { Row, Settings } from './measure.ts';
import { Shell } from './shell.ts';
import { Terminal } from './terminal.ts';
import { cpuTime, HAS_PROC } from './usage.ts';

export type Area = (rig: Rig, settings: Settings) => Promise<Row[]>;

export const SLOW_MS = 300_000;
const QUIET_MS = 60;

/** A scratch machine for one area: bough's keys in a private tmux, a stand-in agent, and a shell to time things in. */
export class Rig {
  readonly hasWt = !!process.env.BENCH_WT;
  private readonly terminals: Terminal[] = [];

  private constructor(
    readonly world: World,
    readonly shell: Shell,
  ) {}

  static async start(): Promise<Rig> {
    const world = await startWorld({ tmuxConfig: 'set -s escape-time 0\nset -g assume-paste-time 0\n' });
    return new Rig(world, await Shell.open(world));
  }

  async setUp(): Promise<void> {
    const { world, shell } = this;
    await rename(await Puppet.install(world), join(world.scratch, 'bin/puppet'));
    await world.program('claude', '[ -t 1 ] || exit 1\necho started 1<>"$HOME/starts"\nexec puppet "$@"');
    await shell.time('mkfifo ~/starts && exec 3<>~/starts && bough init tmux');
    if (!process.env.BENCH_WT) return;
    await symlink(resolve(process.env.BENCH_WT), join(world.scratch, 'bin/wt'));
    // Otherwise it asks the network for a newer version.
    await world.write(join(world.home, '.agent-worktree/last_update_check'), '');
  }

  /** From running a command to the first instruction of the last agent that it starts. */
  async timeUntilStarted(command: string, agents: number = 1): Promise<number> {
    const awaitStart = `read -t ${SLOW_MS / 1000} word <&3 && [ "$word" = started ]`;
    const run = `{ { ${command}; } || { echo failed >&3; false; }; } &`;
    const time = await this.shell.time(`${run} ${Array(agents).fill(awaitStart).join(' && ')}`);
    await this.shell.time('wait $!');
    return time;
  }

  /** A task whose agent is idle at its prompt. */
  async idleTask(title: string): Promise<Puppet> {
    await this.timeUntilStarted(`bough new '${title}' --no-focus`);
    const puppet = new Puppet(this.world, await this.world.json(['show', title]));
    await puppet.hook('SessionStart', { source: 'startup' });
    return puppet;
  }

  /** Tasks that have each finished a turn and added three lines. */
  async finishedTasks(count: number): Promise<[Puppet, ...Puppet[]]> {
    const finish = async (number: number): Promise<Puppet> => {
      const puppet = await this.idleTask(`Task number ${number}`);
      await this.world.write(join(puppet.worktree, 'work.txt'), 'one\ntwo\nthree\n');
      await puppet.finishes();
      return puppet;
    };
    const puppets: [Puppet, ...Puppet[]] = [await finish(1)];
    while (puppets.length < count) puppets.push(await finish(puppets.length + 1));
    const isCounted = ({ changes }: Puppet['task']): boolean => changes?.added === 3;
    await until(async () => (await this.world.json(['ls'])).every(isCounted), 'lines to be counted', SLOW_MS);
    return puppets;
  }

  terminal(...argv: string[]): Terminal {
    const terminal = new Terminal(this.world, argv);
    this.terminals.push(terminal);
    return terminal;
  }

  /** A client that is looking at a task and its sidebar. */
  async attach(puppet: Puppet): Promise<Terminal> {
    const terminal = this.terminal('tmux', '-u', '-S', this.world.socket, 'attach-session');
    await terminal.sees(/\[main\]/);
    await this.shell.time(`bough open ${puppet.id}`);
    await terminal.sees(/\? help/);
    return terminal;
  }

  async daemonPid(): Promise<number> {
    return (await this.world.json(['daemon', 'status'])).pid;
  }

  /** Waits out bough's background work, which would otherwise slow whatever is timed next, references included. */
  async settle(): Promise<void> {
    const daemon = await this.daemonPid();
    const isQuiet = async (): Promise<boolean> => {
      const before = cpuTime(daemon);
      const isChildless = (await withDescendants(daemon)).length === 1;
      await delay(QUIET_MS);
      return isChildless && (!HAS_PROC || cpuTime(daemon) - before < 1);
    };
    await until(isQuiet, 'the daemon to go quiet', SLOW_MS);
  }

  async dispose(): Promise<void> {
    this.shell.close();
    for (const terminal of this.terminals) terminal.close();
    await this.world.dispose();
  }
}
