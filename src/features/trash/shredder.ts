import { randomBytes } from 'node:crypto';
import { renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { KeyedQueue } from '../../core/async.ts';
import { entryAt } from '../../drivers/files.ts';
import { run } from '../../drivers/process.ts';
import type { App } from '../app.ts';

const queue = new KeyedQueue();

/** Go and Nix make read-only directories. */
const DELETE = 'nice rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX "$1"; nice rm -rf -- "$1"; }';

/** Takes a directory away at once, and deletes it for good in the background. `aside` is on the same file system. */
export function shred(app: App, path: string, aside: string = dirname(path)): void {
  if (!entryAt(path)) return;
  const doomed = join(aside, `.deleting-${randomBytes(6).toString('hex')}`);
  app.shredding.set(doomed, true);
  renameSync(path, doomed);
  finishShredding(app, doomed);
}

export function finishShredding(app: App, doomed: string): void {
  const options = { env: { PATH: `${app.env.PATH}:/usr/bin:/bin` }, timeoutMs: 60 * 60_000 };
  const job = async (): Promise<void> => {
    await run('/bin/sh', ['-c', DELETE, 'sh', doomed], options);
    app.shredding.delete(doomed);
  };
  app.background(`Deleting ${doomed}`, queue.run('disk', job));
}
