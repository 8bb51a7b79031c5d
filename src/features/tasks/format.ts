import { changesLine, markOf, markSpan, markStyle } from '../../core/marks.ts';
import type { TaskSummary } from '../../core/model.ts';
import type { Terminal } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { BOLD, DIM, type Line, span, table, toAnsi } from '../../core/styled.ts';
import { age, excerpt, plural, printable } from '../../core/text.ts';

export function stateLine(task: TaskSummary): Line {
  const word =
    task.archived && task.landing?.state !== 'landed'
      ? 'archived'
      : task.queued
        ? 'queued'
        : task.stage === 'backlog' || task.stage === 'done'
          ? task.stage
          : task.activity;
  return [markSpan(task), span(` ${word}`, { ...markStyle(markOf(task)), bold: false })];
}

export function taskTable(tasks: TaskSummary[], terminal: Terminal): string {
  if (!tasks.length) return 'No tasks yet. Start one with: bough new --prompt "what to do"';
  const now = Date.now();
  const header = ['ID', 'STATE', 'FOR', 'PROJECT', 'TITLE', 'LINES', 'DETAIL'].map((name) => [span(name, DIM)]);
  const rows = tasks.map((task) => [
    [span(String(task.id))],
    stateLine(task),
    [span(age(now - task.since), DIM)],
    [span(task.project)],
    [span(excerpt(task.title, 60), BOLD)],
    changesLine(task.changes),
    [span(excerpt(task.detail, 60), DIM)],
  ]);
  return table([header, ...rows], terminal);
}

export function taskLine(task: TaskSummary, terminal: Terminal): string {
  const place = task.worktree
    ? `  ${task.branch} in ${abbreviateHome(task.worktree)}`
    : task.queued && task.detail !== 'Queued'
      ? `  ${task.detail}`
      : '';
  const line = [span(`${task.id}  `), ...stateLine(task), span(`  ${excerpt(task.title, 60)}`, BOLD), span(place, DIM)];
  return toAnsi(line, terminal);
}

export function taskSheet(
  task: TaskSummary & { prompt: string; setupOutput: string | null },
  terminal: Terminal,
): string {
  const text = (value: string | null | false): Line => (value ? [span(excerpt(value, 500))] : []);
  const { changes } = task;
  const facts: [string, Line][] = [
    ['Task', [span(`${task.id}  `), span(excerpt(task.title, 500), BOLD)]],
    ['State', [...stateLine(task), ...text(task.detail && `: ${task.detail}`)]],
    ['Stage', text(task.stage)],
    ['Tag', text(task.tag)],
    ['Plan', text(task.plan && abbreviateHome(task.plan))],
    ['Part of', text(task.parent !== null && `task ${task.parent}`)],
    ['After', text(task.after && (task.after.join(', ') || 'none'))],
    [
      'Subtasks',
      text(task.epic && `${task.epic.done} of ${task.epic.total} done${task.epic.unattended ? ', unattended' : ''}`),
    ],
    ['Project', text(task.project)],
    ['Branch', text(task.branch && task.branch + (task.base ? `, from ${task.base}` : ''))],
    ['Worktree', text(task.worktree && abbreviateHome(task.worktree))],
    ['Changes', changes?.files ? [...changesLine(changes), span(` in ${plural(changes.files, 'file')}`)] : []],
    [
      'Services',
      text(task.services.map(({ name, port, state }) => `${name}${port ? ` on ${port}` : ''} ${state}`).join(', ')),
    ],
    [
      'Set-up',
      text(
        task.setup &&
          task.setup.state !== 'done' &&
          `${task.setup.state}; its log is ${abbreviateHome(task.setup.log)}`,
      ),
    ],
    ['Landing', text(task.landing?.state === 'failed' && `failed; see bough landing log ${task.id}`)],
    ['Agent', text([task.agent, task.model, task.permissionMode].filter(Boolean).join(', '))],
    ['Context', text(task.contextUsed !== null && `${task.contextUsed}% used`)],
    ['Session', text(task.sessionId)],
  ];
  const lines = facts
    .filter(([, value]) => value.length)
    .map(([name, value]) => toAnsi([span(name.padEnd(10), DIM), ...value], terminal));
  return [lines.join('\n'), task.setupOutput, printable(task.prompt).trimEnd()].filter(Boolean).join('\n\n');
}
