import { once } from 'node:events';
import { connect } from 'node:net';

export function isAnswering(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
