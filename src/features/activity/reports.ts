import { BoughError } from '../../core/errors.ts';
import { parseStatusLine } from '../../drivers/agents/claude/events.ts';
import { configDirectory, configDirectoryOf } from '../../drivers/agents/claude/sessions.ts';
import { HeldHook } from '../../drivers/agents/held-hook.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import { startTimeOf } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';
import { holdRequest } from '../inbox/held.ts';
import { noteLimit } from '../scheduling/holds.ts';
import { noteSetup } from '../setup/companions.ts';
import { setupReport } from '../setup/steps.ts';
import { noteRateLimits } from '../usage/report.ts';
import { isLate } from './tracker.ts';

/** One file from the spool: a line `<kind> <task> <run> <value>`, then a payload. */
export interface SpoolEntry {
  header: string;
  payload: string;
  at: number;
}

/** Applies what an agent's hook, status line or launcher wrote. Throws if it is malformed. */
export function receive(app: App, entry: SpoolEntry): void {
  if (/^ask(-again)? /.test(entry.header)) receiveRequest(app, entry);
  else record(app, entry);
}

/** Its hook is waiting, and is let go whatever keeps the request from being held. */
function receiveRequest(app: App, entry: SpoolEntry): void {
  const [kind, taskId, token, name = ''] = entry.header.split(' ');
  const hook = HeldHook.open(app.paths.run, name);
  let isHeld = false;
  try {
    if (kind === 'ask') record(app, { ...entry, header: `hook ${taskId} ${token}` });
    const task = app.tasks.get(Number(taskId));
    if (!hook || !task || task.run?.token !== token) return;
    const arrival = { hook, payload: JSON.parse(entry.payload), at: entry.at, isTakenOver: kind === 'ask-again' };
    isHeld = holdRequest(app, task, arrival);
  } finally {
    if (!isHeld) hook?.release();
  }
}

function record(app: App, { header, payload, at }: SpoolEntry): void {
  const [kind, taskId, token, value] = header.split(' ');
  if (!taskId || !token) throw new BoughError('it has no header');
  const task = app.tasks.get(Number(taskId));
  const run = task?.run;
  if (kind === 'setup' && task?.uid === token) noteSetup(app, task, setupReport.parse(JSON.parse(payload)));
  // A late word from a removed task, or from before a restart.
  if (!task || run?.token !== token) return;
  const number = value ? Number(value) : null;

  switch (kind) {
    case 'start':
      if (number) app.tasks.update(task, { run: { ...run, pid: number, startTime: startTimeOf(number) } });
      app.sessionFiles.watch(configDirectory({ ...app.env, CLAUDE_CONFIG_DIR: payload.trim() }), task.searchPath);
      return;
    case 'exit':
      app.tracker.apply(task, { type: 'exit', code: number }, at);
      return;
    case 'status-line': {
      const { sessionId, contextUsed, limitedUntil, limits } = parseStatusLine(JSON.parse(payload));
      noteRateLimits(app, limits);
      if (limitedUntil) noteLimit(app, limitedUntil);
      if (sessionId === task.status.sessionId) app.tasks.update(task, { contextUsed });
      return;
    }
    case 'hook': {
      const event = agentFor(task.agent).driver.conversation?.parseEvent(JSON.parse(payload));
      if (!event) return;
      // The session file's changes in the meantime are lost, so a backlog is followed by its hooks alone.
      const isBacklog = isLate(at);
      if (isBacklog) app.tracker.apply(task, { type: 'report', report: null }, at);
      app.tracker.apply(task, { type: 'hook', event }, at);
      const isFirstWord = number && !run.sessionPid && event.sessionId === task.status.sessionId;
      if (isFirstWord) app.tasks.update(task, { run: { ...run, sessionPid: number } });
      const mode = event.sessionId === task.status.sessionId && !event.subagent && event.mode;
      if (mode && task.run && mode !== task.run.mode) app.tasks.update(task, { run: { ...task.run, mode } });
      // A wrapper script may have chosen a config directory of its own.
      const directory = event.type === 'session-start' && configDirectoryOf(event.transcript ?? '');
      if (directory) app.sessionFiles.watch(directory, task.searchPath);
      // The file may have named a new session before the hook did.
      if (isBacklog || event.type === 'session-start')
        app.background('Reading session files', app.sessionFiles.reread());
      return;
    }
    default:
      throw new BoughError(`"${kind}" is not a kind of report`);
  }
}
