import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHook } from '../../../src/drivers/agents/claude/events.ts';
import { parseSession } from '../../../src/drivers/agents/claude/sessions.ts';
import { advance, neverStarted, type Status, type StatusSignal } from '../../../src/features/activity/status.ts';
import { ROOT } from '../../support/paths.ts';

/** One line of a recording of Claude Code 2.1.358, which talked to a mock API. */
export interface TraceLine {
  ms: number;
  /** What the script that drove it did. */
  action?: string;
  /** A hook's input. */
  hook?: { hook_event_name: string; session_id: string; [field: string]: unknown };
  /** The status fields of its session file, polled every 40 ms; null once it is deleted. */
  session_file?: object | null;
  pane_title?: string;
}

export interface Moment {
  at: number;
  status: Status;
}

const TRACES = join(ROOT, 'tests/fixtures/hook-traces');

export function traceNames(): string[] {
  return readdirSync(TRACES).map((file) => file.replace('.jsonl', ''));
}

export function readTrace(name: string): TraceLine[] {
  const text = readFileSync(join(TRACES, `${name}.jsonl`), 'utf8');
  const lines = text.trim().split('\n');
  const trace: TraceLine[] = lines.map((line) => JSON.parse(line));
  return trace[0]?.action ? trace : [{ ms: 0, action: 'launch' }, ...trace];
}

/** The status after each signal that the daemon would make of a trace. */
export function replay(trace: TraceLine[]): Moment[] {
  const moments: Moment[] = [];
  let status = neverStarted(0);
  let file: StatusSignal | undefined;
  const apply = (signal: StatusSignal, at: number): void => {
    status = advance(status, signal, at);
    moments.push({ at, status });
  };
  const passTime = (until: number): void => {
    while (status.lead && status.lead.until <= until) apply({ type: 'tick' }, status.lead.until);
  };

  for (const [index, { ms, action, hook, session_file, pane_title }] of trace.entries()) {
    passTime(ms);
    if (action?.startsWith('launch')) {
      // bough picks the id, except for a fork.
      const first = trace.slice(index).find((line) => line.hook)?.hook?.session_id ?? null;
      const sessionId = action.includes('--fork-session') ? null : first;
      file = undefined;
      apply({ type: 'launch', sessionId, hasHooks: true, hasPrompt: action.includes(' hello ') }, ms);
    }
    if (action === 'tmux kill-pane' || pane_title === '(dead)') apply({ type: 'exit', code: null }, ms);
    if (session_file !== undefined) {
      file = { type: 'report', report: session_file && parseSession({ pid: 1, ...session_file }, '/config') };
      apply(file, ms);
    }
    const event = hook && parseHook(hook);
    if (event) apply({ type: 'hook', event }, ms);
    if (event?.type === 'session-start' && file) apply(file, ms);
  }
  passTime(Infinity);
  return moments;
}

/** The values that something took, each with the time at which it began. */
export function changesOf<T>(moments: Moment[], read: (status: Status) => T): [T, number][] {
  const values = moments.map(({ at, status }): [T, number] => [read(status), at]);
  return values.filter(([value], index) => index === 0 || value !== values[index - 1]?.[0]);
}

export function sequenceOf<T>(moments: Moment[], read: (status: Status) => T): T[] {
  return changesOf(moments, read).map(([value]) => value);
}
