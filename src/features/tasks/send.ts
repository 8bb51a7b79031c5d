import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { delay } from '../../core/async.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import { isBlocked, isLive } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { taskDirectory } from '../../core/paths.ts';
import { printable } from '../../core/text.ts';
import type { Conversation } from '../../drivers/agents/agent.ts';
import { postToPeer } from '../../drivers/agents/claude/peer.ts';
import { agentFor, claudeConversation } from '../../drivers/agents/registry.ts';
import { writeAtomically } from '../../drivers/files.ts';
import { captureScreen, submitText } from '../../drivers/mux/tmux/panes.ts';
import { describeStatus } from '../activity/describe.ts';
import { isAgentRunning } from '../activity/liveness.ts';
import type { App } from '../app.ts';
import { peerSocketOf } from '../messages/address.ts';
import { startTask, withTask } from './lifecycle.ts';
import { labelOf, type Task } from './task.ts';

const STARTUP_PATIENCE_MS = 45_000;
/** The screen can be caught between two frames. */
const REDRAW_PATIENCE_MS = 1500;
const QUEUE_PATIENCE_MS = 5000;
const CONFIRM_MS = 15_000;
const RETRY_MS = 150;

interface Obstacle {
  reason: string;
  /** How long it is worth waiting for, unasked. */
  patienceMs: number;
}

export interface Delivery {
  /** The agent's own hook reported the message. Agents without hooks cannot. */
  confirmed: boolean;
  /** The agent has it, and is busy. */
  queued?: boolean;
  /** Its id in the inbox, where it waits for approval. */
  held?: string;
}

/** The message may have arrived, so it must not be sent again unseen. */
export class UnconfirmedError extends BoughError {}

export function requireText(text: string): void {
  if (!printable(text).trim()) throw new BoughError('The message is empty.', 'usage');
}

/** Each task's messages that have yet to go, oldest first. */
const queues = new WeakMap<Task, Set<symbol>>();

/** Delivers a message exactly once, after any sent before it, or says why it did not. */
export async function sendMessage(
  app: App,
  task: Task,
  text: string,
  waitMs: number,
  call: Call,
  { isFromPeer = false }: { isFromPeer?: boolean } = {},
): Promise<Delivery> {
  requireText(text);
  const queue = queues.get(task) ?? new Set();
  const ticket = Symbol();
  queues.set(task, queue.add(ticket));
  try {
    // This also waits out a start or a restart that is under way.
    await withTask(app, task, async () =>
      task.status.activity === 'sleeping' ? startTask(app, task, call) : undefined,
    );
    return await keepTrying(task, waitMs, call, async () => {
      app.drainSpool();
      const socket = isFromPeer && task.status.activity !== 'starting' && peerSocketOf(app, task);
      if (socket) return postAsPeer(app, task, socket, text);
      // The status costs nothing to read, so a long wait for a dialog starts no process.
      return (
        obstacleIn(task) ?? obstacleAhead([...queue].indexOf(ticket)) ?? attemptDelivery(app, task, text, isFromPeer)
      );
    });
  } finally {
    queue.delete(ticket);
  }
}

async function keepTrying(
  task: Task,
  waitMs: number,
  call: Call,
  attempt: () => Promise<Delivery | Obstacle>,
): Promise<Delivery> {
  const deadline = Date.now() + waitMs;
  let held = { reason: '', since: 0 };
  while (!call.signal.aborted) {
    const result = await attempt();
    if ('confirmed' in result) return result;
    if (result.reason !== held.reason) {
      held = { reason: result.reason, since: Date.now() };
      if (waitMs) call.notice(`Waiting: ${result.reason}.`);
    }
    if (Date.now() >= Math.max(deadline, held.since + result.patienceMs)) {
      const advice = call.caller.fromTmux ? '' : ` See to it with bough open ${task.id}, or pass --wait.`;
      throw new BoughError(`Not sent: ${result.reason}.${advice}`);
    }
    await delay(RETRY_MS);
  }
  throw new BoughError('Not sent: cancelled.');
}

async function postAsPeer(app: App, task: Task, socket: string, text: string): Promise<Delivery> {
  const canConfirm = task.status.activity === 'idle' && task.status.hasHooks;
  const confirmation = canConfirm ? expectSubmit(app, task, claudeConversation, text) : null;
  await postToPeer(socket, text).catch((error) => {
    confirmation?.cancel();
    throw new BoughError(`Not sent: the agent of ${labelOf(task)} cannot be reached (${messageOf(error)}); try again.`);
  });
  return (await confirmation?.seen) ? { confirmed: true } : { confirmed: false, queued: true };
}

async function attemptDelivery(app: App, task: Task, text: string, isFromPeer: boolean): Promise<Delivery | Obstacle> {
  // A session file means that Claude Code is in the pane, whatever command started it.
  const conversation =
    agentFor(task.agent).driver.conversation ?? (task.status.report ? claudeConversation : undefined);
  await app.servers.lastOf(task)?.refresh();
  if (!app.tasks.get(task.id)) throw new BoughError(`Not sent: ${labelOf(task)} has been removed.`);
  // While this file exists the agent's hook holds back its next tool, so no question can open and take the paste.
  // It names this daemon, so that one left by a crash holds nothing.
  const hold = join(taskDirectory(app.paths, task.id), 'hold');
  writeAtomically(hold, `${process.pid}\n`);
  try {
    const { server, pane } = app.servers.agentPane(task) ?? {};
    const screen = server && pane && conversation ? await captureScreen(server.tmux, pane.id) : undefined;
    app.drainSpool();
    if (!server || !pane || !isLive(task.status.activity) || !task.run || !isAgentRunning(task.run)) {
      throw new BoughError(
        `Not sent: the agent of ${labelOf(task)} is not running; start it with bough wake ${task.id}.`,
      );
    }
    const obstacle = obstacleIn(task) ?? (screen && obstacleOn(conversation?.readInputBox(screen)));
    if (obstacle) return obstacle;
    // An agent that has just started names its socket a moment after its first hook.
    if (isFromPeer) await app.sessionFiles.reread();
    if (isFromPeer && peerSocketOf(app, task))
      return { reason: 'the agent is still starting', patienceMs: REDRAW_PATIENCE_MS };

    const message = conversation?.asPlainMessage(text) ?? printable(text);
    const confirmation = conversation && task.status.hasHooks ? expectSubmit(app, task, conversation, message) : null;
    if (!(await submitText(server.tmux, pane.id, message, screen?.cursor))) {
      confirmation?.cancel();
      return { reason: 'someone is typing in its pane', patienceMs: REDRAW_PATIENCE_MS };
    }
    if (!confirmation || (await confirmation.seen)) return { confirmed: !!confirmation };
    throw new UnconfirmedError(
      `The message was typed into ${labelOf(task)}, but the agent did not confirm it; look at its pane before sending again.`,
    );
  } finally {
    rmSync(hold, { force: true });
  }
}

function obstacleIn({ status }: Task): Obstacle | undefined {
  if (status.activity === 'starting') return { reason: 'the agent is still starting', patienceMs: STARTUP_PATIENCE_MS };
  if (isBlocked(status.activity)) {
    return { reason: `the agent is waiting for an answer (${describeStatus(status).detail})`, patienceMs: 0 };
  }
  if (!status.tools.some((tool) => tool.opensDialog)) return undefined;
  return { reason: 'the agent is about to ask something', patienceMs: REDRAW_PATIENCE_MS };
}

/** The reason changes as the queue moves, so patience runs out only behind a message that is stuck. */
function obstacleAhead(count: number): Obstacle | undefined {
  if (!count) return undefined;
  const reason = count === 1 ? 'an earlier message is still waiting' : `${count} earlier messages are still waiting`;
  return { reason, patienceMs: QUEUE_PATIENCE_MS };
}

function obstacleOn(box: 'empty' | 'draft' | 'hidden' | undefined): Obstacle | undefined {
  if (box === 'draft') return { reason: 'there is an unsent draft in its prompt box', patienceMs: REDRAW_PATIENCE_MS };
  return box === 'hidden' ? { reason: 'its prompt box is not showing', patienceMs: REDRAW_PATIENCE_MS * 2 } : undefined;
}

function expectSubmit(
  app: App,
  task: Task,
  conversation: Conversation,
  message: string,
): { seen: Promise<boolean>; cancel: () => void } {
  const cancel = new AbortController();
  const stopWatching = app.tracker.transitioned.on(() => isLive(task.status.activity) || cancel.abort());
  const seen = app.tracker.hooked.until(
    (hook) =>
      hook?.task === task && hook.event.type === 'prompt' && conversation.isSameMessage(message, hook.event.text),
    CONFIRM_MS,
    cancel.signal,
  );
  return { seen: seen.finally(stopWatching), cancel: () => cancel.abort() };
}
