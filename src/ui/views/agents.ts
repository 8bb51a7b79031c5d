import { conflictsLine, markSpan, markStyle, tally } from '../../core/marks.ts';
import {
  type AgentSummary,
  isBlocked,
  type SessionSummary,
  type TaskSummary,
  type TerminalSummary,
} from '../../core/model.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { COLORS, DIM, joined, type Line, type Span, span } from '../../core/styled.ts';
import { age } from '../../core/text.ts';

/** A row that stands for a task, an agent started by hand, or a named shell. */
export interface AgentItem {
  key: string;
  agent: AgentSummary;
  task?: TaskSummary;
  /** The epic that its task is part of. */
  epic?: TaskSummary;
  /** Only that epic's other subtasks are listed between the two. */
  isUnderEpic?: boolean;
  session?: SessionSummary;
  terminal?: TerminalSummary;
}

export function taskItem(task: TaskSummary): AgentItem {
  return { key: `task ${task.id}`, agent: task, task };
}

/** The rows of a list, each knowing its epic. */
export function taskItems(tasks: TaskSummary[]): AgentItem[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  let above: number[] = [];
  return tasks.map((task) => {
    const depth = above.indexOf(task.parent ?? 0) + 1;
    above = [...above.slice(0, depth), task.id];
    return { ...taskItem(task), epic: byId.get(task.parent ?? 0), isUnderEpic: depth > 0 };
  });
}

/** How many of an epic's subtasks are done. */
export function progressLine(task: TaskSummary | undefined): Line {
  const { done = 0, total = 0 } = task?.epic ?? {};
  return total ? [span(`${done}/${total}`, { fg: done === total ? COLORS.green : COLORS.magenta })] : [];
}

export function sessionItem(session: SessionSummary): AgentItem {
  return { key: `session ${session.pid}`, agent: session, session };
}

export function terminalItem(terminal: TerminalSummary): AgentItem {
  const resting = { activity: 'idle', since: 0, waitingFor: null, unseen: false, sessionId: null } as const;
  const agent = { ...resting, title: terminal.name, detail: abbreviateHome(terminal.cwd), pane: terminal.pane };
  return { key: `terminal ${terminal.name}`, agent, terminal };
}

export function glyphSpan({ agent, terminal }: AgentItem): Span {
  return terminal ? span('$', DIM) : markSpan(agent);
}

export function tallyLine(agents: AgentSummary[]): Line {
  const counts = tally(agents).map(({ mark, count }) => [span(`${mark.glyph} ${count}`, markStyle(mark))]);
  return joined(counts, '  ');
}

export function ageSpan({ since }: AgentSummary): Span {
  return span(since ? age(Date.now() - since) : '', DIM);
}

/** What it is doing or asking; failing that, its state in a word. */
export function detailSpan({ agent, task }: AgentItem): Span {
  const state = task?.stage === 'backlog' ? 'backlog' : agent.activity;
  const text = agent.detail || state.replace(/^./, (letter) => letter.toUpperCase());
  if (isBlocked(agent.activity)) return span(text, { fg: COLORS.yellow });
  return span(text, hasFailed({ agent, task }) ? { fg: COLORS.red } : DIM);
}

function hasFailed({ agent, task }: Pick<AgentItem, 'agent' | 'task'>): boolean {
  if (task?.landing?.state === 'failed') return true;
  return agent.activity === 'error' || !!task?.missing || agent.detail.startsWith('Set-up failed');
}

/** A question or a failure leaves no room for gauges. */
export function needsWholeLine(item: AgentItem): boolean {
  return isBlocked(item.agent.activity) || hasFailed(item) || !!item.task?.lost;
}

const CONTEXT_WARNING_PERCENT = 80;

const SERVICE_STYLES = { up: { fg: COLORS.green }, starting: { fg: COLORS.yellow }, down: DIM };

/** Conflicts, services, subagents, background shells and context used. */
export function gaugesLine(task: TaskSummary | undefined): Line {
  if (!task) return [];
  const { subagents, backgroundShells, contextUsed } = task;
  const contextStyle = (contextUsed ?? 0) >= CONTEXT_WARNING_PERCENT ? { fg: COLORS.yellow } : DIM;
  const shown = task.services
    .slice(0, task.services.some(({ state }) => state !== 'down') ? 2 : 1)
    .map(({ name, port, state }) => [span(`${state === 'up' ? '↑' : '↓'}${port ?? name}`, SERVICE_STYLES[state])]);
  return joined([
    conflictsLine(task.conflicts),
    ...shown,
    subagents ? [span(`↳${subagents}`, { fg: COLORS.blue })] : [],
    backgroundShells ? [span('&', { fg: COLORS.blue })] : [],
    contextUsed === null ? [] : [span(`${Math.round(contextUsed)}%`, contextStyle)],
  ]);
}
