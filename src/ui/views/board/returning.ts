import type { Client } from '../../../features/operations.ts';
import type { Host } from '../../kit/view.ts';

const JUMPS = ['open', 'open session', 'sessions resume', 'terminal open', 'drawer'];

/** A host for a view that stands in for the board. Closing it calls `back`, with whether it took the person elsewhere. */
export function returningTo(host: Host, back: (hasJumped: boolean) => void): Host {
  let hasJumped = false;
  const client: Client = async (name, input, options) => {
    const result = await host.client(name, input, options);
    hasJumped ||= JUMPS.includes(name);
    return result;
  };
  const own: Partial<Host> = { client, close: () => back(hasJumped) };
  return new Proxy(host, {
    get(target, name: keyof Host) {
      const member = own[name] ?? target[name];
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}
