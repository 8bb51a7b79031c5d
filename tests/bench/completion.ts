import which from 'which';
import { beside, race } from './harness/measure.ts';
import type { Area } from './harness/rig.ts';

const SHELLS: Record<string, { flags: string[]; load: string }> = {
  bash: { flags: ['--norc'], load: 'eval "$(bough completion bash)"' },
  zsh: { flags: ['-f'], load: 'autoload -U compinit; compinit -u; eval "$(bough completion zsh)"' },
  // It would otherwise have worked out the completion before the Tab, to suggest it.
  fish: { flags: ['--no-config'], load: 'set fish_autosuggestion_enabled 0; bough completion fish | source' },
};

export const completion: Area = async (rig, { rounds = 30 }) => {
  await rig.finishedTasks(100);
  await rig.idleTask('Unique branch');
  const rows = [];
  for (const [name, { flags, load }] of Object.entries(SHELLS)) {
    const program = await which(name, { nothrow: true });
    if (!program) continue;
    const terminal = rig.terminal(program, ...flags);
    terminal.type(`${load}; clear; echo rea''dy\r`);
    await terminal.sees(/^ready/m);
    const tab = async (): Promise<number> => {
      terminal.type('bough show uniq');
      await terminal.sees(/show uniq/);
      const time = await terminal.timeUntil(/show unique-branch/, () => terminal.type('\t'));
      terminal.type('\x15');
      await terminal.sees(/show uniq/, false);
      return time;
    };
    await rig.settle();
    const times = await race({ tab, node: () => rig.shell.nodeStart() }, rounds);
    rows.push(...beside('N', times.node)(`Tab to completed branch in ${name}, 100 tasks`, times.tab, 0.5));
  }
  return rows;
};
