import { describe, expect, test } from 'vitest';
import { parseHook } from '../../../src/drivers/agents/claude/events.ts';
import { describeStatus } from '../../../src/features/activity/describe.ts';
import { changesOf, type Moment, readTrace, replay, sequenceOf, type TraceLine, traceNames } from './replay.ts';

const LATEST_MS = 500;

/**
 * What a person watching the pane would report after "starting", and from which millisecond. Model-labelled from
 * the traces alone. A key press or a kill counts from the action. What Claude does by itself counts from its first
 * sign in the trace: taking a prompt, opening a dialog, ending a reply. `done` is idle at the end of some work.
 */
const SEEN: Record<string, string> = {
  'api-error-429': 'idle 457, working 1585, error 3353, stopped 5099',
  'api-error-500': 'idle 264, working 1480, error 3263, stopped 4982',
  'ask-user-question': 'idle 312, working 1498, waiting 1629, working 8120, done 8244, stopped 8982',
  // It has no pane, session file or actions, and holds two other sessions' hooks.
  'background-session': 'idle 0, working 1733, waiting 2671, working 9427, done 9771, stopped 24622',
  'background-shell': 'idle 394, working 1663, done 1990, working 6968, done 7056, stopped 7832',
  'clear-compact-resume': `idle 557, working 1659, done 1835, working 2159, done 2256, working 3218, done 3393,
    working 6556, done 6666, working 9980, done 10093, stopped 10408`,
  'cwd-and-worktree-change': 'idle 1172, working 2239, done 3391, working 4247, done 5190, stopped 6998',
  'interrupt-stream-ctrl-c': 'idle 918, working 2013, idle 4948, stopped 8655',
  'interrupt-stream-esc': 'idle 643, working 1748, idle 4686, stopped 8423',
  'interrupt-tool-esc': 'idle 450, working 1592, idle 4218, stopped 7929',
  'kill-9': 'idle 762, working 1907, stopped 3875',
  'left-arrow-to-background': 'idle 1542, working 2562, done 2829, working 13957, done 14259, stopped 17110',
  'mcp-tool': 'idle 941, working 3381, waiting 3544, working 4567, done 4742, working 5059, done 5300, stopped 8308',
  'message-via-socket': `idle 1025, working 2244, done 2794, working 5113, waiting 5799, working 9391, done 10516,
    working 12274, done 12534, working 14559, done 18074, stopped 20730`,
  'message-while-busy': 'idle 2033, working 3382, done 8428, working 9371, done 13794, stopped 16021',
  'nested-print-session': 'idle 1079, working 2235, done 4880, stopped 7333',
  'normal-turn': 'idle 2015, working 3173, done 5413, stopped 65480',
  'paste-into-permission-no-delay': 'idle 590, working 1788, waiting 2211, stopped 6463',
  'paste-into-question': 'idle 922, working 2186, waiting 2599, working 4601, done 4706, stopped 7260',
  'permission-approve': 'idle 1920, working 3114, waiting 3476, working 9618, done 12913, stopped 13644',
  'permission-deny': 'idle 1153, working 2417, waiting 2579, idle 4490, stopped 9225',
  'permission-esc': 'idle 619, working 1733, waiting 2023, idle 3540, stopped 72259',
  'permission-hook-allow': 'idle 735, working 1796, waiting 1964, working 9505, done 9882, stopped 10632',
  'permission-hook-deny': `idle 1623, working 2715, waiting 3019, working 4549, done 4763,
    working 5111, waiting 5423, idle 6945, stopped 10157`,
  'permission-hook-plan': `idle 932, working 2063, waiting 3622, idle 7153,
    working 8565, waiting 9138, working 10687, done 10945, stopped 11709`,
  'permission-hook-question': `idle 774, working 2032, waiting 2353, idle 5943,
    working 7221, waiting 7378, working 8901, done 9370, stopped 10145`,
  // Another hook holds and then allows the subagent's request, so no dialog is ever shown.
  'permission-hook-subagent': 'idle 833, working 2020, done 6584, stopped 8112',
  'permission-hook-user-first': `idle 1305, working 2455, waiting 2801, working 4325, done 7585,
    working 8392, waiting 8584, working 10140, done 10490, working 13916, waiting 14504, idle 16062, stopped 18772`,
  'plan-approval': 'idle 568, working 1646, waiting 2087, working 8233, done 8430, stopped 9148',
  'session-id-resume-fork': `working 1101, done 1356, stopped 2085, starting 7876, working 9587, done 9804,
    stopped 16589, starting 17614, working 19736, done 20070, stopped 20826`,
  'subagent-background-permission': 'idle 399, working 1547, waiting 2006, working 5045, done 5348, stopped 7058',
  'subagent-background': 'idle 422, working 1524, done 7106, stopped 7842',
  'subagent-foreground': 'idle 374, working 1590, done 2490, stopped 3201',
  'tool-use': 'idle 1029, working 2205, done 3072, working 3396, done 3760, stopped 4502',
};

/** What hooks alone cannot know: that a request has no dialog, and that a message waits on Claude's socket. */
const MISLEADING_HOOKS: Record<string, number> = { 'permission-hook-subagent': 2633, 'message-via-socket': 17751 };

function seenIn(name: string): [string, number][] {
  const steps = `starting 0, ${SEEN[name]}`.split(/,\s+/).map((step) => step.split(' '));
  return steps.map(([state = '', at]) => [state, Number(at)]);
}

function shownIn(trace: TraceLine[]): [string, number][] {
  return changesOf(replay(trace), ({ activity, outcome }) => (outcome === 'finished' ? 'done' : activity));
}

const statesOf = (steps: [string, number][]) => steps.map(([state]) => state);
const stateAt = (steps: [string, number][], time: number) => steps.findLast(([, at]) => at <= time)?.[0];

test('every trace is labelled', () => {
  expect(Object.keys(SEEN).sort()).toEqual(traceNames().sort());
});

describe.each(Object.keys(SEEN))('%s', (name) => {
  const trace = readTrace(name);
  const seen = seenIn(name);

  test.each([
    ['as recorded', trace],
    ['without the Interrupt hook', trace.filter(({ hook }) => hook?.hook_event_name !== 'Interrupt')],
  ])('%s, it shows what a person sees, never early and at most 0.5 s late', (_, lines) => {
    const shown = shownIn(lines);
    expect(statesOf(shown)).toEqual(statesOf(seen));
    const lateness = shown.map(([state, at], index) => ({ state, at, ms: at - (seen[index]?.[1] ?? 0) }));
    expect(lateness.filter(({ ms }) => ms < 0 || ms > LATEST_MS)).toEqual([]);
  });

  test('without the session file, it is right again by the next hook', () => {
    const shown = shownIn(trace.filter((line) => line.session_file === undefined));
    const hooks = trace.filter(({ hook, ms }) => hook && parseHook(hook) && ms !== MISLEADING_HOOKS[name]);
    const isRightSoonAfter = (from: number) =>
      [from, ...shown.map(([, at]) => at).filter((at) => at > from && at <= from + LATEST_MS)].some(
        (time) => stateAt(shown, time) === stateAt(seen, time),
      );
    expect(hooks.filter(({ ms }) => !isRightSoonAfter(ms))).toEqual([]);
    // The one wrong state, and the return from it.
    const misled = shown.findIndex(([, at]) => at === MISLEADING_HOOKS[name]);
    expect(statesOf(misled < 0 ? shown : shown.toSpliced(misled, 2))).toEqual(statesOf(seen));
  });
});

function detailsOf(moments: Moment[]): string[] {
  const details = sequenceOf(moments, (status) => {
    const { waitingFor, detail } = describeStatus(status);
    return waitingFor ? `${waitingFor}: ${detail}` : detail;
  });
  return details.filter(Boolean);
}

test.each([
  ['api-error-429', ['API Error: Request rejected (429) · mock 429']],
  ['ask-user-question', ['AskUserQuestion', 'question: Which colour?', 'Done.']],
  ['interrupt-tool-esc', ['Bash tail -f README.md', 'Interrupted']],
  ['mcp-tool', ['a.ping', 'permission: Allow a.ping?', 'Done.', 'b.ping', 'Done.']],
  ['nested-print-session', ['Bash claude -p --settings ~/hooks.json hello </dev/null', 'Done.']],
  ['permission-deny', ['Bash touch b.txt', 'permission: Allow Bash: touch b.txt?', 'Interrupted']],
  ['subagent-foreground', ['Agent', 'Bash echo sub', 'Agent', 'Done.'].map((text) => expect.stringContaining(text))],
  ['tool-use', ['Bash echo two', 'Bash echo one', 'Bash echo two', 'Done.', 'Bash ls missing', 'Done.']],
])('%s says what is going on', (name, details) => {
  expect(detailsOf(replay(readTrace(name)))).toEqual(details);
});

test('a plan and a compaction are named', () => {
  expect(detailsOf(replay(readTrace('plan-approval')))).toContain('plan: Approve the plan?');
  expect(detailsOf(replay(readTrace('clear-compact-resume'))).join()).toContain('Compacting,Compacted');
});

test.each([
  ['subagent-background', 1717, 6960],
  ['subagent-background-permission', 1752, 5203],
  ['subagent-foreground', 1984, 2323],
])('%s counts its subagent while it runs', (name, from, to) => {
  const counts = changesOf(replay(readTrace(name)), (status) => status.subagents.length);
  expect(counts.flat()).toEqual([0, 0, 1, from, 0, to]);
});

test('a background shell is counted until it ends', () => {
  const counts = changesOf(replay(readTrace('background-shell')), (status) => status.backgroundShells);
  expect(counts.flat()).toEqual([0, 0, 1, 1990, 0, 6954]);
});

test('the session follows /clear and /resume, and not a nested agent', () => {
  const sessionsOf = (name: string) => sequenceOf(replay(readTrace(name)), (status) => status.sessionId?.slice(0, 3));
  expect(sessionsOf('clear-compact-resume')).toEqual(['8b0', '077', '8b0']);
  expect(sessionsOf('nested-print-session')).toEqual(['3fa']);
});
