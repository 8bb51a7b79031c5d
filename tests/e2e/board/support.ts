import { createWorld, Puppet, type WorldOptions } from '../../support/index.ts';

export async function boardWorld(options: WorldOptions = {}) {
  const world = await createWorld({ tmuxConfig: 'set -s escape-time 0', cols: 80, rows: 24, ...options });
  await Puppet.install(world);
  await world.bough(['init', 'tmux']);
  const backlog = (title: string, ...args: string[]) => world.json(['new', title, '--backlog', ...args]);
  return { world, client: await world.attach(), backlog };
}

/** The heading of the columns, with how many cards each has. */
export function counts(backlog: number, running: number, review: number, done: number): RegExp {
  return new RegExp(`Backlog ${backlog} +Running ${running} +Review ${review} +Done ${done}`);
}
