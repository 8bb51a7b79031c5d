import { type AgentSummary, isBlocked } from '../../core/model.ts';
import { describeStatus } from '../activity/describe.ts';
import type { App } from '../app.ts';
import type { Task } from '../tasks/task.ts';
import type { Entry, Pending } from './entries.ts';

function reasonFor({ status }: Task): string {
  if (status.activity === 'needs-trust') return 'bough never answers a trust dialog.';
  if (status.ask?.subagent) return 'A subagent is asking.';
  return status.hasHooks ? 'This dialog takes no answer from outside.' : 'This agent runs without hooks.';
}

function dialogEntry(
  owner: string,
  task: number | null,
  { since, waitingFor, detail }: Pick<AgentSummary, 'since' | 'waitingFor' | 'detail'>,
  elsewhere: string,
): Entry {
  const id = `d${owner}-${since.toString(36).slice(-5)}`;
  const content: Entry['content'] = [{ type: 'text', text: detail }];
  return {
    id,
    task,
    kind: waitingFor ?? 'dialog',
    summary: detail,
    since,
    content,
    questions: [],
    always: null,
    elsewhere,
  };
}

/** Dialogs that no hook is holding, which can only be jumped to. */
export function otherDialogs(app: App): Pending[] {
  const holders = new Set([...app.heldRequests].map(({ task }) => task));
  const tasks = app.tasks
    .all()
    .filter((task) => isBlocked(task.status.activity) && (!holders.has(task) || task.status.ask?.subagent))
    .map((task) => ({ entry: dialogEntry(String(task.id), task.id, describeStatus(task.status), reasonFor(task)) }));
  const sessions = app.sessions
    .list()
    .filter(({ activity }) => isBlocked(activity))
    .map((session) => ({
      entry: dialogEntry(`p${session.pid}`, null, session, 'This session was started by hand.'),
      session: session.pid,
    }));
  return [...tasks, ...sessions];
}
