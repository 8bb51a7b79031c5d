import { setTimeout as delay } from 'node:timers/promises';
import { withDescendants } from '../support/processes.ts';
import type { Area } from './harness/rig.ts';
import { childFaults, cpuTime, HAS_PROC, pssMegabytes, sum } from './harness/usage.ts';

const TASKS = 20;

export const idle: Area = async (rig, { idleSeconds }) => {
  if (!HAS_PROC) throw new Error("It needs Linux's /proc.");
  const { world } = rig;
  const puppets = await rig.finishedTasks(TASKS);
  const terminal = await rig.attach(puppets[0]);
  // A sidebar may start only when its window is first shown.
  for (const { id, task } of puppets) {
    await world.bough(['open', id]);
    await terminal.sees(new RegExp(`puppet ${id}\\b[\\s\\S]*▌. ${task.title} `));
  }
  await rig.settle();

  const daemon = await rig.daemonPid();
  const tmux = Number(await world.tmux('display-message', '-p', '#{pid}'));
  const panes = (await world.tmux('list-panes', '-a', '-F', '#{@bough-role} #{pane_pid}')).split('\n');
  const panesOf = (role: string): number[] =>
    panes.filter((pane) => pane.startsWith(`${role} `)).map((pane) => Number(pane.split(' ')[1]));
  const families = async (roots: number[]): Promise<number[]> => (await Promise.all(roots.map(withDescendants))).flat();
  if (panesOf('sidebar').length !== TASKS) throw new Error(`Not every task has a sidebar: ${panes}`);
  // The script that waits on each agent is bough's; the agent is not.
  const own = [...(await families([daemon, ...panesOf('sidebar')])), ...panesOf('agent')];
  const all = await families([daemon, tmux]);

  const before = { cpu: sum(all.map(cpuTime)), faults: all.map(childFaults) };
  await delay(idleSeconds * 1000);
  const cpu = sum(all.map(cpuTime)) - before.cpu;
  const parents = all.filter((pid, index) => childFaults(pid) !== before.faults[index]);
  const newcomers = (await families([daemon, tmux])).filter((pid) => !all.includes(pid));
  const what = `${TASKS} idle tasks with sidebars, ${idleSeconds} s`;
  return [
    { what: `${what}: CPU, with tmux's`, value: cpu / idleSeconds / 10, unit: '% of a core', target: 0.2 },
    { what: `${what}: started, at least`, value: parents.length + newcomers.length, unit: 'processes', target: 0 },
    {
      what: `${what}: PSS of bough's ${own.length} processes`,
      value: sum(own.map(pssMegabytes)),
      unit: 'MB',
      target: 90,
    },
    { what: "The daemon's part of that", value: pssMegabytes(daemon), unit: 'MB' },
  ];
};
