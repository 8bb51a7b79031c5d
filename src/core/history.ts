/** A Claude Code session, as its transcript describes it. Times are milliseconds since the epoch. */
export interface IndexedSession {
  id: string;
  /** Its transcript, or bough's copy once Claude has deleted that. */
  file: string;
  /** The name it was given, else the one Claude made up, else its first prompt. */
  title: string;
  lastPrompt: string;
  cwd: string;
  /** The path of the repository, or `cwd` outside one. */
  repo: string;
  /** The path of the linked worktree. Null in a main checkout. */
  worktree: string | null;
  branch: string | null;
  /** Claude Code's. */
  version: string | null;
  /** Another session has run a newer version. */
  isBehind: boolean;
  startedAt: number;
  updatedAt: number;
  /** Run by `claude -p` or an SDK. */
  isSdk: boolean;
  /** `died`: the transcript stops in the middle of a turn, as that of a session at work does too. */
  ending: 'clean' | 'died';
}

export interface Snippet {
  /** Displayable, on one line. */
  text: string;
  /** Where the query's words are in `text`, in order and apart. */
  ranges: [start: number, end: number][];
}

export interface SearchHit {
  sessionId: string;
  /** The session's transcript, or that of one of its subagents. */
  file: string;
  /** Where the line starts in the file, in bytes. */
  offset: number;
  /** `tool` is a call or its result. */
  role: 'user' | 'assistant' | 'tool';
  snippet: Snippet;
  at: number;
}

/** The index reads in this order: each file's two ends, then its token counts, then its text. */
export type IndexStage = 'sessions' | 'usage' | 'text';

export interface IndexProgress {
  stage: IndexStage;
  /** From 0 to 1. */
  fraction: number;
}

const STAGE_NAMES: Record<IndexStage, string> = {
  sessions: 'Finding sessions',
  usage: 'Counting tokens',
  text: 'Indexing text',
};

export function describeProgress({ stage, fraction }: IndexProgress): string {
  return `${STAGE_NAMES[stage]}: ${Math.floor(fraction * 100)}%`;
}
