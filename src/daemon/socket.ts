import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { z } from 'zod';
import { poll } from '../core/async.ts';
import { currentBuild } from '../core/build.ts';
import { BoughError, messageOf } from '../core/errors.ts';
import { MAX_REQUEST_BYTES, type Reply, type Request, readLines } from '../core/protocol.ts';
import type { App } from '../features/app.ts';
import { isLandingUnderWay } from '../features/landing/queue.ts';
import { dispatch, isBusy, TABLE } from './dispatch.ts';

const FINISH_MS = 10_000;

const requestSchema: z.ZodType<Request> = z.object({
  operation: z.string(),
  input: z.unknown(),
  caller: z.object({
    cwd: z.string(),
    env: z.record(z.string(), z.string()),
    pid: z.int().optional(),
    client: z.string().optional(),
    fromTmux: z.boolean().optional(),
    size: z.object({ width: z.int(), height: z.int() }).optional(),
  }),
  builtAt: z.number(),
  terminal: z.object({ columns: z.number(), color: z.boolean(), isTerminal: z.boolean().optional() }).optional(),
});

/** Listens for requests. `retire` is called to make way for a newer build; `finish` lets work in hand end. */
export async function serve(app: App, retire: () => void): Promise<{ finish(): Promise<unknown> }> {
  const server = createServer((socket) => {
    socket.on('error', () => {});
    readLines(socket, (line) => void answer(app, socket, line, retire), MAX_REQUEST_BYTES);
  });
  rmSync(app.paths.socket, { force: true });
  await once(server.listen(app.paths.socket), 'listening');
  return {
    finish() {
      server.close();
      return poll(() => !isBusy(), FINISH_MS);
    },
  };
}

async function answer(app: App, socket: Socket, line: string, retire: () => void): Promise<void> {
  const send = (reply: Reply): void => void (socket.writable && socket.write(`${JSON.stringify(reply)}\n`));
  const hangUp = new AbortController();
  socket.once('close', () => hangUp.abort());
  try {
    const { operation, input, caller, builtAt, terminal } = requestSchema.parse(JSON.parse(line));
    // With work in hand it serves this request itself, and retires at a later one.
    if (builtAt > currentBuild().builtAt && !isBusy() && !isLandingUnderWay()) retire();
    send({ type: 'accepted' });
    const result = await dispatch(app, operation, input, {
      caller,
      signal: hangUp.signal,
      notice: (message) => send({ type: 'notice', message }),
      handOver: (argv) => send({ type: 'hand-over', argv }),
    });
    send({ type: 'result', value: terminal ? (TABLE[operation]?.text?.(result, terminal) ?? '') : (result ?? null) });
  } catch (error) {
    const { kind, confirmation } = error instanceof BoughError ? error : new BoughError('', 'usage');
    send({ type: 'error', message: messageOf(error), kind, confirmation });
  }
  socket.end();
}
