import type { Activity, AgentSummary, Changes, ConflictSummary, Stage } from './model.ts';
import { COLORS, joined, type Line, type Span, type Style, span } from './styled.ts';

export interface Mark {
  glyph: string;
  color?: keyof typeof COLORS;
  meaning: string;
}

/** One glyph per state, so that colour is never the only sign. None needs a special font. */
export const MARKS = {
  waiting: { glyph: '!', color: 'yellow', meaning: 'waiting for you' },
  'needs-trust': { glyph: '?', color: 'yellow', meaning: 'asks to trust a folder' },
  error: { glyph: '✗', color: 'red', meaning: 'failed' },
  working: { glyph: '●', color: 'blue', meaning: 'working' },
  starting: { glyph: '◌', color: 'blue', meaning: 'starting' },
  finished: { glyph: '✓', color: 'green', meaning: 'finished, not yet seen' },
  idle: { glyph: '○', meaning: 'idle' },
  sleeping: { glyph: 'z', meaning: 'sleeping' },
  stopped: { glyph: '■', meaning: 'stopped' },
  queued: { glyph: '»', meaning: 'queued to start' },
  backlog: { glyph: '·', meaning: 'in the backlog' },
} satisfies Record<Activity | 'finished' | 'queued' | 'backlog', Mark>;

/** Shown beside a task's state, not in its place. */
export const CONFLICT_MARKS = {
  base: { glyph: '≠', color: 'red', meaning: 'conflicts with its base' },
  siblings: { glyph: '⇄', color: 'yellow', meaning: 'conflicts with other tasks' },
} satisfies Record<string, Mark>;

type Marked = Pick<AgentSummary, 'activity' | 'unseen'> & {
  stage?: Stage;
  exitCode?: number | null;
  missing?: boolean;
  problem?: string | null;
  queued?: boolean;
  epic?: { total: number } | null;
  landing?: { state: string } | null;
};

export function markOf({ activity, unseen, stage, exitCode, missing, problem, queued, landing, epic }: Marked): Mark {
  if (problem || missing || landing?.state === 'failed') return MARKS.error;
  if (stage === 'backlog') return queued ? MARKS.queued : MARKS.backlog;
  // An epic goes on without an agent of its own.
  if (epic?.total && activity === 'stopped' && !unseen) return MARKS.idle;
  if (!unseen || activity === 'error') return MARKS[activity];
  return activity === 'stopped' && exitCode ? MARKS.error : MARKS.finished;
}

export function markStyle(mark: Mark): Style {
  return mark.color ? { fg: COLORS[mark.color], bold: true } : { dim: true };
}

export function markSpan(agent: Marked): Span {
  const mark = markOf(agent);
  return span(mark.glyph, markStyle(mark));
}

const COUNTED_WITH = new Map<Mark, Mark>([
  [MARKS['needs-trust'], MARKS.waiting],
  [MARKS.starting, MARKS.working],
]);

/** How many agents wait, have failed, work and have finished. Counts of zero are left out. */
export function tally(agents: Marked[]): { mark: Mark; count: number }[] {
  const marks = agents.map(markOf).map((mark) => COUNTED_WITH.get(mark) ?? mark);
  return [MARKS.waiting, MARKS.error, MARKS.working, MARKS.finished]
    .map((mark) => ({ mark, count: marks.filter((other) => other === mark).length }))
    .filter(({ count }) => count > 0);
}

export function changesLine(changes: Changes | null): Line {
  const short = (count: number): string => (count < 10_000 ? String(count) : `${Math.round(count / 1000)}k`);
  const added = changes?.added ? [span(`+${short(changes.added)}`, { fg: COLORS.green })] : [];
  const removed = changes?.removed ? [span(`-${short(changes.removed)}`, { fg: COLORS.red })] : [];
  return added.length && removed.length ? [...added, span(' '), ...removed] : [...added, ...removed];
}

export function conflictsLine(conflicts: ConflictSummary | null): Line {
  const { base, siblings } = CONFLICT_MARKS;
  return joined([
    conflicts?.base ? [span(base.glyph, markStyle(base))] : [],
    conflicts?.tasks.length ? [span(`${siblings.glyph}${conflicts.tasks.length}`, markStyle(siblings))] : [],
  ]);
}
