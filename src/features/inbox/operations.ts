import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import type { Answer } from '../../core/requests.ts';
import { excerpt } from '../../core/text.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { answerFrom, checkAnswer } from './answers.ts';
import type { Entry, Pending } from './entries.ts';
import { describeAnswer } from './format.ts';
import { allPending } from './sources.ts';

export interface ListedEntry extends Entry {
  /** The task's, or the session's. */
  title: string;
  /** The process of a session that was started by hand. */
  pid: number | null;
}

export interface Answered extends Pick<Entry, 'id' | 'task' | 'kind' | 'summary'> {
  answer: Answer;
  /** The answer in a sentence. */
  outcome: string;
}

const request = z.string().min(1).describe('Its id, from bough inbox').meta({ value: 'request' });

const answerSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('allow'), always: z.boolean() }),
  z.object({ type: z.literal('deny'), reason: fields.text('Why') }),
  z.object({ type: z.literal('reply'), replies: z.array(fields.text('An answer')) }),
]);

function listed(app: App, { entry, session }: Pending): ListedEntry {
  const owner = session ? app.sessions.list().find(({ pid }) => pid === session) : app.tasks.get(entry.task ?? 0);
  return { ...entry, title: owner?.title ?? '', pid: session ?? null };
}

function findPending(app: App, id: string): Pending {
  const pending = allPending(app).find(({ entry }) => entry.id === id);
  if (pending) return pending;
  throw new BoughError(`No request "${excerpt(id, 40)}" is waiting; it may have been answered. See bough inbox.`);
}

async function settle(app: App, id: string, answerFor: (entry: Entry) => Answer, call: Call): Promise<Answered> {
  // The person may have answered in the agent's own dialog a moment ago.
  await app.sessionFiles.reread();
  app.sessions.reconcile();
  const pending = findPending(app, id);
  const { task, kind, summary, elsewhere } = pending.entry;
  if (!pending.settle) throw new BoughError(`${elsewhere} Answer it in its pane${task ? `: bough open ${task}` : '.'}`);
  const answer = answerFor(pending.entry);
  checkAnswer(pending.entry, answer);
  await pending.settle(answer, call);
  return { id, task, kind, summary, answer, outcome: describeAnswer(answer) };
}

export const inboxOperations = {
  answer: operation({
    summary: 'Allow, deny or reply to a request in the inbox',
    input: z.object({
      request,
      answer: fields
        .text('allow, deny, an option of a question, or your own words; for anything but a question, those deny it')
        .refine((text) => !!text.trim(), 'must not be empty'),
      more: z.array(fields.text('')).default([]).describe('The reason after deny, or answers to further questions'),
      always: fields.flag('With allow: do not ask again in this session, by the rule that the agent offers'),
    }),
    positionals: ['request', 'answer', 'more'],
    callers: 'person',
    run: (app, { request, answer, more, always }, call) =>
      settle(app, request, (entry) => answerFrom(entry, [answer.trim(), ...more], always), call),
    text: ({ outcome }) => outcome,
  }),

  'inbox entries': operation({
    summary: 'Everything that waits for the person, oldest first',
    input: z.object({}),
    callers: 'person',
    hidden: true,
    readOnly: true,
    run: (app) => allPending(app).map((pending) => listed(app, pending)),
  }),

  'inbox entry': operation({
    summary: 'One request',
    input: z.object({ request }),
    callers: 'person',
    hidden: true,
    readOnly: true,
    run: (app, { request }) => listed(app, findPending(app, request)),
  }),

  'inbox answer': operation({
    summary: 'Answer a request with what was chosen in the view',
    input: z.object({ request, answer: answerSchema }),
    callers: 'person',
    hidden: true,
    run: (app, { request, answer }, call) => settle(app, request, () => answer, call),
  }),
};
