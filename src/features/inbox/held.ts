import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { BoughError } from '../../core/errors.ts';
import type { Answer } from '../../core/requests.ts';
import type { AgentEvent, AgentRequest } from '../../drivers/agents/agent.ts';
import type { HeldHook } from '../../drivers/agents/held-hook.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';
import type { Pending } from './entries.ts';

/** A new request is kept this long with no sign of its dialog, since the session file lags behind the hook. */
const GRACE_MS = 3000;

/** A request whose hook is waiting for a decision. */
export interface HeldRequest {
  id: string;
  task: Task;
  run: string | undefined;
  since: number;
  ask: Extract<AgentEvent, { type: 'ask' }>;
  request: AgentRequest;
  hook: HeldHook;
}

export interface Arrival {
  hook: HeldHook;
  payload: unknown;
  at: number;
  /** An earlier daemon held it. */
  isTakenOver: boolean;
}

/** Keeps a hook waiting, if its request is one that the inbox can answer. Returns whether it does. */
export function holdRequest(app: App, task: Task, { hook, payload, at, isTakenOver }: Arrival): boolean {
  const { conversation } = agentFor(task.agent).driver;
  const ask = conversation?.parseEvent(payload);
  if (ask?.type !== 'ask' || ask.subagent || ask.sessionId !== task.status.sessionId) return false;
  const since = isTakenOver ? hook.startedAt : at;
  if (isTakenOver && !hasWaitedFor(task, ask.label, since)) return false;
  const request = conversation?.readRequest?.(payload);
  if (!request || !hook.hold()) return false;
  const id = `r${hash('sha256', hook.name).slice(0, 6)}`;
  app.heldRequests.add({ id, task, run: task.run?.token, since, ask, request, hook });
  setTimeout(() => releaseSettled(app), since + GRACE_MS + 10 - Date.now());
  app.changed.emit();
  return true;
}

function hasWaitedFor({ status }: Task, label: string | undefined, since: number): boolean {
  const isInFlight = status.ask?.label === label || status.tools.some((tool) => tool.label === label);
  return status.activity === 'waiting' && status.since <= since + GRACE_MS && isInFlight;
}

function hasDialog({ status }: Task): boolean {
  return status.activity === 'waiting' || status.report?.state === 'waiting';
}

function release(app: App, isOver: (held: HeldRequest) => boolean): void {
  const over = [...app.heldRequests].filter(isOver);
  for (const held of over) {
    app.heldRequests.delete(held);
    held.hook.release();
  }
  if (over.length) app.changed.emit();
}

/** An approval in the agent's own dialog fires no hook, and leaves ours running. */
function releaseSettled(app: App): void {
  release(app, ({ task, run, since }) => {
    const isGone = !app.tasks.get(task.id) || task.run?.token !== run || task.status.phase === 'exited';
    return isGone || (!hasDialog(task) && Date.now() - since >= GRACE_MS);
  });
}

function isEndedBy({ ask, request }: HeldRequest, event: AgentEvent): boolean {
  if (event.subagent) return false;
  if (event.type !== 'tool-end') return /^(tools-settled|turn-|session-)/.test(event.type);
  // Tools that run side by side each ask for themselves. A question or a plan comes back with its input changed.
  return event.label === ask.label && (ask.kind !== 'permission' || isDeepStrictEqual(event.input, request.input));
}

export function followRequests(app: App): void {
  app.changed.on(() => app.heldRequests.size && releaseSettled(app));
  app.tracker.hooked.on(({ task, event }) => release(app, (held) => held.task === task && isEndedBy(held, event)));
}

async function decide(app: App, held: HeldRequest, answer: Answer): Promise<void> {
  const { task, hook, request } = held;
  app.heldRequests.delete(held);
  const isTaken = await hook.decide(request.decision(answer));
  if (isTaken) {
    const { kind, question, label } = [...app.heldRequests].find((other) => other.task === task)?.ask ?? {};
    app.tracker.apply(task, { type: 'decided', next: kind ? { kind, question: question ?? '', label } : null });
  }
  app.changed.emit();
  if (!isTaken) throw new BoughError(`The agent no longer takes an answer from here; use bough open ${task.id}.`);
}

export function heldRequests(app: App): Pending[] {
  return [...app.heldRequests]
    .filter(({ task }) => hasDialog(task))
    .map((held) => {
      const { id, task, since, ask, request } = held;
      const { content, questions, always } = request;
      const about = { id, task: task.id, kind: ask.kind, summary: ask.question, since };
      return {
        entry: { ...about, content, questions, always, elsewhere: null },
        settle: (answer) => decide(app, held, answer),
      };
    });
}
