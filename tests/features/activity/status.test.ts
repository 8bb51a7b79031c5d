import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isBlocked, isLive } from '../../../src/core/model.ts';
import { parseHook } from '../../../src/drivers/agents/claude/events.ts';
import { describeStatus } from '../../../src/features/activity/describe.ts';
import { advance, neverStarted, type StatusSignal } from '../../../src/features/activity/status.ts';
import { readTrace, replay, sequenceOf, type TraceLine, traceNames } from './replay.ts';

type Step = Omit<TraceLine, 'ms'>;

const hook = (name: string, fields = {}): Step => ({
  hook: { hook_event_name: name, session_id: 's', prompt_id: 'p', ...fields },
});
const file = (status: string, sessionId = 's'): Step => ({ session_file: { status, sessionId } });
const BASH = { tool_name: 'Bash', tool_use_id: 't', tool_input: { command: 'make' } };
const AT_WORK = [hook('SessionStart'), file('idle'), hook('UserPromptSubmit'), file('busy')];

/** The states shown after a launch. Steps are a second apart, and those in an array 10 ms. */
function shownFor(...steps: (Step | Step[])[]): string[] {
  const groups = [{ action: 'launch' }, ...steps].map((step) => [step].flat());
  const trace = groups.flatMap((group, second) => group.map((step, n) => ({ ...step, ms: second * 1000 + n * 10 })));
  return sequenceOf(replay(trace), ({ activity, outcome }) => (outcome === 'finished' ? 'done' : activity)).slice(1);
}

test('a Stop that another hook blocks is not the end', () => {
  const blocked = [hook('Stop'), hook('PreToolUse', BASH), hook('PostToolBatch')];
  expect(shownFor(AT_WORK, ...blocked)).toEqual(['idle', 'working']);
  expect(shownFor(AT_WORK, ...blocked, [hook('Stop'), file('idle')])).toEqual(['idle', 'working', 'done']);
  expect(shownFor(AT_WORK, ...blocked, file('idle'))).toEqual(['idle', 'working', 'idle']);
});

test('a turn that ends straight after an approval is finished, though the file was never seen busy', () => {
  const asks = [hook('PermissionRequest', BASH), file('waiting')];
  const ends = [hook('PostToolBatch'), hook('Stop'), file('idle')];
  expect(shownFor(AT_WORK, asks, ends)).toEqual(['idle', 'working', 'waiting', 'done']);
});

test('a queued message that runs after an interrupt finishes like any other', () => {
  const interrupt = [hook('Interrupt'), file('idle'), file('busy')];
  expect(shownFor(AT_WORK, hook('UserPromptSubmit'), interrupt, [hook('Stop'), file('idle')]).at(-1)).toBe('done');
});

test('a dialog or a slow command at the prompt does not finish the last turn again', () => {
  const shown = shownFor(
    AT_WORK,
    [hook('Stop'), file('idle')],
    ...['waiting', 'idle', 'busy', 'idle'].map((s) => file(s)),
  );
  expect(shown).toEqual(['idle', 'working', 'done', 'waiting', 'idle', 'working', 'idle']);
});

test('a reminder that arrives just after the answer shows no dialog', () => {
  const reminder = hook('Notification', { notification_type: 'permission_prompt' });
  const shown = shownFor(AT_WORK, [hook('PermissionRequest', BASH), file('waiting')], [file('busy'), reminder]);
  expect(shown).toEqual(['idle', 'working', 'waiting', 'working']);
});

test('with hooks turned off, the file alone is followed, into a new conversation too', () => {
  const shown = shownFor(file('idle'), file('busy'), file('idle'), file('busy', 'cleared'), file('idle', 'cleared'));
  expect(shown).toEqual(['idle', 'working', 'done', 'working', 'done']);
});

test('in any order of signals, the status stays coherent', () => {
  const recorded = traceNames().flatMap(readTrace);
  const events = recorded.flatMap((line) => (line.hook && parseHook(line.hook)) ?? []);
  const sessionId = fc.constantFrom('s', 's', 's', 's', 'other');
  const state = fc.constantFrom('idle', 'busy', 'shell', 'waiting', undefined);
  const of = <T extends string>(type: T, fields: Record<string, fc.Arbitrary<unknown>> = {}) =>
    fc.record({ type: fc.constant(type), ...fields }) as fc.Arbitrary<StatusSignal>;
  const launch = of('launch', { sessionId, hasHooks: fc.boolean(), hasPrompt: fc.boolean() });
  const event = fc.tuple(fc.constantFrom(...events), sessionId).map(([one, id]) => ({ ...one, sessionId: id }));
  const signal = fc.oneof(
    { weight: 20, arbitrary: of('hook', { event }) },
    { weight: 10, arbitrary: of('report', { report: fc.option(fc.record({ sessionId, state })) }) },
    launch,
    of('startup-dialog', { dialog: fc.constantFrom('trust', 'other', null) }),
    of('stopping', { toSleep: fc.boolean() }),
    of('exit', { code: fc.constantFrom(null, 0, 1) }),
    of('tick'),
  );
  const steps = fc.array(fc.tuple(signal, fc.nat(700)), { maxLength: 40, size: 'max' });

  const property = fc.property(launch, steps, (first, rest) => {
    let now = 0;
    let status = advance(neverStarted(now), first, now);
    for (const [next, pause] of rest) {
      now += pause;
      const before = status;
      const copy = JSON.stringify(before);
      status = advance(before, next, now);

      expect(JSON.stringify(before), 'its input is left alone').toBe(copy);
      const isDead = next.type === 'exit' || (!isLive(before.activity) && next.type !== 'launch');
      if (isDead) expect([isLive(status.activity), status.subagents, status.lead]).toEqual([false, [], null]);
      expect(status.since).toBe(status.activity === before.activity ? before.since : now);
      expect(status.outcome === 'waiting').toBe(isBlocked(status.activity));
      expect(describeStatus(status).waitingFor !== null).toBe(isBlocked(status.activity));
      if (next.type === 'report') expect(advance(status, next, now), 'a file may be read twice').toEqual(status);

      const later = advance(status, { type: 'tick' }, now + 15_000);
      expect(later.lead).toBeNull();
      const ruling = { busy: 'working', waiting: 'waiting', idle: 'idle', shell: 'idle' };
      if (later.report?.state) expect(later.activity.replace('error', 'idle')).toBe(ruling[later.report.state]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
