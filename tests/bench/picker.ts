import { beside, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

const PAINTED = /100\/100[\s\S]*Task number[\s\S]*esc close/;

export const picker: Area = async (rig, { rounds = 30 }) => {
  const [first] = await rig.finishedTasks(100);
  const terminal = await rig.attach(first);
  const open = async (): Promise<number> => {
    const time = await terminal.timeUntil(PAINTED, () => terminal.type('\x02a'));
    terminal.type('\x03');
    await terminal.sees(/Find a task/, false);
    return time;
  };
  const times = await race({ open, node: () => rig.shell.nodeStart() }, rounds, () => rig.settle());
  return beside('N', times.node)('Key press to painted picker, 100 tasks', times.open, 1);
};
