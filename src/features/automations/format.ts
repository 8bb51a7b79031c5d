import { changesLine, MARKS, type Mark, markStyle } from '../../core/marks.ts';
import { isBlocked } from '../../core/model.ts';
import type { Terminal } from '../../core/operation.ts';
import { BOLD, COLORS, DIM, joined, type Line, span, table } from '../../core/styled.ts';
import { age, ago, excerpt } from '../../core/text.ts';
import type { RunState } from './automation.ts';
import { MAX_COUNTED } from './schedule.ts';
import type { AutomationSummary, RunSummary } from './summary.ts';
import { localTime } from './zone.ts';

const RUN_MARKS: Record<RunState, Mark> = {
  queued: MARKS.backlog,
  starting: MARKS.starting,
  running: MARKS.working,
  finished: MARKS.finished,
  failed: MARKS.error,
  stopped: MARKS.stopped,
  skipped: MARKS.backlog,
};

export function headCells(names: string[]): Line[] {
  return names.map((name) => [span(name, DIM)]);
}

function stateLine({ state, activity }: RunSummary): Line {
  const isWaiting = state === 'running' && activity && isBlocked(activity);
  const shown = state === 'running' && activity === 'stopped' ? 'starting' : state;
  const mark = isWaiting ? MARKS.waiting : RUN_MARKS[shown];
  return [
    span(mark.glyph, markStyle(mark)),
    span(` ${isWaiting ? 'waiting' : shown}`, { ...markStyle(mark), bold: false }),
  ];
}

function fromNow(time: number): string {
  const left = age(time - Date.now());
  return left === 'now' ? 'in <1m' : `in ${left}`;
}

/** When it runs next, in a sentence. */
export function describeNext({ cron, paused, nextAt, timezone }: AutomationSummary): string {
  if (nextAt !== null) return `Next run ${localTime(nextAt, timezone)} ${timezone}, ${fromNow(nextAt)}.`;
  return cron && paused ? 'It is paused.' : 'It runs only on demand.';
}

export const AUTOMATION_HEADS = ['NAME', 'PROJECT', 'SCHEDULE', 'NEXT', 'LAST RUN'];

export function automationCells({ name, project, cron, paused, nextAt, lastRun }: AutomationSummary): Line[] {
  return [
    [span(name, BOLD)],
    [span(project)],
    [cron ? span(cron) : span('on demand', DIM)],
    paused ? [span('paused', { fg: COLORS.yellow })] : nextAt === null ? [] : [span(fromNow(nextAt))],
    lastRun ? [...stateLine(lastRun), span(` ${ago(lastRun.endedAt ?? lastRun.startedAt ?? lastRun.dueAt)}`, DIM)] : [],
  ];
}

export function describeCause({ cause, times, state }: RunSummary): string {
  if (state === 'skipped' && times > 1) return `${times} times`;
  if (cause !== 'catch-up') return cause === 'manual' ? 'by hand' : '';
  return times > 1 ? `late, for ${times}${times < MAX_COUNTED ? '' : '+'} missed` : 'late';
}

function durationOf({ startedAt, endedAt }: RunSummary): string {
  if (startedAt === null) return '';
  const taken = age((endedAt ?? Date.now()) - startedAt);
  return taken === 'now' ? '<1m' : taken;
}

export const RUN_HEADS = ['DUE', 'STATE', 'TASK', 'TOOK', 'DETAIL'];

export function runCells(run: RunSummary): Line[] {
  const cause = describeCause(run);
  return [
    [span(localTime(run.dueAt, run.timezone))],
    stateLine(run),
    run.task ? [span(String(run.task), run.activity ? undefined : DIM)] : [],
    [span(durationOf(run), DIM)],
    joined([
      changesLine(run.changes),
      run.detail ? [span(excerpt(run.detail, 200))] : [],
      cause ? [span(`(${cause})`, DIM)] : [],
    ]),
  ];
}

export function automationTable(automations: AutomationSummary[], terminal: Terminal): string {
  if (!automations.length)
    return 'No automations yet. Add one with: bough auto add nightly --cron @daily --prompt "what to do"';
  return table([headCells(AUTOMATION_HEADS), ...automations.map(automationCells)], terminal);
}

export function runTable(runs: RunSummary[], terminal: Terminal): string {
  if (!runs.length) return 'No runs yet. Start one with: bough auto run <automation>';
  const rows = runs.map((run) => [[span(run.automation, BOLD)], ...runCells(run)]);
  return table([headCells(['NAME', ...RUN_HEADS]), ...rows], terminal);
}
