// The process that owns the index. The daemon starts it with the first question, and lets it go when it is idle.
import { statSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../../core/errors.ts';
import { Catalog } from './catalog.ts';
import { Indexer } from './indexer.ts';
import type { FromIndexer, ToIndexer } from './protocol.ts';
import { openStore } from './store.ts';
import { serveUsageJobs } from './usage-reader.ts';

function serve(program: string, file: string): void {
  let hasFailed = false;
  const send = (message: FromIndexer): void => void (hasFailed || process.send?.(message));
  process.on('uncaughtException', (error) => {
    hasFailed = true;
    process.send?.({ failure: messageOf(error) }, () => process.exit(1));
  });
  const lowerPriority = (): void => setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

  const db = openStore(file);
  const inode = (): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;
  const opened = inode();
  const indexer = new Indexer(new Catalog(db), { program, send, lowerPriority });
  process.on('message', (message: ToIndexer) => {
    if (inode() !== opened) throw new Error('its file was deleted');
    if ('cancel' in message) indexer.cancel(message.cancel);
    else void indexer.ask(message);
  });
  process.on('disconnect', () => {
    db.close();
    process.exit(0);
  });
}

if (parentPort) serveUsageJobs(parentPort);
else serve(process.argv[1] ?? '', process.argv[2] ?? '');
