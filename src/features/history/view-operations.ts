import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { Signal } from '../../core/async.ts';
import { findText, readPage, sizeOf, subagentFile } from '../../drivers/agents/claude/conversation.ts';
import { watchDirectory } from '../../drivers/files.ts';
import { operation } from '../app.ts';
import { readCheckout } from './checkout.ts';
import { indexProgress, searchIndexed } from './index.ts';
import { startingDirectory } from './resume.ts';
import { sessionOrTask } from './session-operations.ts';
import { resolveSession } from './sessions.ts';

const FOR_VIEWS = { callers: 'person', hidden: true, readOnly: true } as const;
/** Some file systems report no changes. */
const LOOK_AGAIN_MS = 5000;

const file = z.string().regex(/^\/[^\0]*\.jsonl$/, 'must be a transcript');
const place = z.object({ file, from: z.int().min(0).optional(), direction: z.enum(['forward', 'backward']) });

export const historyViewOperations = {
  'sessions get': operation({
    ...FOR_VIEWS,
    summary: 'One session',
    input: sessionOrTask,
    run: async (app, input, call) => (await resolveSession(app, input, call)).session,
  }),

  'sessions progress': operation({
    ...FOR_VIEWS,
    summary: 'How far the index has come',
    input: z.object({}),
    run: (app) => indexProgress(app),
  }),

  'sessions hits': operation({
    ...FOR_VIEWS,
    summary: 'The matches in what has been indexed so far',
    input: z.object({ query: z.string(), sdk: z.boolean() }),
    run: (app, { query, sdk }, call) => searchIndexed(app, query, { includeSdk: sdk, isPartial: true, call }),
  }),

  'sessions git': operation({
    ...FOR_VIEWS,
    summary: "The state of a session's checkout",
    input: sessionOrTask,
    async run(app, input, call) {
      const known = await resolveSession(app, input, call);
      return readCheckout(known.session.worktree ?? startingDirectory(known), call);
    },
  }),

  'transcript page': operation({
    ...FOR_VIEWS,
    summary: 'A stretch of a conversation',
    input: place,
    run: (_app, input, { signal }) => readPage({ ...input, signal }),
  }),

  'transcript find': operation({
    ...FOR_VIEWS,
    summary: 'The nearest line of a conversation that holds some text',
    input: place.extend({ query: z.string().min(1) }),
    run: (_app, input, { signal }) => findText({ ...input, signal }, input.query),
  }),

  'transcript subagent': operation({
    ...FOR_VIEWS,
    summary: 'The transcript of the subagent that a call started',
    input: z.object({ file, callId: z.string(), agentId: z.string().optional() }),
    run: (_app, input) => subagentFile(input.file, input.callId, input.agentId),
  }),

  'transcript wait': operation({
    ...FOR_VIEWS,
    summary: "Wait a while for a transcript's size to change, and return it",
    input: z.object({ file, size: z.int().nullable() }),
    async run(_app, input, { signal }) {
      const written = new Signal();
      const stop = watchDirectory(dirname(input.file), (name) => {
        if (!name || name === basename(input.file)) written.emit();
      });
      await written.until(() => sizeOf(input.file) !== input.size, LOOK_AGAIN_MS, signal).finally(stop);
      return sizeOf(input.file);
    },
  }),
};
