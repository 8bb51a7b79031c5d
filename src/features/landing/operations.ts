import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { isLanding, type LandingSummary } from '../../core/model.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { BOLD, COLORS, DIM, span, table } from '../../core/styled.ts';
import { excerpt, printable } from '../../core/text.ts';
import { readable } from '../../drivers/git/git.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { projectOf } from '../projects/project.ts';
import { isOccupied } from '../scheduling/holds.ts';
import { endOfLog } from '../setup/steps.ts';
import { gitOf, labelOf, resolveTask, type Task } from '../tasks/task.ts';
import { landingInput } from './input.ts';
import { type Landing, summariseLanding } from './landing.ts';
import { awaited } from './notify.ts';
import { defaultMessage, findTarget, requireBranch, surveyWork, verifySteps } from './plan.ts';
import { adoptCaller, cancelLanding, enqueueLanding, optionsFor, queuedLandings } from './queue.ts';
import { isNewFile } from './screening.ts';
import { verifyTask } from './verify.ts';

export interface LandingReport extends LandingSummary {
  title: string;
  project: string;
  /** The end of the log, for one that failed. */
  output: string;
}

function reportOf(app: App, task: Task, landing: Landing, lines?: number): LandingReport {
  const output = lines || landing.state === 'failed' ? endOfLog(app, task, 'landing', lines) : '';
  return { ...summariseLanding(app, landing), title: task.title, project: projectOf(app, task).name, output };
}

function landingOf(app: App, task: Task): Landing {
  const landing = app.landings.get(task.id);
  if (!landing) throw new BoughError(`${labelOf(task)} is not landing; see bough landing ls.`);
  return landing;
}

export const landingOperations = {
  'landing plan': operation({
    summary: 'What landing a task would do',
    input: landingInput,
    callers: 'person',
    hidden: true,
    readOnly: true,
    async run(app, { task: reference, ...request }, { caller }) {
      const task = resolveTask(app, reference, caller);
      requireBranch(task);
      const [git, options] = [gitOf(app, task, caller), optionsFor(app, task, request)];
      const target = await findTarget(app, task, git, options.onto);
      const verify = await verifySteps(app, task, git, target.onto);
      const isWaiting = isOccupied(task);
      // An agent at work may be in the middle of a rebase.
      const survey = await surveyWork(task, git, target, options).catch((error) => {
        if (isWaiting) return { head: '', entries: [], leftOut: [], held: [], commits: [] };
        throw error;
      });
      const leftOut = new Set(survey.leftOut);
      const pending = survey.entries.filter(({ path }) => !leftOut.has(path));
      return {
        ...{ id: task.id, title: task.title, base: target.base, strategy: options.strategy, verify, isWaiting },
        message: options.message ?? defaultMessage(task, survey, options),
        commits: survey.commits.map(({ subject }) => subject),
        changed: pending.filter((entry) => !isNewFile(entry)).map(({ path }) => readable(path)),
        added: pending.filter(isNewFile).map(({ path }) => readable(path)),
        leftOut: survey.leftOut.map(readable),
        held: survey.held.map(({ path, reason }) => ({ path: readable(path), reason })),
      };
    },
  }),

  'landing add': operation({
    summary: 'Put a task in the landing queue',
    input: landingInput,
    callers: 'person',
    hidden: true,
    async run(app, { task: reference, ...request }, call) {
      const task = resolveTask(app, reference, call.caller);
      await enqueueLanding(app, task, request, call);
      return reportOf(app, task, landingOf(app, task));
    },
  }),

  'landing wait': operation({
    summary: 'Follow landings until they have all ended',
    input: z.object({ tasks: z.array(z.int()) }),
    callers: 'person',
    hidden: true,
    readOnly: true,
    async run(app, { tasks: ids }, call) {
      const followed = ids.flatMap((id) => {
        const [task, landing] = [app.tasks.get(id), app.landings.get(id)];
        return task && landing ? [{ task, landing, told: '' }] : [];
      });
      for (const { landing } of followed) adoptCaller(landing, call.caller);
      const isOver = (): boolean => {
        for (const one of followed.filter(({ landing, told }) => landing.detail !== told)) {
          const { detail, state } = one.landing;
          one.told = detail;
          // The last to end needs no notice: its result follows at once.
          const isNews = isLanding(one.landing)
            ? state !== 'queued'
            : followed.some(({ landing }) => isLanding(landing));
          const prefix = ids.length > 1 ? `${one.task.id}: ` : '';
          if (isNews) call.notice(`${prefix}${state === 'failed' ? 'Not landed: ' : ''}${detail}`);
        }
        return !followed.some(({ landing }) => isLanding(landing));
      };
      // A view may be out of sight, so it is no reason to hold back a notification.
      if (!call.caller.fromTmux) awaited.add(ids);
      await app.changed.until(isOver, Infinity, call.signal).finally(() => awaited.delete(ids));
      return followed.map(({ task, landing }) => reportOf(app, task, landing));
    },
  }),

  'landing ls': operation({
    summary: 'List the landing queue, and the landings that failed',
    input: z.object({}),
    callers: 'person',
    readOnly: true,
    run: (app) =>
      [...queuedLandings(app), ...app.landings.all().filter(({ state }) => state === 'failed')].flatMap((landing) => {
        const task = app.tasks.get(landing.id);
        return task && !task.archived ? [reportOf(app, task, landing)] : [];
      }),
    text(reports, terminal) {
      const rows = reports.map(({ id, state, project, title, base, detail }) => [
        [span(String(id))],
        [span(state, { fg: state === 'failed' ? COLORS.red : COLORS.blue })],
        [span(project)],
        [span(excerpt(title, 60), BOLD)],
        [span(base)],
        [span(excerpt(detail, 100), DIM)],
      ]);
      const header = ['ID', 'STATE', 'PROJECT', 'TITLE', 'ONTO', 'DETAIL'].map((name) => [span(name, DIM)]);
      return rows.length ? table([header, ...rows], terminal) : 'Nothing is landing. Queue a task with: bough land';
    },
  }),

  'landing cancel': operation({
    summary: 'Take a task out of the landing queue, or dismiss its failure',
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'person',
    run(app, input, { caller }) {
      const task = resolveTask(app, input.task, caller);
      const landing = landingOf(app, task);
      if (landing.state === 'landed') throw new BoughError(`${labelOf(task)} has landed; bough undo takes that back.`);
      cancelLanding(app, landing);
      return reportOf(app, task, landing);
    },
    text: (report) => `Took ${labelOf(report)} out of the queue; its work is as it was.`,
  }),

  'landing log': operation({
    summary: "Print how a task's landing stands, with the end of its output",
    input: z.object({ task: fields.task, lines: fields.lines }),
    positionals: ['task'],
    callers: 'anyone',
    readOnly: true,
    run(app, input, { caller }) {
      const task = resolveTask(app, input.task, caller);
      return reportOf(app, task, landingOf(app, task), input.lines);
    },
    text: ({ output, detail }) => [output, printable(detail)].filter(Boolean).join('\n\n'),
  }),

  verify: operation({
    summary: "Run the project's verify on a fresh copy of a task's work, and land nothing",
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call) {
      const task = resolveTask(app, input.task, call.caller);
      const verdict = await verifyTask(app, task, call);
      if (verdict.passed) return { id: task.id, ...verdict };
      call.notice(endOfLog(app, task, 'verify'));
      throw new BoughError(`${verdict.reason}\nAll of its output is in ${abbreviateHome(verdict.log)}`);
    },
    text: () => 'Passed.',
  }),
};
