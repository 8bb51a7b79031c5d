import type { Activity, WaitingFor } from '../../core/model.ts';
import type { AgentReport } from '../../drivers/agents/agent.ts';

/** Something that a person would want to hear about. */
export type Outcome = 'waiting' | 'finished' | 'error';

/** What is known about an agent. The first three fields are worked out from the rest. */
export interface Status {
  activity: Activity;
  since: number;
  outcome: Outcome | null;
  sessionId: string | null;
  transcript: string | null;
  hasHooks: boolean;
  phase: 'launching' | 'started' | 'exited';
  /** The project's set-up is running in its pane, ahead of it. */
  isSettingUp: boolean;
  startupDialog: 'trust' | 'other' | null;
  /** Launched with a prompt that has not been submitted yet. */
  expectsPrompt: boolean;
  /** Between one conversation's end and the next one's start, as in `/clear`. */
  isSwitchingSession: boolean;
  turn: { id?: string } | null;
  /** A message was typed during the turn, and may become a turn of its own. */
  hasQueuedPrompt: boolean;
  /** Some work ran to its end, which becomes news once the agent comes to rest. */
  hasResult: boolean;
  wasInterrupted: boolean;
  isCompacting: boolean;
  tools: { id: string; label: string; opensDialog: boolean; subagent?: string }[];
  ask: { kind: WaitingFor; question: string; label?: string; subagent?: string } | null;
  subagents: string[];
  backgroundShells: number;
  hasSchedule: boolean;
  reply: string;
  failure: string | null;
  report: Pick<AgentReport, 'state' | 'waitingFor'> | null;
  /** Overrides the session file for a moment, while it catches up with a hook or passes through a blip. */
  lead: { activity: Activity; until: number } | null;
  stopping: 'stop' | 'sleep' | null;
  exitCode: number | null;
}

/** What one signal adds to a status. */
export type Facts = Partial<Status>;

/** The session file flickers for about 100 ms between queued turns and during commands such as `/clear`. */
export const BLIP_MS = 200;
/** It follows a hook within about 200 ms. */
export const CATCH_UP_MS = 450;
export const SLOW_CATCH_UP_MS = 2000;
export const FIRST_PROMPT_MS = 15_000;

export function showing(activity: Activity, until: number): Facts {
  return { lead: { activity, until } };
}

export const NOTHING_IN_FLIGHT = {
  turn: null,
  hasQueuedPrompt: false,
  isCompacting: false,
  tools: [],
  ask: null,
  subagents: [],
  lead: null,
} satisfies Facts;

export const INTERRUPTED: Facts = { wasInterrupted: true, hasResult: false };

export function exited(exitCode: number | null): Facts {
  return { ...NOTHING_IN_FLIGHT, phase: 'exited', report: null, backgroundShells: 0, hasSchedule: false, exitCode };
}
