// The process that owns the index. The daemon starts it with the first question, and lets it go when it is idle.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../../../core/errors.ts';
import { Catalog } from './catalog.ts';
import type { FromIndexer, ToIndexer } from './protocol.ts';
import { search } from './search.ts';
import { sessionsOf } from './sessions.ts';
import { openStore } from './store.ts';
import { indexSomeText } from './text.ts';

const send = (message: FromIndexer): void => void process.send?.(message);
const catalog = new Catalog(openStore(process.argv[2] ?? ''));

process.on('disconnect', () => process.exit(0));
process.on('uncaughtException', (error) => process.send?.({ failure: messageOf(error) }, () => process.exit(1)));
process.on('message', async (question: ToIndexer) => {
  if ('cancel' in question) return;
  catalog.refresh(question.sources, () => {});
  if (question.topic === 'sessions') return send({ id: question.id, answer: sessionsOf(catalog.all()) });
  const unread = () => catalog.all().filter((entry) => entry.text.size < entry.size);
  for (; unread().length; await nextTurn()) indexSomeText(catalog, unread());
  send({ id: question.id, answer: search(catalog, question.input) });
});
