import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { hasCode } from '../core/errors.ts';

const LOOPBACKS = ['127.0.0.1', '::1'];
const CONNECT_MS = 200;

async function canBind(port: number, host: string): Promise<boolean> {
  const server = createServer().listen({ port, host });
  try {
    await once(server, 'listening');
    await once(server.close(), 'close');
    return true;
  } catch (error) {
    // A machine without IPv6 has nothing listening there.
    return !hasCode(error, 'EADDRINUSE', 'EACCES');
  }
}

export async function isPortFree(port: number): Promise<boolean> {
  for (const host of LOOPBACKS) if (!(await canBind(port, host))) return false;
  // macOS lets a loopback address be bound beside a server that has them all.
  return !(await isPortOpen(port));
}

export async function isPortOpen(port: number): Promise<boolean> {
  const answers = async (host: string): Promise<boolean> => {
    const socket = connect({ port, host });
    const connected = once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MS) });
    return connected
      .then(
        () => true,
        () => false,
      )
      .finally(() => socket.destroy());
  };
  return (await Promise.all(LOOPBACKS.map(answers))).includes(true);
}
