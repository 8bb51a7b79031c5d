import { createWorld, Puppet, type WorldOptions } from '../../support/index.ts';
import { sh } from '../../support/work.ts';

export const numbered = (name: string, count: number): string =>
  Array.from({ length: count }, (_, index) => `${name} ${index + 1}\n`).join('');

/** A task on a repo with two files of 40 lines, and a person in its window. */
export async function reviewing(options: WorldOptions = {}, prepare: string = ':') {
  const world = await createWorld({ cols: 140, rows: 40, ...options });
  await world.write('cart.txt', numbered('cart', 40));
  await world.write('src/tax.txt', numbered('tax', 40));
  await sh(world, world.repo, `${prepare}\ngit add -A; git commit -qm Files`);
  const agent = await Puppet.start(world, 'Cart totals');
  const inTask = (script: string) => sh(world, agent.worktree, script);
  const diff = async (...args: string[]) => (await world.json(['diff', agent.id, ...args])).patch as string;
  /** Only the lines that a patch adds and removes. */
  const changed = async (...args: string[]) =>
    (await diff(...args)).split('\n').filter((line) => /^[+-](?![+-]{2} )/.test(line));
  const open = async (expected: string | RegExp) => {
    await world.bough(['init', 'tmux']);
    const client = await world.attach();
    await world.bough(['open', agent.id]);
    await client.prefix('v');
    await client.sees(expected);
    return client;
  };
  return { world, agent, inTask, diff, changed, open };
}

export const replace = (file: string, from: string, to: string): string =>
  `sed 's/^${from}$/${to}/' ${file} >.edit; cat .edit >${file}; rm .edit`;
