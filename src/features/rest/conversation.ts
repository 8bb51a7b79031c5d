import { constants, existsSync, statSync, utimesSync } from 'node:fs';
import { cp, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { KeyedQueue } from '../../core/async.ts';
import { isLive } from '../../core/model.ts';
import { taskDirectory } from '../../core/paths.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';

const copying = new KeyedQueue();

/** Claude deletes transcripts after 30 days, so a task that is not running has a copy of its own. */
function copyOf(app: App, task: Task): string {
  return join(taskDirectory(app.paths, task.id), 'conversations', `${task.status.sessionId}.jsonl`);
}

/** Subagents' transcripts and large tool results are in a directory of the same name. */
export async function copyTranscript(from: string, to: string): Promise<void> {
  const sidecar = (file: string): string => file.replace(/\.jsonl$/, '');
  const mode = constants.COPYFILE_FICLONE;
  await cp(from, `${to}.part`, { mode });
  await rename(`${to}.part`, to);
  if (sidecar(from) !== from && existsSync(sidecar(from)))
    await cp(sidecar(from), sidecar(to), { recursive: true, mode });
}

/** A conversation in which nothing was said has no transcript, and cannot be resumed. */
export function canResume(app: App, task: Task): boolean {
  const { sessionId, transcript } = task.status;
  return !!sessionId && !!transcript && (existsSync(transcript) || existsSync(copyOf(app, task)));
}

export function keepConversation(app: App, task: Task): Promise<void> {
  return copying.run(task.uid, async () => {
    const sizeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.size;
    const { transcript } = task.status;
    const copy = copyOf(app, task);
    if (transcript && existsSync(transcript) && sizeOf(transcript) !== sizeOf(copy))
      await copyTranscript(transcript, copy);
  });
}

/** Makes sure that the agent will find the task's conversation. Returns its id, or null if there is none. */
export function readyConversation(app: App, task: Task): Promise<string | null> {
  return copying.run(task.uid, async () => {
    const { sessionId, transcript } = task.status;
    if (!transcript || !canResume(app, task)) return null;
    if (!existsSync(transcript)) await copyTranscript(copyOf(app, task), transcript);
    // Claude clears out old transcripts as it starts.
    utimesSync(transcript, new Date(), new Date());
    return sessionId;
  });
}

export function followConversations(app: App): void {
  const keep = (task: Task): void => app.background('Copying a conversation', keepConversation(app, task));
  app.tracker.transitioned.on(({ task }) => isLive(task.status.activity) || keep(task));
}
