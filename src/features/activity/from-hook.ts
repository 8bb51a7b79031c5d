import type { Activity } from '../../core/model.ts';
import type { AgentEvent } from '../../drivers/agents/agent.ts';
import {
  CATCH_UP_MS,
  exited,
  type Facts,
  FIRST_PROMPT_MS,
  INTERRUPTED,
  NOTHING_IN_FLIGHT,
  SLOW_CATCH_UP_MS,
  type Status,
  showing,
} from './facts.ts';

export function learnFromHook(status: Status, event: AgentEvent, now: number): Facts {
  return isOwn(status, event) ? { hasHooks: true, ...learn(status, event, now) } : {};
}

/** An agent that this one started with a tool may fire the same hooks, under another session id. */
function isOwn(status: Status, event: AgentEvent): boolean {
  if (event.sessionId === status.sessionId) return true;
  if (event.type !== 'session-start') return false;
  if (status.phase === 'launching' || status.isSwitchingSession) return true;
  return event.source !== 'startup' && !status.tools.length;
}

function sessionStarted(status: Status, event: AgentEvent, now: number): Facts {
  const isSameSession = event.sessionId === status.sessionId;
  // On a resume from another directory this event's transcript path is wrong, so a known one is kept.
  const transcript = (isSameSession && status.transcript) || (event.transcript ?? null);
  const session = { sessionId: event.sessionId, transcript, isSwitchingSession: false };
  if (status.phase === 'launching') {
    // The hook comes before the prompt box is drawn, and before a first prompt is submitted.
    const wait = status.expectsPrompt ? FIRST_PROMPT_MS : status.report ? SLOW_CATCH_UP_MS : CATCH_UP_MS;
    return { ...session, phase: 'started', startupDialog: null, ...showing('starting', now + wait) };
  }
  if (isSameSession) return session;
  // The old session's file may never change again, so it is dropped until it names the new session.
  return { ...NOTHING_IN_FLIGHT, ...session, report: null, reply: '', failure: null, wasInterrupted: false };
}

function learn(status: Status, event: AgentEvent, now: number): Facts {
  const { subagent } = event;
  const reported = status.report?.state;
  /** Working for now, whatever the file has yet to say, unless a dialog is up. */
  const atWork = (ask: Status['ask'], ms: number): Facts =>
    ask || reported === 'waiting' ? {} : showing('working', now + ms);
  const dialogClosed = (next: Activity): Facts => (reported === 'waiting' ? showing(next, now + CATCH_UP_MS) : {});
  const answered = { ask: null, lead: status.lead?.activity === 'waiting' ? null : status.lead };
  /** Whoever sent this event, the agent or one of its subagents, has no tool running and asks nothing. */
  const settled = {
    tools: status.tools.filter((tool) => tool.subagent !== subagent),
    ...(status.ask?.subagent === subagent ? answered : { ask: status.ask }),
  };
  const turnOver: Facts = { ...settled, turn: null, isCompacting: false, lead: null };
  const transcript = event.transcript ?? status.transcript;

  switch (event.type) {
    case 'session-start':
      return sessionStarted(status, event, now);
    case 'session-end':
      return event.isFinal ? exited(null) : { isSwitchingSession: true };
    case 'prompt': {
      const known: Facts = { phase: 'started', expectsPrompt: false, transcript };
      if (status.turn && status.turn.id === event.turn) return { ...known, hasQueuedPrompt: true };
      const fresh = { hasQueuedPrompt: false, hasResult: false, wasInterrupted: false, failure: null, lead: null };
      return { ...known, ...settled, ...fresh, turn: { id: event.turn }, ...atWork(settled.ask, SLOW_CATCH_UP_MS) };
    }
    case 'tool-start': {
      const { id, label, opensDialog } = event;
      const tools = [...status.tools, { id, label, opensDialog, subagent }];
      // A queued message starts its turn with no hook, and so does a Stop that is blocked.
      return subagent ? { tools } : { tools, turn: { id: event.turn }, failure: null };
    }
    case 'tool-end': {
      const wasAsked = status.ask?.subagent === subagent && status.ask?.label === event.label;
      const tools = status.tools.filter((tool) => tool.id !== event.id);
      // Of two tools that look alike, the other may be the one that is asking.
      const hasTwin = tools.some((tool) => tool.subagent === subagent && tool.label === event.label);
      return wasAsked && !hasTwin ? { tools, ...answered, ...dialogClosed('working') } : { tools };
    }
    case 'tools-settled':
      // Messages typed during a tool join the turn here.
      return subagent ? settled : { ...settled, hasQueuedPrompt: false };
    case 'ask': {
      // The reminder that follows a request knows less than the request or the file, and may outlive the dialog.
      if (!event.question && (status.ask || reported)) return {};
      const ask = { kind: event.kind, question: event.question, label: event.label, subagent };
      // A subagent's request may be settled by another hook with no dialog, so the file must confirm it.
      const isTrusted = !reported || (!subagent && (reported !== 'waiting' || status.activity === 'working'));
      return { ask, ...(isTrusted ? showing('waiting', now + CATCH_UP_MS) : {}) };
    }
    case 'answered':
      return answered;
    case 'turn-end': {
      const goesOn = status.hasQueuedPrompt && !reported;
      return {
        ...turnOver,
        ...{ hasResult: true, wasInterrupted: false, failure: null, reply: event.reply, transcript },
        subagents: event.subagents ?? status.subagents,
        backgroundShells: event.shells,
        hasSchedule: event.hasSchedule,
        ...(goesOn ? { hasQueuedPrompt: false, ...atWork(settled.ask, CATCH_UP_MS) } : {}),
      };
    }
    case 'turn-failed':
      return { ...turnOver, hasQueuedPrompt: false, hasResult: false, failure: event.reason };
    case 'turn-abandoned':
      if (!event.byUser) return status.turn && !reported ? { ...turnOver, ...INTERRUPTED } : {};
      // No hook tells of a foreground subagent that was interrupted with its turn.
      return {
        ...turnOver,
        ...INTERRUPTED,
        ...(reported ? dialogClosed(status.subagents.length ? 'working' : 'idle') : NOTHING_IN_FLIGHT),
      };
    case 'subagent-start':
      return { subagents: [...new Set([...status.subagents, subagent ?? ''])] };
    case 'subagent-end': {
      if (!status.subagents.includes(subagent ?? '')) return {};
      // Its result starts a new turn a moment later.
      const handOver = status.turn || reported ? {} : atWork(settled.ask, CATCH_UP_MS);
      return { ...settled, subagents: status.subagents.filter((id) => id !== subagent), ...handOver };
    }
    case 'compact-start':
      return { isCompacting: true, ...atWork(status.ask, SLOW_CATCH_UP_MS) };
    case 'compact-end':
      return { isCompacting: false, ...(status.turn ? {} : { hasResult: true, reply: 'Compacted', lead: null }) };
  }
}
