import type { Environment } from '../../core/caller.ts';
import type { PermissionMode, WaitingFor } from '../../core/model.ts';
import type { Paths } from '../../core/paths.ts';
import type { Answer, Offer, Passage, Question } from '../../core/requests.ts';
import type { Screen } from '../mux/tmux/panes.ts';

/** What an agent's hooks report, in terms that any agent could use. */
export type AgentEvent = { sessionId: string; transcript?: string; subagent?: string; mode?: PermissionMode } & (
  | { type: 'session-start'; source: 'startup' | 'resume' | 'clear' | 'compact' | 'fork' }
  | { type: 'session-end'; isFinal: boolean }
  | { type: 'prompt'; text: string; turn?: string }
  /** `opensDialog`: the tool's whole job is to ask the person something. */
  | { type: 'tool-start'; id: string; label: string; opensDialog: boolean; turn?: string }
  | { type: 'tool-end'; id: string; label: string; input?: unknown }
  | { type: 'tools-settled' }
  | { type: 'ask'; kind: WaitingFor; question: string; label?: string }
  | { type: 'answered' }
  | { type: 'turn-end'; reply: string; subagents?: string[]; shells: number; hasSchedule: boolean }
  | { type: 'turn-failed'; reason: string; isRateLimit?: boolean }
  /** Interrupted, or found resting at its prompt. */
  | { type: 'turn-abandoned'; byUser: boolean }
  | { type: 'subagent-start' | 'subagent-end' }
  | { type: 'compact-start' | 'compact-end' }
);

/** A request for permission, a question or a plan, in full. */
export interface AgentRequest {
  /** The tool's input, by which its end is recognised. */
  input: unknown;
  content: Passage[];
  questions: Question[];
  always: Offer | null;
  /** The one line that its hook prints to give this answer. */
  decision(answer: Answer): string;
}

/** What the agent's own status file says. */
export interface AgentReport {
  sessionId: string;
  /** Where its conversation is kept, once anything has been said. */
  transcript?: string;
  /** Absent while it starts. `shell`: the turn is over, and a background shell still runs. */
  state?: 'idle' | 'busy' | 'shell' | 'waiting';
  waitingFor?: WaitingFor;
}

export interface LaunchRequest {
  /** The program and the arguments that came with it. */
  argv: string[];
  paths: Paths;
  /** Where the driver may write files for this launch. */
  directory: string;
  cwd: string;
  /** The environment that the agent will get. */
  env: Environment;
  /** Set when there is a first prompt still to deliver. */
  promptFile: string | null;
  /** The conversation to continue. */
  resume: string | null;
  /** Another conversation to start from a copy of, and the directory that it was held in. */
  /** For the agent to know from the start, apart from any prompt. */
  note?: string;
  fork: { sessionId: string; from: string } | null;
  /** `default`, `none`, or the line that credits the agent in commits. */
  attribution: string;
  model: string | null;
  permissionMode: PermissionMode | null;
  /** False for a task that an agent made, unless a person has since chosen that for it. */
  mayBypass: boolean;
}

export interface Launch {
  /** A line of `sh` that becomes the agent. */
  command: string;
  sessionId: string | null;
}

/** Present when an agent reports through hooks and has a prompt box that bough can read. */
export interface Conversation {
  parseEvent(payload: unknown): AgentEvent | null;
  /** Absent for an agent that takes no decision from a hook. */
  readRequest?(payload: unknown): AgentRequest | null;
  readInputBox(screen: Screen): 'empty' | 'draft' | 'hidden';
  readStartupDialog(lines: string[]): 'trust' | 'other' | null;
  asPlainMessage(text: string): string;
  isSameMessage(sent: string, submitted: string): boolean;
}

export interface AgentDriver {
  /** What to do when its program is missing. */
  installHint: string;
  launch(request: LaunchRequest): Launch;
  conversation?: Conversation;
}
