import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';

/** Opened both ways whatever it is used for, so that opening never waits and the other end may come and go. */
export function openFifo(path: string, use: 'read' | 'write'): Socket {
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  return new Socket({ fd, readable: use === 'read', writable: use === 'write' });
}
