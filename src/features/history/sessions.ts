import { basename } from 'node:path';
import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { type Activity, isLive } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import type { HistorySession } from '../../core/sessions.ts';
import { excerpt, someOf } from '../../core/text.ts';
import { type Job, jobsIn } from '../../drivers/agents/claude/background.ts';
import { configDirectory, type LiveSession } from '../../drivers/agents/claude/sessions.ts';
import { describeStatus } from '../activity/describe.ts';
import type { App } from '../app.ts';
import { labelOf, resolveTask, type Task } from '../tasks/task.ts';
import { listIndexed, sourcesOf, withKnownPlaces } from './index.ts';
import { NO_NOTE, noteOfTask, type SessionFacts } from './notes.ts';

/** A session with everything that runs or owns it. */
export interface Known {
  session: HistorySession;
  facts: SessionFacts;
  process?: LiveSession;
  task?: Task;
  job?: Job;
}

function untranscribed(id: string, name: string, cwd: string, at: number): SessionFacts {
  const place = { cwd, repo: cwd, worktree: null, branch: null };
  const rest = { lastPrompt: '', version: null, isBehind: false, isSdk: false, ending: 'clean' } as const;
  return { id, title: excerpt(name || basename(cwd), 200), ...place, startedAt: at, updatedAt: at, ...rest };
}

function activityOf({ state }: LiveSession): Activity {
  return state === 'busy' ? 'working' : state === 'waiting' ? 'waiting' : state ? 'idle' : 'starting';
}

function liveness(
  app: App,
  { facts, process, task }: Omit<Known, 'session'>,
): Pick<HistorySession, 'state' | 'activity' | 'waitingFor' | 'pid' | 'pane'> {
  if (task && isLive(task.status.activity)) {
    const { activity, waitingFor } = describeStatus(task.status);
    const pane = app.servers.agentPane(task)?.pane.id ?? null;
    return { state: 'live', activity, waitingFor, pid: process?.pid ?? task.run?.pid ?? null, pane };
  }
  if (process) {
    const { pid, waitingFor = null } = process;
    const pane = app.sessions.locate(pid)?.pane.id ?? null;
    return { state: 'live', activity: activityOf(process), waitingFor, pid, pane };
  }
  const state = facts.ending === 'died' ? 'died' : 'ended';
  return { state, activity: task?.status.activity ?? 'stopped', waitingFor: null, pid: null, pane: null };
}

/** Every session that has a transcript, a process, a place in the background or a note; the latest first. */
export async function knownSessions(app: App, call: Call): Promise<Known[]> {
  app.sessionFiles.watch(configDirectory(call.caller.env), undefined);
  const directories = [...new Set(sourcesOf(app).directories)];
  for (const directory of directories) app.sessionFiles.watch(directory, undefined);
  const indexed = await listIndexed(app, { includeSdk: true, call });
  app.sessionFiles.check(Date.now());
  app.drainSpool();

  const processes = new Map(app.sessionFiles.all().map((process) => [process.sessionId, process]));
  const jobs = directories.flatMap(jobsIn);
  const jobOf = new Map(jobs.map((job) => [job.sessionId, job]));
  const notes = new Map(app.sessionNotes.entries());
  const tasks = new Map(app.tasks.all().map((task) => [task.status.sessionId, task]));
  const files = new Map(indexed.map(({ id, file }) => [id, file]));
  const others = [
    ...jobs.map(({ sessionId, name, cwd, updatedAt }) => untranscribed(sessionId, name, cwd, updatedAt)),
    ...[...processes.values()]
      .filter(({ isInteractive, job }) => isInteractive || job)
      .map(({ sessionId, name, cwd, startedAt }) => untranscribed(sessionId, name, cwd, startedAt ?? Date.now())),
    ...[...notes.values()].map(({ session }) => session),
  ];
  const all = new Map([...withKnownPlaces(app, others), ...indexed].map((facts) => [facts.id, facts]));

  const known = [...all.values()].map((facts): Known => {
    const { ending: _ending, ...shown } = facts;
    const [process, task] = [processes.get(facts.id), tasks.get(facts.id)];
    const job = jobs.find(({ id }) => id === process?.job) ?? (process ? undefined : jobOf.get(facts.id));
    const { name, status, text } = notes.get(facts.id) ?? NO_NOTE;
    const session: HistorySession = {
      ...shown,
      title: name ?? facts.title,
      file: files.get(facts.id) ?? null,
      ...liveness(app, { facts, process, task }),
      task: task?.id ?? null,
      background: job?.id ?? null,
      note: { name, status, text },
      taskNote: task ? noteOfTask(app, task) : null,
    };
    return { session, facts, process, task, job };
  });
  return known.sort((a, b) => b.session.updatedAt - a.session.updatedAt);
}

export function nameOf({ session }: Known): string {
  return `"${excerpt(session.title, 40)}"`;
}

function sessionOfTask(app: App, all: Known[], reference: string | undefined, caller: Caller): Known {
  const task = resolveTask(app, reference, caller);
  const found = all.find((known) => known.task === task);
  if (!found) throw new BoughError(`${labelOf(task)} has no Claude Code conversation yet.`);
  return found;
}

/** Finds a session by its id, the start of that, or its title. With no reference, it is a task's. */
export async function resolveSession(
  app: App,
  { session: reference, task }: { session?: string; task?: string },
  call: Call,
): Promise<Known> {
  if (reference && task) throw new BoughError('Name a session or a task, not both.', 'usage');
  const all = await knownSessions(app, call);
  if (!reference) return sessionOfTask(app, all, task, call.caller);
  const wanted = reference.toLowerCase();
  const tests: ((session: HistorySession) => boolean)[] = [
    ({ id, background }) => id === reference || background === reference,
    ({ title }) => title.toLowerCase() === wanted,
    ({ id }) => id.startsWith(reference),
    // A stale id must never reach some other session that quotes it.
    ({ title }) => !/^[\da-f-]{8,}$/.test(wanted) && title.toLowerCase().includes(wanted),
  ];
  for (const matches of tests) {
    const [first, ...rest] = all.filter(({ session }) => matches(session));
    if (first && !rest.length) return first;
    if (!first) continue;
    const names = someOf([first, ...rest].map((known) => `${excerpt(known.session.id, 36)} ${nameOf(known)}`));
    throw new BoughError(`"${excerpt(reference, 60)}" could be ${names}; use the id.`);
  }
  throw new BoughError(`No session matches "${excerpt(reference, 60)}"; see bough sessions ls.`);
}

export function requireTranscript(known: Known): string {
  const { file, state } = known.session;
  if (file) return file;
  throw new BoughError(
    state === 'live'
      ? `Nothing has been said in ${nameOf(known)} yet.`
      : `The transcript of ${nameOf(known)} is gone; Claude deletes them after 30 days by default.`,
  );
}
