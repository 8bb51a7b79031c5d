import { constants, type FileHandle, open } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { BoughError, hasCode } from '../../core/errors.ts';

const DEADLINE_MS = 1000;
const RETRY_MS = 20;

/** Writes to a terminal that another program owns, without blocking on it or making it our controlling terminal. */
export async function writeToTty(path: string, text: string): Promise<void> {
  const tty = await open(path, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
  try {
    if (!isatty(tty.fd)) throw new BoughError('it is not a terminal.');
    const deadline = performance.now() + DEADLINE_MS;
    let rest = await writeSome(tty, Buffer.from(text));
    while (rest.length > 0) {
      if (performance.now() > deadline) throw new BoughError('it is not taking output.');
      await delay(RETRY_MS);
      rest = await writeSome(tty, rest);
    }
  } finally {
    await tty.close();
  }
}

/** Returns what did not fit. */
async function writeSome(tty: FileHandle, bytes: Buffer): Promise<Buffer> {
  try {
    return bytes.subarray((await tty.write(bytes)).bytesWritten);
  } catch (error) {
    if (hasCode(error, 'EAGAIN')) return bytes;
    throw error;
  }
}
