import { once } from 'node:events';
import { execa } from 'execa';
import which from 'which';
import { execute } from './processes.ts';

export interface Network {
  /** The loopback port that leads to the socket. */
  port: number;
  /** Put before a command to run it in this network, with its pid unchanged. */
  enter: string[];
  close(): Promise<void>;
}

// It ends with its stdin, so it cannot outlive a test process that crashed.
const RELAY = `
  const net = require('node:net');
  const server = net.createServer((near) => {
    const far = net.connect(process.argv[1]);
    near.pipe(far).pipe(near);
    for (const end of [near, far]) end.on('error', () => { near.destroy(); far.destroy(); });
  });
  server.listen(0, '127.0.0.1', () => process.stdout.write(String(server.address().port)));
  process.stdin.on('end', process.exit).resume();
`;

const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
const LOOPBACK_UP = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

/** Root makes a network namespace directly; anyone else needs a user namespace around it. */
const ISOLATION =
  process.getuid?.() === 0
    ? { create: ['--net'], join: ['--net'] }
    : { create: ['--net', '--map-current-user', '--keep-caps'], join: ['--net', '--user', '--preserve-credentials'] };

/** A network whose only service is a unix socket of ours. Where the OS allows no such thing, the ordinary one. */
export async function openNetwork(socket: string): Promise<Network> {
  const unshare = [...ISOLATION.create, ...LOOPBACK_UP];
  const isolated = (await execute('unshare', [...unshare, 'true'], { env })).exitCode === 0;
  const args = ['-e', RELAY, socket];
  const options = { env, extendEnv: false, reject: false };
  const relay = isolated
    ? execa('unshare', [...unshare, process.execPath, ...args], options)
    : execa(process.execPath, args, options);
  const port = await Promise.race([once(relay.stdout, 'data').then(Number), relay.then(() => 0)]);
  if (!port) throw new Error(`The relay to the mock API did not start: ${(await relay).stderr}`);
  return {
    port,
    enter: isolated ? [await which('nsenter'), `--target=${relay.pid}`, ...ISOLATION.join] : [],
    async close(): Promise<void> {
      relay.stdin.end();
      await relay;
    },
  };
}
