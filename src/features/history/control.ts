import { existsSync } from 'node:fs';
import { poll } from '../../core/async.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import { isLive } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import type { Job } from '../../drivers/agents/claude/background.ts';
import { walk } from '../../drivers/agents/claude/conversation.ts';
import { postToPeer } from '../../drivers/agents/claude/peer.ts';
import type { LiveSession } from '../../drivers/agents/claude/sessions.ts';
import { claudeConversation } from '../../drivers/agents/registry.ts';
import { captureScreen, submitText } from '../../drivers/mux/tmux/panes.ts';
import { run } from '../../drivers/process.ts';
import { isSameProcess, signalProcess } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';
import { stopAgent, withTask } from '../tasks/lifecycle.ts';
import { requireText, sendMessage } from '../tasks/send.ts';
import { type Known, nameOf } from './sessions.ts';
import { claudeEnvironment } from './window.ts';

const EXIT_GRACE_MS = 10_000;
const TAKE_UP_MS = 3000;

async function tellSupervisor(app: App, verb: 'stop' | 'rm', job: Job, call: Call): Promise<void> {
  await run('claude', [verb, job.id], { env: await claudeEnvironment(app, job.directory, call) });
}

export async function stopSession(app: App, known: Known, call: Call): Promise<void> {
  const { task, job, process } = known;
  if (task && isLive(task.status.activity)) return withTask(app, task, () => stopAgent(app, task));
  if (!process) throw new BoughError(`${nameOf(known)} is not running.`);
  const hasEnded = (): boolean => !isSameProcess(process.pid, process.startTime);
  // The supervisor would start a killed session again.
  if (job) await tellSupervisor(app, 'stop', job, call);
  else if (!hasEnded()) signalProcess(process.pid, 'SIGTERM');
  if (!(await poll(hasEnded, EXIT_GRACE_MS, 20))) {
    throw new BoughError(`${nameOf(known)} (pid ${process.pid}) would not end; look at its terminal.`);
  }
  await app.sessionFiles.reread();
}

/** Takes a background session off Claude's list. Its conversation stays. */
export async function removeJob(app: App, known: Known, call: Call): Promise<void> {
  const { job, process, session } = known;
  if (!job) throw new BoughError(`${nameOf(known)} is not a background session; bough deletes no transcript.`);
  const worktree = job.worktree ?? (session.worktree?.includes('/.claude/worktrees/') ? session.worktree : null);
  if (worktree && existsSync(worktree)) {
    throw new BoughError(
      `Claude would delete the worktree ${abbreviateHome(worktree)} with it, for good. ` +
        `First move that to the trash: bough sessions rm-worktree ${job.id}`,
    );
  }
  if (process) await stopSession(app, known, call);
  await tellSupervisor(app, 'rm', job, call);
  app.changed.emit();
}

export async function hasDraft(app: App, { pid }: LiveSession): Promise<boolean> {
  const located = app.sessions.locate(pid);
  const screen = located && (await captureScreen(located.server.tmux, located.pane.id));
  return !!screen && claudeConversation.readInputBox(screen) === 'draft';
}

/** `peer`: Claude is told that the message comes from another session. */
export type Route = 'typed' | 'peer';

/** With no hook of bough's to hold back a dialog, a session is typed into only while it rests at an empty prompt. */
async function sendByHand(app: App, known: Known, text: string): Promise<Route> {
  const current = (): LiveSession | undefined =>
    app.sessionFiles.all().find(({ sessionId }) => sessionId === known.session.id);
  const located = known.process && app.sessions.locate(known.process.pid);
  const screen = located && (await captureScreen(located.server.tmux, located.pane.id));
  await app.sessionFiles.reread();
  const process = current();
  const refuse = (reason: string): BoughError => new BoughError(`Not sent: ${reason}.`);
  if (!process) throw refuse(`${nameOf(known)} is not running; resume it first`);
  if (!process.state) throw refuse('it is still starting');
  if (process.state === 'waiting') throw refuse('it is waiting for an answer; give that in its pane');
  if (!screen || process.state !== 'idle') {
    if (!process.peerSocket) throw refuse(screen ? 'it is working; wait for its turn to end' : 'it is outside tmux');
    await postToPeer(process.peerSocket, text).catch((error) => {
      throw refuse(`it cannot be reached (${messageOf(error)})`);
    });
    return 'peer';
  }
  const box = claudeConversation.readInputBox(screen);
  if (box === 'draft') throw refuse('there is an unsent draft in its prompt box');
  if (box === 'hidden') throw refuse('its prompt box is not showing');
  const message = claudeConversation.asPlainMessage(text);
  if (!(await submitText(located.server.tmux, located.pane.id, message, screen.cursor))) {
    throw refuse('someone is typing in its pane');
  }
  // The next message must not find it looking idle still.
  await app.sessionFiles.changed.until(() => current()?.changedAt !== process.changedAt, TAKE_UP_MS);
  return 'typed';
}

export async function sendToSession(app: App, known: Known, text: string, call: Call): Promise<Route> {
  requireText(text);
  const { task, process, session } = known;
  if (!task || (process && !isLive(task.status.activity))) {
    return app.taskQueue.run(session.id, () => sendByHand(app, known, text));
  }
  await sendMessage(app, task, text, 0, call);
  return 'typed';
}

/** The link that Claude gave when Remote Control was last turned on in this run. */
export async function remoteUrlOf(known: Known, { signal }: Call): Promise<string> {
  const { session, process } = known;
  if (!process) throw new BoughError(`${nameOf(known)} is not running; resume it first.`);
  for await (const { entries } of session.file ? walk({ file: session.file, direction: 'backward', signal }) : []) {
    const [entry] = entries;
    if (entry?.at && entry.at < (process.startedAt ?? 0)) break;
    if (entry?.remoteUrl) return entry.remoteUrl;
  }
  throw new BoughError(
    `Remote Control is off in ${nameOf(known)}; run /remote-control in it, which needs a subscription.`,
  );
}
