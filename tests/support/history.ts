import { sh } from './work.ts';
import type { World } from './world.ts';

const START = 1_600_000_000;

/** Gives main `count` more commits, "Commit 1" first. Every tenth merges a branch of one. */
export async function growHistory(world: World, count: number, repo: string = world.repo): Promise<void> {
  const commit = (number: number): string => {
    const isMerge = number % 10 === 0;
    const from = number === 1 ? 'main^0' : `:${number - (isMerge ? 2 : 1)}`;
    return [
      `commit refs/heads/main\nmark :${number}\ncommitter Test <test@example.com> ${START + number * 60} +0000`,
      `data <<END\nCommit ${number}\nEND\nfrom ${from}${isMerge ? `\nmerge :${number - 1}` : ''}\n`,
    ].join('\n');
  };
  await world.write(`${world.home}/history`, Array.from({ length: count }, (_, index) => commit(index + 1)).join('\n'));
  await sh(world, repo, 'git fast-import --quiet <"$HOME/history"');
}
