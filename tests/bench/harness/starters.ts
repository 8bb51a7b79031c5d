import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { awaitSpare, plainWorktree, worktreeOf } from './large-repo.ts';
import { type Contender, race } from './measure.ts';
import type { Rig } from './rig.ts';

interface Job {
  /** How many tasks are started, one after another. */
  tasks: number;
  /** What the others run before the agent; bough has it in its config. */
  setup?: { command: string; makes: string };
}

/** Times bough, plain git and `wt` from the command to the last agent's start. */
export function raceStarts(
  rig: Rig,
  { tasks, setup }: Job,
  rounds: number,
): Promise<Record<'bough' | 'git' | 'wt', number[]>> {
  const agent = setup ? `sh -c "${setup.command} && exec claude"` : 'claude';
  const starter =
    (tool: string, start: (name: string) => string, remove: (name: string, path: string) => string): Contender =>
    async (round) => {
      const names = Array.from({ length: tasks }, (_, index) => `${tool}-${tasks}-${round}-${index}`);
      const time = await rig.timeUntilStarted(names.map(start).join(' && '), tasks);
      for (const name of names) {
        const path = await worktreeOf(rig, name);
        if (!existsSync(join(path, setup?.makes ?? 'src'))) throw new Error(`${tool} started an agent too early.`);
        await rig.shell.time(remove(name, path));
      }
      return time;
    };
  const byHand = (name: string, path: string): string =>
    `tmux kill-window -t =${name} && git worktree remove --force ${path}`;
  const plainGit = (name: string): string => {
    const { path, add } = plainWorktree(rig, name);
    return `${add} && tmux new-window -d -n ${name} -c ${path} ${agent}`;
  };
  const wt = (name: string): string => `tmux new-window -d -n ${name} wt run ${name} -- ${agent}`;
  const bough = (name: string): string => `bough new ${name} --prompt 'Fix it'`;
  return race(
    {
      bough: starter('bough', bough, (name) => `bough rm --force ${name}`),
      git: starter('git', plainGit, byHand),
      wt: rig.hasWt ? starter('wt', wt, byHand) : undefined,
    },
    rounds,
    () => awaitSpare(rig),
  );
}
