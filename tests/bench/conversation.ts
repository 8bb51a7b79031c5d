import { called, replied, returned, said, writeSession } from '../support/transcript.ts';
import { beside, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

const TURNS_PER_MB = 100;

function turn(number: number): object[] {
  return [
    said(`Look at module ${number}`),
    called(`call${number}`, 'Bash', { command: `cat src/module-${number}.ts` }),
    returned(`call${number}`, `export const value${number} = compute(input, options);\n`.repeat(185)),
    replied(`Module ${number} is **fine**:\n\n- it exports \`value${number}\`\n- nothing else`),
  ];
}

export const conversation: Area = async (rig, { rounds = 15 }) => {
  const { world } = rig;
  const megabyte = Array.from({ length: TURNS_PER_MB }, (_, number) => turn(number)).flat();
  for (const [id, size] of Object.entries({ small: 1, large: 200 })) {
    const { append } = await writeSession(world, id, world.repo, []);
    for (let written = 0; written < size; written++) await append(...megabyte);
    await append(...turn(TURNS_PER_MB), replied('That was the last word.'));
  }
  // Until its text is indexed, the index would compete for the processor.
  await world.json(['sessions', 'search', 'last word']);
  const terminal = rig.terminal('tmux', '-u', '-S', world.socket, 'attach-session');
  await terminal.sees(/\[main\]/);
  const stub = `${world.env.BOUGH_HOME}/state/tmux/view`;
  await world.tmux('bind-key', 'S', 'display-popup', '-E', '-w100%', '-h100%', stub, 'history', '', '', 'small');
  await world.tmux('bind-key', 'L', 'display-popup', '-E', '-w100%', '-h100%', stub, 'history', '', '', 'large');

  const open = (key: string) => async (): Promise<number> => {
    const time = await terminal.timeUntil(/the last word[\s\S]*\? help/, () => terminal.type(`\x02${key}`));
    terminal.type('\x03');
    await terminal.sees(/\[main\]/);
    return time;
  };
  // The rig never settles here, since the index's process stays for as long as it is asked.
  const times = await race({ small: open('S'), large: open('L') }, rounds);
  return beside('a 1 MB one', times.small)('Opening a 200 MB transcript at its end', times.large, 2);
};
