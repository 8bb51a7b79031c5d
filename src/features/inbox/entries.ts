import type { WaitingFor } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import type { Answer, Offer, Passage, Question } from '../../core/requests.ts';
import type { App } from '../app.ts';

/** Something that waits for the person, as `bough inbox --json` prints it. */
export interface Entry {
  /** Names this one request, and never a later one. */
  id: string;
  /** Null for a session that was started by hand. */
  task: number | null;
  kind: WaitingFor | 'message' | 'landing';
  /** One line. */
  summary: string;
  /** When it began to wait, in milliseconds since the epoch. */
  since: number;
  /** All that the person is deciding on. */
  content: Passage[];
  questions: Question[];
  /** What allowing it for the rest of the session would let through. */
  always: Offer | null;
  /** Why it can be answered only in the agent's own pane; null if it can be answered here. */
  elsewhere: string | null;
}

export interface Pending {
  entry: Entry;
  /** The process of a session that was started by hand. */
  session?: number;
  /** Carries the answer out, or throws. Once it has begun, the source must not list the entry again. */
  settle?(answer: Answer, call: Call): void | Promise<void>;
}

/** Lists what one feature has waiting, from memory. It is registered in `sources.ts`, and emits `app.changed`. */
export type Source = (app: App) => Pending[];

/** A message that reaches its recipient only if the person allows it. */
export interface HeldMessage {
  /** Such as `m12`. Ids that start with `r` or `d` are taken. */
  id: string;
  /** The recipient. */
  task: number;
  since: number;
  summary: string;
  text: string;
  allow(call: Call): void | Promise<void>;
  /** The reason may be empty. */
  deny(reason: string, call: Call): void | Promise<void>;
}

export function pendingMessage({ id, task, since, summary, text, allow, deny }: HeldMessage): Pending {
  const content: Passage[] = [{ type: 'text', text }];
  return {
    entry: { id, task, kind: 'message', summary, since, content, questions: [], always: null, elsewhere: null },
    settle: (answer, call) => (answer.type === 'deny' ? deny(answer.reason, call) : allow(call)),
  };
}
