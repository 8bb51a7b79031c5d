import { BoughError } from '../../core/errors.ts';
import { isLive } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import type { App } from '../app.ts';
import { canResume } from '../rest/conversation.ts';
import { endOfLog, logOf } from '../setup/steps.ts';
import { isMidTurn } from '../snapshots/rewind.ts';
import { startTask, withTask } from '../tasks/lifecycle.ts';
import { sendMessage } from '../tasks/send.ts';
import type { Task } from '../tasks/task.ts';
import type { Landing, Setback } from './landing.ts';

const DRAFT_PATIENCE_MS = 60_000;
const TURN_START_MS = 15_000;
const QUOTED_LINES = 40;
const QUOTED_CHARACTERS = 4000;

function requestFor(app: App, task: Task, { base }: Landing, { step, message }: Setback): string {
  const advice = {
    conflict: `Commit your work, rebase it onto the local branch ${base} and resolve the conflicts.`,
    verify: `That ran in a fresh checkout of your work on top of the local branch ${base}; rebase onto it if you cannot reproduce the failure. Fix the cause without weakening the check.`,
    commit: 'Fix what the hook objects to without bypassing it.',
  }[step];
  const output = endOfLog(app, task, 'landing', QUOTED_LINES).slice(-QUOTED_CHARACTERS);
  return [
    `bough could not land this task on ${base}. ${message}`,
    `${advice} Do not push, and do not change ${base}. bough tries again when your turn ends.`,
    ...(output ? [`The end of ${logOf(app, task, 'landing')}:\n${output.replace(/^/gm, '> ')}`] : []),
  ].join('\n\n');
}

/** Tells the agent what went wrong, and returns once it has set to work. */
export async function handToAgent(app: App, task: Task, landing: Landing, setback: Setback, call: Call): Promise<void> {
  if (!isLive(task.status.activity)) {
    if (!canResume(app, task)) throw new BoughError('it is not running, and has no conversation to resume.');
    await withTask(app, task, () => startTask(app, task, call));
  }
  const { confirmed } = await sendMessage(app, task, requestFor(app, task, landing, setback), DRAFT_PATIENCE_MS, call);
  if (!confirmed) await app.changed.until(() => isMidTurn(task), TURN_START_MS, call.signal);
}
