import type { Activity } from '../../core/model.ts';
import type { AgentEvent, AgentReport } from '../../drivers/agents/agent.ts';
import {
  exited,
  type Facts,
  NOTHING_IN_FLIGHT,
  type Outcome,
  SLOW_CATCH_UP_MS,
  type Status,
  showing,
} from './facts.ts';
import { learnFromHook } from './from-hook.ts';
import { learnFromReport } from './from-report.ts';

export type { Outcome, Status };

/** Everything that can be learned about an agent. */
export type StatusSignal =
  | {
      type: 'launch';
      sessionId: string | null;
      hasHooks: boolean;
      hasPrompt: boolean;
      isSettingUp?: boolean;
      transcript?: string;
    }
  | { type: 'set-up' }
  | { type: 'startup-dialog'; dialog: 'trust' | 'other' | null }
  | { type: 'hook'; event: AgentEvent }
  /** Null when the session file is gone, or what it last said is out of date. */
  | { type: 'report'; report: AgentReport | null }
  /** The inbox has answered a request. `next` is one that the agent made beside it. */
  | { type: 'decided'; next: Status['ask'] }
  /** bough is about to end it, so its exit is no failure. */
  | { type: 'stopping'; toSleep: boolean }
  | { type: 'exit'; code: number | null }
  | { type: 'tick' };

export function neverStarted(now: number): Status {
  return {
    ...NOTHING_IN_FLIGHT,
    activity: 'stopped',
    since: now,
    outcome: null,
    sessionId: null,
    transcript: null,
    hasHooks: false,
    phase: 'exited',
    isSettingUp: false,
    startupDialog: null,
    expectsPrompt: false,
    isSwitchingSession: false,
    hasResult: false,
    wasInterrupted: false,
    backgroundShells: 0,
    hasSchedule: false,
    reply: '',
    failure: null,
    report: null,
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
  if (status.activity === 'idle') status.hasResult = false;
  if (status.activity !== before.activity) status.since = now;
  return status;
}

function learn(status: Status, signal: StatusSignal, now: number): Facts {
  switch (signal.type) {
    case 'launch':
      return {
        ...neverStarted(status.since),
        phase: 'launching',
        isSettingUp: !!signal.isSettingUp,
        sessionId: signal.sessionId,
        transcript: signal.transcript ?? null,
        hasHooks: signal.hasHooks,
        // Any other command may or may not read its prompt.
        expectsPrompt: signal.hasPrompt && signal.hasHooks,
        reply: signal.transcript ? status.reply : '',
      };
    case 'set-up':
      return { isSettingUp: false };
    case 'startup-dialog':
      return { startupDialog: signal.dialog };
    case 'hook':
      return status.phase === 'exited' ? {} : learnFromHook(status, signal.event, now);
    case 'report':
      return status.phase === 'exited' ? {} : learnFromReport(status, signal.report, now);
    case 'decided':
      return decided(status, signal.next, now);
    case 'stopping':
      return { stopping: signal.toSleep ? 'sleep' : 'stop' };
    case 'exit':
      return exited(signal.code ?? status.exitCode);
    case 'tick':
      return {};
  }
}

/** The session file says that it waits for a moment longer. */
function decided(status: Status, next: Status['ask'], now: number): Facts {
  if (status.activity !== 'waiting' || status.ask?.subagent) return {};
  if (next) return { ask: next };
  return { ask: null, ...(status.report?.state ? showing('working', now + SLOW_CATCH_UP_MS) : { lead: null }) };
}

function activityOf(status: Status): Activity {
  if (status.phase === 'exited') return status.stopping === 'sleep' ? 'sleeping' : 'stopped';
  if (status.isSettingUp) return 'starting';
  if (status.lead) return status.lead.activity;
  const resting = status.failure ? 'error' : 'idle';
  const reported = status.report?.state;
  if (reported) return reported === 'waiting' ? 'waiting' : reported === 'busy' ? 'working' : resting;
  if (isPlainCommand(status)) return 'working';
  if (status.phase === 'launching') {
    return status.startupDialog === 'trust' ? 'needs-trust' : status.startupDialog ? 'waiting' : 'starting';
  }
  // With its file gone it is about to exit, and nothing else can say what it does.
  if (!status.hasHooks) return status.activity;
  if (status.ask) return 'waiting';
  return status.turn || status.isCompacting || status.subagents.length ? 'working' : resting;
}

/** It reports nothing but its exit. */
function isPlainCommand(status: Status): boolean {
  return !status.hasHooks && !status.sessionId;
}

function outcomeOf(status: Status, before: Status): Outcome | null {
  switch (status.activity) {
    case 'waiting':
    case 'needs-trust':
      return 'waiting';
    case 'error':
      return 'error';
    case 'idle':
      return status.hasResult ? 'finished' : before.activity === 'idle' ? before.outcome : null;
    case 'stopped':
      if (status.stopping || status.exitCode === null) return null;
      return status.exitCode ? 'error' : isPlainCommand(status) ? 'finished' : null;
    default:
      return null;
  }
}
