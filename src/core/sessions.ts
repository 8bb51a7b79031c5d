import { basename } from 'node:path';
import type { IndexedSession, Snippet } from './history.ts';
import { MARKS, type Mark, markStyle } from './marks.ts';
import type { Activity, WaitingFor } from './model.ts';
import { COLORS, DIM, type Line, type Span, span } from './styled.ts';

export const NOTE_STATUSES = ['blocked', 'needs-review', 'waiting-on-me', 'background', 'done'] as const;
export type NoteStatus = (typeof NOTE_STATUSES)[number];

/** What a person has written down about a session or a task. */
export interface Note {
  name: string | null;
  status: NoteStatus | null;
  text: string;
}

/** A session of Claude Code's, past or present. Its title is the note's name, if that has one. */
export interface HistorySession extends Omit<IndexedSession, 'file' | 'ending'> {
  /** Null before anything is said, and once the transcript has been deleted. */
  file: string | null;
  /** `died`: it stopped in the middle of a turn. */
  state: 'live' | 'ended' | 'died';
  activity: Activity;
  waitingFor: WaitingFor | null;
  pid: number | null;
  pane: string | null;
  /** The task whose conversation it is. */
  task: number | null;
  /** Its id under Claude's own supervisor. */
  background: string | null;
  note: Note;
  taskNote: Note | null;
}

export function placeOf({ repo, worktree }: Pick<HistorySession, 'repo' | 'worktree'>): string {
  const name = basename(repo) || repo || 'Unknown directory';
  return worktree ? `${name} ▸ ${basename(worktree)}` : name;
}

export function stateMark({ state, activity }: HistorySession): Span {
  const mark: Mark = state === 'died' ? MARKS.error : MARKS[activity];
  return span(mark.glyph, state === 'live' && !mark.color ? { fg: COLORS.green, bold: true } : markStyle(mark));
}

export function stateWords({ state, activity, waitingFor, background }: HistorySession): string {
  const words = state === 'live' ? `live, ${waitingFor ? `waiting: ${waitingFor}` : activity}` : state;
  return background ? `background, ${words}` : words;
}

export function statusBadge({ note, taskNote }: HistorySession): Line {
  const status = note.status ?? taskNote?.status;
  return status ? [span(`[${status.replaceAll('-', ' ')}]`, { fg: COLORS.cyan })] : [];
}

export function versionLine({ version, isBehind }: HistorySession): Line {
  if (!version) return [];
  return [isBehind ? span(`${version}↓`, { fg: COLORS.yellow }) : span(version, DIM)];
}

export function snippetLine({ text, ranges }: Snippet): Line {
  const edges = [0, ...ranges.flat(), text.length];
  return edges
    .slice(1)
    .map((edge, index) => span(text.slice(edges[index], edge), index % 2 ? { fg: COLORS.yellow, inverse: true } : {}));
}
