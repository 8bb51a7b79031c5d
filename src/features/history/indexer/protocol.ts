import type { IndexedSession, IndexProgress, SearchHit } from '../../../core/history.ts';
import type { SpendRow } from './usage.ts';

export interface Sources {
  /** Claude's config directories. */
  directories: string[];
  /** Each folder in here may have a `conversations` folder, with bough's own copies. */
  tasks: string;
}

export interface SearchQuery {
  text: string;
  limit: number;
  includeSdk: boolean;
  sessionId?: string;
  /** Answers from what has been indexed so far, if the rest would take long. */
  isPartial: boolean;
}

export interface SessionSpend extends Pick<IndexedSession, 'id' | 'cwd' | 'repo' | 'worktree' | 'startedAt'> {
  rows: SpendRow[];
}

export interface Spending {
  today: string;
  sessions: SessionSpend[];
}

/** What the daemon can ask of the indexer. */
export interface Questions {
  sessions: { input: null; answer: IndexedSession[] };
  usage: { input: { timeZone: string | undefined }; answer: Spending };
  search: { input: SearchQuery; answer: SearchHit[] };
}

export type Topic = keyof Questions;

export type Question = {
  [T in Topic]: { id: number; sources: Sources; topic: T; input: Questions[T]['input'] };
}[Topic];

export type ToIndexer = Question | { cancel: number };

export type FromIndexer =
  | { id: number; answer: unknown }
  | { progress: IndexProgress | null }
  /** It exits next. */
  | { failure: string };
