import { markStyle, tally } from '../../core/marks.ts';
import { type AgentSummary, isBlocked, type SessionSummary, type TaskSummary } from '../../core/model.ts';
import { COLORS, DIM, joined, type Line, type Span, span } from '../../core/styled.ts';
import { age } from '../../core/text.ts';

/** A row that stands for an agent: a task's, or one started by hand. */
export interface AgentItem {
  key: string;
  agent: AgentSummary;
  task?: TaskSummary;
  session?: SessionSummary;
}

export function taskItem(task: TaskSummary): AgentItem {
  return { key: `task ${task.id}`, agent: task, task };
}

export function sessionItem(session: SessionSummary): AgentItem {
  return { key: `session ${session.pid}`, agent: session, session };
}

export function tallyLine(agents: AgentSummary[]): Line {
  const counts = tally(agents).map(({ mark, count }) => [span(`${mark.glyph} ${count}`, markStyle(mark))]);
  return joined(counts, '  ');
}

export function ageSpan({ since }: AgentSummary): Span {
  return span(age(Date.now() - since), DIM);
}

/** What it is doing or asking; failing that, its state in a word. */
export function detailSpan({ agent, task }: AgentItem): Span {
  const state = task?.stage === 'backlog' ? 'backlog' : agent.activity;
  const text = agent.detail || state.replace(/^./, (letter) => letter.toUpperCase());
  if (isBlocked(agent.activity)) return span(text, { fg: COLORS.yellow });
  return span(text, agent.activity === 'error' ? { fg: COLORS.red } : DIM);
}

const CONTEXT_WARNING_PERCENT = 80;

/** Subagents, background shells and context used. */
export function gaugesLine(task: TaskSummary | undefined): Line {
  if (!task) return [];
  const { subagents, backgroundShells, contextUsed } = task;
  const contextStyle = (contextUsed ?? 0) >= CONTEXT_WARNING_PERCENT ? { fg: COLORS.yellow } : DIM;
  return joined([
    subagents ? [span(`↳${subagents}`, { fg: COLORS.blue })] : [],
    backgroundShells ? [span('&', { fg: COLORS.blue })] : [],
    contextUsed === null ? [] : [span(`${Math.round(contextUsed)}%`, contextStyle)],
  ]);
}
