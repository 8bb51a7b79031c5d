import { join } from 'node:path';
import { shellWords } from '../../src/core/shell.ts';
import { beside, median, percentile, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

export const hook: Area = async (rig, { rounds = 300 }) => {
  const { world, shell } = rig;
  const [puppet] = await rig.finishedTasks(20);
  const terminal = await rig.attach(puppet);
  await puppet.works();
  const { run, args } = await puppet.launch();
  const { sessionId } = await puppet.show();
  const report = join(args[args.indexOf('--plugin-dir') + 1] ?? '', 'report');

  /** The command as Claude Code runs it, through a shell, when a tool is about to start. */
  const hookCommand = async (command: string): Promise<string> => {
    const event = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_use_id: command, tool_input: { command } };
    const payload = await world.write('../event.json', JSON.stringify({ ...event, session_id: sessionId }));
    return `BOUGH_TASK=${puppet.id} BOUGH_RUN=${run} /bin/sh -c '"$0" tool' ${shellWords(report)} <${payload}`;
  };
  const repaint = async (round: number): Promise<number> => {
    const command = await hookCommand(`step-${round}.`);
    const time = await terminal.timeUntil(new RegExp(`step-${round}\\.`), () => shell.time(command));
    await puppet.hook('PostToolUse', { tool_name: 'Bash', tool_use_id: `step-${round}.` });
    return time;
  };
  const node = (): Promise<number> => shell.nodeStart();
  const delays = await race({ repaint, node }, rounds);
  const cpu = await race({ hook: async () => shell.cpuTime(await hookCommand('ls')), node }, Math.min(rounds, 15));
  return [
    ...beside('N', delays.node)('Hook start to repainted sidebar, 20 tasks', delays.repaint, 0.6),
    {
      what: `The same, p99 of ${rounds}`,
      value: percentile(delays.repaint, 99),
      reference: { name: 'N', value: median(delays.node) },
      target: 2,
    },
    ...beside('N', cpu.node)('CPU of one hook', cpu.hook, 0.3),
  ];
};
