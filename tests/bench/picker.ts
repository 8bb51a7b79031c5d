import { beside, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';
import type { Terminal } from './harness/terminal.ts';

export async function timePicker(terminal: Terminal, tasks: number): Promise<number> {
  const painted = new RegExp(`${tasks}/${tasks}[^]*Task number[^]*esc close`);
  const time = await terminal.timeUntil(painted, () => terminal.type('\x02a'));
  terminal.type('\x03');
  await terminal.sees(/Find a task/, false);
  return time;
}

export const picker: Area = async (rig, { rounds = 30 }) => {
  const [first] = await rig.finishedTasks(100);
  const terminal = await rig.attach(first);
  const open = (): Promise<number> => timePicker(terminal, 100);
  const times = await race({ open, node: () => rig.shell.nodeStart() }, rounds, () => rig.settle());
  return beside('N', times.node)('Key press to painted picker, 100 tasks', times.open, 1);
};
