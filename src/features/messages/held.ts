import { BoughError, messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import type { App } from '../app.ts';
import { type Pending, pendingMessage } from '../inbox/entries.ts';
import { sendMessage, UnconfirmedError } from '../tasks/send.ts';
import { labelOf, type Task } from '../tasks/task.ts';

const MAX_HELD_PER_TASK = 10;

/** An agent's message to one that bypasses permissions, until the person has decided. */
export interface Held {
  id: number;
  recipient: number;
  sender: number;
  at: number;
  summary: string;
  /** As it would be delivered. */
  text: string;
}

/** Returns its id in the inbox. */
export function holdMessage(app: App, task: Task, message: Pick<Held, 'sender' | 'summary' | 'text'>): string {
  if (app.heldMessages.all().filter(({ recipient }) => recipient === task.id).length >= MAX_HELD_PER_TASK) {
    throw new BoughError(`Not sent: ${MAX_HELD_PER_TASK} messages to ${labelOf(task)} already wait for the user.`);
  }
  return `m${app.heldMessages.insert({ ...message, recipient: task.id, at: Date.now() }).id}`;
}

/** It is typed in, under its header: Claude Code may hold a peer's message for a second approval. */
async function deliver(app: App, held: Held, task: Task, call: Call): Promise<void> {
  app.heldMessages.delete(held);
  try {
    await sendMessage(app, task, held.text, 0, call);
  } catch (error) {
    if (!(error instanceof UnconfirmedError)) app.heldMessages.insert(held);
    throw error;
  }
}

async function refuse(app: App, held: Held, reason: string, call: Call): Promise<void> {
  app.heldMessages.delete(held);
  const sender = app.tasks.get(held.sender);
  if (!sender || !reason.trim()) return;
  const text = `I did not let your message through to task ${held.recipient}: ${reason}`;
  await sendMessage(app, sender, text, 0, call).catch((error) =>
    call.notice(`Its sender was not told. ${messageOf(error)}`),
  );
}

export function heldMessages(app: App): Pending[] {
  return app.heldMessages.all().flatMap((held) => {
    const task = app.tasks.get(held.recipient);
    if (!task || task.archived) return [];
    return pendingMessage({
      ...{ id: `m${held.id}`, task: task.id, since: held.at, summary: held.summary, text: held.text },
      allow: (call) => deliver(app, held, task, call),
      deny: (reason, call) => refuse(app, held, reason, call),
    });
  });
}
