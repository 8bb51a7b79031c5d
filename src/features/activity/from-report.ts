import type { AgentReport } from '../../drivers/agents/agent.ts';
import {
  BLIP_MS,
  type Facts,
  FIRST_PROMPT_MS,
  INTERRUPTED,
  NOTHING_IN_FLIGHT,
  SLOW_CATCH_UP_MS,
  type Status,
  showing,
} from './facts.ts';

export function learnFromReport(status: Status, file: AgentReport | null, now: number): Facts {
  if (!file) return { report: null };
  const { state, waitingFor, sessionId } = file;
  // Up and running with no word from a hook: the user's settings have turned them off.
  const hasHooks = status.hasHooks && !(state && status.phase === 'launching');
  const isSameSession = sessionId === status.sessionId;
  // With hooks, they alone say which session is current: the file lags behind them, or runs ahead.
  if (!isSameSession && hasHooks) return {};
  const transcript = (isSameSession && status.transcript) || (file.transcript ?? null);
  const facts: Facts = { report: { state, waitingFor }, sessionId, transcript, hasHooks };

  if (!state) {
    const isWaitingForBox = status.lead?.activity === 'starting' && !status.expectsPrompt;
    return isWaitingForBox ? { ...facts, ...showing('starting', now + SLOW_CATCH_UP_MS) } : facts;
  }
  if (state === status.report?.state) return facts;
  const change = state === 'waiting' ? {} : state === 'busy' ? becameBusy(status, now) : cameToRest(status, state, now);
  return { ...facts, phase: 'started', startupDialog: null, lead: null, ...change };
}

function becameBusy({ activity, lead, report }: Status, now: number): Facts {
  const facts: Facts = { expectsPrompt: false };
  // A hook has announced a dialog that the file has yet to show.
  if (lead?.activity === 'waiting') return { ...facts, lead };
  if (activity === 'waiting') return { ...facts, ask: null };
  if (activity === 'idle' || activity === 'error') return { ...facts, ...showing(activity, now + BLIP_MS) };
  // Busy again straight after a turn: the next one has begun, so that was not the end.
  return report?.state ? { ...facts, hasResult: false } : facts;
}

function cameToRest(status: Status, state: 'idle' | 'shell', now: number): Facts {
  const previous = status.report?.state;
  const isStarting = status.activity === 'starting' || status.phase === 'launching';
  if (isStarting && status.expectsPrompt) return showing('starting', now + FIRST_PROMPT_MS);
  // The first word from a file says nothing against a turn that a hook has just begun.
  if (!previous && status.turn && status.lead) return { lead: status.lead };

  const wasWorking = status.activity === 'working' && !!previous;
  // A queued message is about to start its turn; or a hook that says how this one ended is on its way.
  const mayGoOn = status.hasQueuedPrompt || !!status.turn || !status.hasHooks;
  return {
    ...NOTHING_IN_FLIGHT,
    // A turn that ends with no hook was interrupted. Without hooks there is no telling, so it counts as finished.
    ...(status.turn ? INTERRUPTED : wasWorking && !status.hasHooks ? { hasResult: true } : {}),
    backgroundShells: state === 'shell' ? Math.max(1, status.backgroundShells) : 0,
    ...(wasWorking && mayGoOn ? showing('working', now + BLIP_MS) : {}),
  };
}
