import { randomBytes } from 'node:crypto';
import { type Caller, callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { excerpt } from '../../core/text.ts';
import { bypassesPermissions } from '../access/bypass.ts';
import type { App } from '../app.ts';
import { type Delivery, requireText, sendMessage } from '../tasks/send.ts';
import { resolveTask, type Task } from '../tasks/task.ts';
import { holdMessage } from './held.ts';
import { fromAgent, senderName } from './wording.ts';

/** Besides those that it drives, an agent may message the task that made it. */
export function resolveRecipient(app: App, reference: string, caller: Caller): Task {
  const maker = app.tasks.get(app.tasks.get(callingAgent(caller) ?? 0)?.createdBy ?? 0);
  return maker && String(maker.id) === reference ? maker : resolveTask(app, reference, caller);
}

/** Sends the caller's own words: a person's as they are, and an agent's as an agent's. */
export async function sendAsCaller(app: App, task: Task, words: string, waitMs: number, call: Call): Promise<Delivery> {
  const sender = callingAgent(call.caller);
  if (sender === null) return sendMessage(app, task, words, waitMs, call);
  if (sender === task.id) throw new BoughError('An agent may not message itself; name another task.');
  requireText(words);
  // Claude Code drops a message that is the same as the last, so each has an id.
  const text = fromAgent(app, sender, randomBytes(3).toString('hex'), words);
  if (!bypassesPermissions(task)) return sendMessage(app, task, text, waitMs, call, { isFromPeer: true });
  const summary = `From ${senderName(app, sender)}: ${excerpt(words, 200)}`;
  return { confirmed: false, held: holdMessage(app, task, { sender, summary, text }) };
}

export function describeDelivery({ confirmed, queued, held }: Delivery): string {
  if (held) return `That agent bypasses permissions, so the message waits in the user's inbox, as ${held}.`;
  if (queued) return 'Queued; the agent takes it as soon as it can.';
  return confirmed ? 'Sent.' : 'Typed into its pane; this agent cannot confirm it.';
}
