import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { type Automation, nextAtOf, resolveAutomation, runsOf } from './automation.ts';
import { definition, saveAutomation, surroundingsOf } from './define.ts';
import { automationTable, describeNext, runTable } from './format.ts';
import { removeAutomation } from './removal.ts';
import { addRun, dropQueued, startRun } from './runs.ts';
import { checkCron, dueTimes } from './schedule.ts';
import { summariseAutomation, summariseRun } from './summary.ts';
import { checkZone, localTime, ownZone } from './zone.ts';

const reference = fields.name('An id, a name or part of one', 'automation');
const oneAutomation = z.object({ automation: reference });

/** An operation that does one thing to one automation, and says when it runs next. */
function automationAction(summary: string, done: string, act: (app: App, automation: Automation) => void) {
  return operation({
    summary,
    input: oneAutomation,
    positionals: ['automation'],
    callers: 'person',
    run(app, input) {
      const automation = resolveAutomation(app, input.automation);
      app.transaction(() => act(app, automation));
      return summariseAutomation(app, automation);
    },
    text: (automation) =>
      `${done} "${automation.name}". ${automation.paused ? 'It can still be run by hand.' : describeNext(automation)}`,
  });
}

export const automationOperations = {
  'auto add': operation({
    summary: 'Save a prompt to run as a new task, on demand or on a schedule',
    input: definition,
    positionals: ['name'],
    callers: 'person',
    run: async (app, input, call) => summariseAutomation(app, await saveAutomation(app, input, call)),
    text: (automation) => `Added "${automation.name}". ${describeNext(automation)}`,
  }),

  'auto ls': operation({
    summary: 'List automations, with the next and the last run of each',
    input: z.object({}),
    callers: 'person',
    readOnly: true,
    run: (app) =>
      app.automations
        .all()
        .sort((a, b) => a.id - b.id)
        .map((automation) => summariseAutomation(app, automation)),
    text: automationTable,
  }),

  'auto edit': operation({
    summary: "Change an automation; an empty value, as in --cron '', clears a setting",
    input: oneAutomation.extend(definition.partial().shape).extend({
      name: fields.name('A new name', 'name').optional(),
      project: fields.project.describe('Another project to run in').optional(),
    }),
    positionals: ['automation'],
    callers: 'person',
    async run(app, { automation, ...edits }, call) {
      const old = resolveAutomation(app, automation);
      if (Object.values(edits).every((value) => value === undefined))
        throw new BoughError('Say what to change, such as --cron; see bough auto edit --help.', 'usage');
      return summariseAutomation(app, await saveAutomation(app, edits, call, old));
    },
    text: (automation) => `Saved "${automation.name}". ${describeNext(automation)}`,
  }),

  'auto run': operation({
    summary: 'Run an automation now, paused or not',
    input: oneAutomation.extend({ force: fields.flag('Start it whatever its overlap policy says') }),
    positionals: ['automation'],
    callers: 'person',
    async run(app, input, { caller }) {
      const automation = resolveAutomation(app, input.automation);
      const surroundings = await surroundingsOf(app, automation, caller);
      app.drainSpool();
      const run = app.transaction(() => {
        app.automations.update(automation, surroundings);
        return addRun(app, automation, { cause: 'manual', dueAt: Date.now(), times: 1 }, input.force);
      });
      if (run.state === 'skipped')
        throw new BoughError(`Skipped. ${run.detail}; bough auto run --force starts it anyway.`);
      await startRun(app, run);
      if (run.state === 'failed') throw new BoughError(run.detail);
      return summariseRun(app, run);
    },
    text: ({ automation, task }) =>
      task ? `"${automation}" runs as task ${task}.` : `"${automation}" will run when the run before it has ended.`,
  }),

  'auto pause': automationAction(
    "Stop an automation's schedule; a run that is under way carries on",
    'Paused',
    (app, automation) => {
      app.automations.update(automation, { paused: true, nextAt: null });
      dropQueued(app, automation, 'The automation was paused');
    },
  ),

  'auto resume': automationAction('Start its schedule again, from now', 'Resumed', (app, automation) => {
    if (automation.paused)
      app.automations.update(automation, {
        paused: false,
        nextAt: nextAtOf({ ...automation, paused: false }, Date.now()),
      });
  }),

  'auto rm': operation({
    summary: "Remove an automation and its history; its runs' tasks stay",
    input: oneAutomation,
    positionals: ['automation'],
    callers: 'person',
    async run(app, input) {
      const automation = resolveAutomation(app, input.automation);
      const summary = summariseAutomation(app, automation);
      await removeAutomation(app, automation);
      return summary;
    },
    text: ({ name, project }) => `Removed "${name}"; bough undo in ${project} brings it back.`,
  }),

  'auto history': operation({
    summary: 'List runs and how each ended, the latest first',
    input: z.object({ automation: reference.describe("Only this automation's").optional(), lines: fields.lines }),
    positionals: ['automation'],
    callers: 'person',
    readOnly: true,
    run(app, { automation, lines }) {
      const runs = automation ? runsOf(app, resolveAutomation(app, automation)) : app.automationRuns.all();
      return runs
        .sort((a, b) => b.id - a.id)
        .slice(0, lines)
        .map((run) => summariseRun(app, run));
    },
    text: runTable,
  }),

  'auto preview': operation({
    summary: 'The next few times at which a schedule would come due',
    input: z.object({ cron: z.string(), timezone: z.string().optional() }),
    callers: 'person',
    readOnly: true,
    hidden: true,
    run(_app, input, { caller }) {
      const schedule = { cron: checkCron(input.cron), timezone: checkZone(input.timezone ?? ownZone(caller.env)) };
      return dueTimes(schedule, Date.now(), Infinity, 3).map((at) => localTime(at, schedule.timezone));
    },
  }),

  'auto zones': operation({
    summary: 'The time zones that the form offers',
    input: z.object({}),
    callers: 'person',
    readOnly: true,
    hidden: true,
    run: (_app, _input, { caller }) => ({
      own: ownZone(caller.env),
      all: ['UTC', ...Intl.supportedValuesOf('timeZone')],
    }),
  }),
};
