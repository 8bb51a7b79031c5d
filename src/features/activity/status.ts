import type { Activity, WaitingFor } from '../../core/model.ts';
import type { AgentEvent, AgentReport } from '../../drivers/agents/agent.ts';

/** Everything that can be learned about an agent. */
export type StatusSignal =
  | { type: 'launch'; sessionId: string | null; hasHooks: boolean; hasPrompt: boolean; transcript?: string }
  | { type: 'startup-dialog'; dialog: 'trust' | 'other' | null }
  | { type: 'hook'; event: AgentEvent }
  /** Null when the session file is gone. */
  | { type: 'report'; report: AgentReport | null }
  /** bough is about to end it, so its exit is no failure. */
  | { type: 'stopping'; toSleep: boolean }
  | { type: 'exit'; code: number | null }
  | { type: 'tick' };

/** Something that a person would want to hear about. */
export type Outcome = 'waiting' | 'finished' | 'error';

export interface Status {
  activity: Activity;
  since: number;
  outcome: Outcome | null;
  sessionId: string | null;
  transcript: string | null;
  hasHooks: boolean;
  phase: 'launching' | 'started' | 'exited';
  startupDialog: 'trust' | 'other' | null;
  /** Launched with a prompt that has not been submitted yet. */
  expectsPrompt: boolean;
  /** Between one conversation's end and the next one's start, as in `/clear`. */
  isSwitchingSession: boolean;
  turn: { id?: string } | null;
  /** A message was typed during the turn, and may become a turn of its own. */
  hasQueuedPrompt: boolean;
  wasInterrupted: boolean;
  isCompacting: boolean;
  tools: { id: string; label: string; opensDialog: boolean; subagent?: string }[];
  ask: { kind: WaitingFor; question: string; label?: string; subagent?: string } | null;
  subagents: string[];
  backgroundShells: number;
  hasSchedule: boolean;
  reply: string;
  failure: string | null;
  report: Omit<AgentReport, 'sessionId'> | null;
  /** Overrides the session file for a moment, while it catches up with a hook or passes through a blip. */
  lead: { activity: Activity; until: number } | null;
  stopping: 'stop' | 'sleep' | null;
  exitCode: number | null;
}

/** The session file flickers for about 100 ms between queued turns and during commands such as `/clear`. */
const BLIP_MS = 200;
/** It follows a hook within about 200 ms. */
const CATCH_UP_MS = 450;
const SLOW_CATCH_UP_MS = 2000;
const FIRST_PROMPT_MS = 15_000;

export function neverStarted(now: number): Status {
  return {
    activity: 'stopped',
    since: now,
    outcome: null,
    sessionId: null,
    transcript: null,
    hasHooks: false,
    phase: 'exited',
    startupDialog: null,
    expectsPrompt: false,
    isSwitchingSession: false,
    turn: null,
    hasQueuedPrompt: false,
    wasInterrupted: false,
    isCompacting: false,
    tools: [],
    ask: null,
    subagents: [],
    backgroundShells: 0,
    hasSchedule: false,
    reply: '',
    failure: null,
    report: null,
    lead: null,
    stopping: null,
    exitCode: null,
  };
}

/**
 * The one place that decides what an agent is doing. Liveness outranks all else. Hooks lead, because they
 * come first and carry the detail; the session file rules, because it also sees what fires no hook.
 * The caller sends a `tick` at `lead.until`.
 */
export function advance(before: Status, signal: StatusSignal, now: number): Status {
  const status = { ...before, ...learn(before, signal, now) };
  if (status.lead && status.lead.until <= now) status.lead = null;
  status.activity = activityOf(status);
  status.outcome = outcomeOf(status, before);
  if (status.activity !== before.activity) status.since = now;
  return status;
}

function activityOf(status: Status): Activity {
  if (status.phase === 'exited') return status.stopping === 'sleep' ? 'sleeping' : 'stopped';
  if (status.lead) return status.lead.activity;
  const resting = status.failure ? 'error' : 'idle';
  const reported = status.report?.state;
  if (reported) return reported === 'waiting' ? 'waiting' : reported === 'busy' ? 'working' : resting;
  if (!status.hasHooks) return 'working';
  if (status.phase === 'launching') {
    return status.startupDialog === 'trust' ? 'needs-trust' : status.startupDialog ? 'waiting' : 'starting';
  }
  if (status.ask) return 'waiting';
  return status.turn || status.isCompacting || status.subagents.length ? 'working' : resting;
}

function outcomeOf(status: Status, before: Status): Outcome | null {
  switch (status.activity) {
    case 'waiting':
    case 'needs-trust':
      return 'waiting';
    case 'error':
      return 'error';
    case 'idle':
      if (before.activity === 'idle') return before.outcome;
      return before.activity === 'working' && !status.wasInterrupted ? 'finished' : null;
    case 'stopped':
      if (status.stopping || status.exitCode === null) return null;
      return status.exitCode ? 'error' : status.hasHooks || status.sessionId ? null : 'finished';
    default:
      return null;
  }
}

type Facts = Partial<Status>;

const NOTHING_IN_FLIGHT: Facts = {
  turn: null,
  hasQueuedPrompt: false,
  isCompacting: false,
  tools: [],
  ask: null,
  subagents: [],
  lead: null,
};

function learn(status: Status, signal: StatusSignal, now: number): Facts {
  switch (signal.type) {
    case 'launch':
      return {
        ...neverStarted(status.since),
        phase: 'launching',
        sessionId: signal.sessionId,
        transcript: signal.transcript ?? null,
        hasHooks: signal.hasHooks,
        expectsPrompt: signal.hasPrompt,
        reply: signal.transcript ? status.reply : '',
      };
    case 'startup-dialog':
      return { startupDialog: signal.dialog };
    case 'hook':
      return status.phase !== 'exited' && isOwn(status, signal.event) ? learnFromHook(status, signal.event, now) : {};
    case 'report':
      return status.phase === 'exited' ? {} : learnFromReport(status, signal.report, now);
    case 'stopping':
      return { stopping: signal.toSleep ? 'sleep' : 'stop' };
    case 'exit':
      return exited(signal.code ?? status.exitCode);
    case 'tick':
      return {};
  }
}

function exited(exitCode: number | null): Facts {
  return { ...NOTHING_IN_FLIGHT, phase: 'exited', report: null, backgroundShells: 0, hasSchedule: false, exitCode };
}

/** An agent that this one started with a tool fires the same hooks, under another session id. */
function isOwn(status: Status, event: AgentEvent): boolean {
  if (event.sessionId === status.sessionId) return true;
  if (event.type !== 'session-start') return false;
  if (status.phase === 'launching' || status.isSwitchingSession) return true;
  return event.source !== 'startup' && !status.tools.length;
}

function started(status: Status, now: number): Facts {
  if (status.phase !== 'launching') return {};
  // The hook comes before the prompt box is drawn, and before a first prompt is submitted.
  const wait = status.expectsPrompt ? FIRST_PROMPT_MS : status.report ? SLOW_CATCH_UP_MS : CATCH_UP_MS;
  return { phase: 'started', startupDialog: null, lead: { activity: 'starting', until: now + wait } };
}

function learnFromHook(status: Status, event: AgentEvent, now: number): Facts {
  const { subagent } = event;
  const reported = status.report?.state;
  const leading = (activity: Activity, ms: number): Facts => ({ lead: { activity, until: now + ms } });
  const atWork = (): Facts => (status.ask || reported === 'waiting' ? {} : leading('working', SLOW_CATCH_UP_MS));
  const answered = (isAnswered: boolean): Facts =>
    isAnswered ? { ask: null, lead: status.lead?.activity === 'waiting' ? null : status.lead } : {};
  const settled = (): Facts => ({
    tools: status.tools.filter((tool) => tool.subagent !== subagent),
    ...answered(status.ask?.subagent === subagent),
  });
  const turnOver = (): Facts => ({ ...settled(), turn: null, isCompacting: false, lead: null });

  switch (event.type) {
    case 'session-start': {
      const session = { sessionId: event.sessionId, isSwitchingSession: false };
      // On a resume from another directory this event's transcript path is wrong, so a known one is kept.
      const transcript = (event.sessionId === status.sessionId && status.transcript) || (event.transcript ?? null);
      if (status.phase === 'launching' || event.source === 'compact' || event.sessionId === status.sessionId) {
        return { ...session, transcript, ...started(status, now) };
      }
      // The old session's file may never change again, so it is dropped until it names the new session.
      return { ...NOTHING_IN_FLIGHT, ...session, transcript, report: null, reply: '', failure: null };
    }
    case 'session-end':
      return event.isFinal ? exited(null) : { isSwitchingSession: true };
    case 'prompt': {
      const known = {
        phase: 'started',
        expectsPrompt: false,
        transcript: event.transcript ?? status.transcript,
      } as const;
      if (status.turn && status.turn.id === event.turn) return { ...known, hasQueuedPrompt: true };
      const fresh = { ...known, ...settled(), turn: { id: event.turn }, hasQueuedPrompt: false };
      const isStillAsking = reported === 'waiting' || !!status.ask?.subagent;
      return {
        ...fresh,
        failure: null,
        wasInterrupted: false,
        ...(isStillAsking ? {} : leading('working', SLOW_CATCH_UP_MS)),
      };
    }
    case 'tool-start': {
      const { id, label, opensDialog } = event;
      const tools = [...status.tools, { id, label, opensDialog, subagent }];
      return subagent ? { tools } : { tools, turn: status.turn ?? {}, failure: null };
    }
    case 'tool-end':
      return {
        tools: status.tools.filter((tool) => tool.id !== event.id),
        ...answered(status.ask?.subagent === subagent && status.ask?.label === event.label),
      };
    case 'tools-settled':
      // Messages typed during a tool join the turn here.
      return { ...settled(), ...(subagent ? {} : { hasQueuedPrompt: false }) };
    case 'ask': {
      // The reminder that follows a request knows less than the request did.
      if (!event.question && status.ask) return {};
      const ask = { kind: event.kind, question: event.question, label: event.label, subagent };
      // A subagent's request may be settled by another hook with no dialog, so the file must confirm it.
      const isTrusted = !reported || (!subagent && reported !== 'waiting');
      return { ask, ...(isTrusted ? leading('waiting', CATCH_UP_MS) : {}) };
    }
    case 'answered':
      return answered(true);
    case 'turn-end':
      return {
        ...turnOver(),
        reply: event.reply,
        transcript: event.transcript ?? status.transcript,
        subagents: event.subagents ?? status.subagents,
        backgroundShells: event.shells,
        hasSchedule: event.hasSchedule,
        ...(status.hasQueuedPrompt && !reported ? { hasQueuedPrompt: false, ...leading('working', CATCH_UP_MS) } : {}),
      };
    case 'turn-failed':
      return { ...turnOver(), hasQueuedPrompt: false, failure: event.reason };
    case 'turn-abandoned':
      if (!event.byUser) return status.turn ? { ...turnOver(), wasInterrupted: true } : {};
      // No hook tells of a foreground subagent that was interrupted with its turn.
      return { ...turnOver(), wasInterrupted: true, ...(reported ? {} : NOTHING_IN_FLIGHT) };
    case 'subagent-start':
      return { subagents: [...new Set([...status.subagents, subagent ?? ''])] };
    case 'subagent-end': {
      if (!status.subagents.includes(subagent ?? '')) return {};
      // Its result starts a new turn a moment later.
      const handOver = status.turn || reported ? {} : leading('working', CATCH_UP_MS);
      const rest = { ...settled(), subagents: status.subagents.filter((id) => id !== subagent) };
      return status.ask && status.ask.subagent !== subagent ? rest : { ...rest, ...handOver };
    }
    case 'compact-start':
      return { isCompacting: true, ...atWork() };
    case 'compact-end':
      return { isCompacting: false, ...(status.turn ? {} : { lead: null }) };
  }
}

function learnFromReport(status: Status, file: AgentReport | null, now: number): Facts {
  if (!file) return { report: null };
  const isSameSession = file.sessionId === status.sessionId;
  // With hooks, they alone say which session is current: the file lags behind them, or runs ahead.
  if (!isSameSession && status.hasHooks) return {};
  const facts: Facts = {
    report: { state: file.state, waitingFor: file.waitingFor },
    ...(isSameSession ? {} : { sessionId: file.sessionId, transcript: null }),
  };
  const previous = status.report?.state;
  const holding = (activity: Activity, ms: number): Facts => ({ lead: { activity, until: now + ms } });
  const isStarting = status.activity === 'starting' || status.phase === 'launching';

  if (!file.state) {
    const isWaitingForBox = status.lead?.activity === 'starting' && !status.expectsPrompt;
    return isWaitingForBox || !status.hasHooks ? { ...facts, ...holding('starting', SLOW_CATCH_UP_MS) } : facts;
  }
  if (file.state === previous) return facts;
  const begun: Facts = { ...facts, phase: 'started', startupDialog: null, lead: null };

  if (file.state === 'waiting') return begun;
  if (file.state === 'busy') {
    const busy = { ...begun, expectsPrompt: false };
    if (previous === 'waiting') return { ...busy, ask: null };
    if (status.lead?.activity === 'waiting') return { ...busy, lead: status.lead };
    const isResting = status.activity === 'idle' || status.activity === 'error';
    return isResting ? { ...busy, ...holding(status.activity, BLIP_MS) } : busy;
  }
  if (isStarting && status.expectsPrompt) return { ...begun, ...holding('starting', FIRST_PROMPT_MS) };
  // The first word from a file says nothing against a turn that a hook has just begun.
  if (!previous && status.turn) return { ...begun, lead: status.lead };
  const mayGoOn = previous === 'busy' && (!!status.turn || status.hasQueuedPrompt || !status.hasHooks);
  return {
    ...begun,
    ...NOTHING_IN_FLIGHT,
    // A turn that ends with no hook was interrupted.
    wasInterrupted: status.wasInterrupted || !!status.turn,
    backgroundShells: file.state === 'shell' ? Math.max(1, status.backgroundShells) : 0,
    ...(mayGoOn && status.activity === 'working' ? holding('working', BLIP_MS) : {}),
  };
}
