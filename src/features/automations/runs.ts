import { randomBytes } from 'node:crypto';
import { messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { excerpt } from '../../core/text.ts';
import type { App } from '../app.ts';
import { deliver } from '../notifications/deliver.ts';
import type { Project } from '../projects/project.ts';
import { queueStart } from '../scheduling/queue.ts';
import { newTaskInput, recordTask } from '../tasks/create.ts';
import { type Automation, type AutomationRun, exclusively, isOpen, runsOf, taskOf } from './automation.ts';
import { isAtWork, recordOutcome } from './outcome.ts';
import { localTime } from './zone.ts';

const HISTORY_LENGTH = 200;
/** Runs that all stop at the same question must not fill the machine. */
const MAX_PARALLEL = 10;

type Admission = Pick<AutomationRun, 'state' | 'detail'>;
const START: Admission = { state: 'starting', detail: '' };

function runsUnderWay(app: App, automation: Automation): AutomationRun[] {
  return runsOf(app, automation).filter(
    (run) => run.state === 'starting' || run.state === 'running' || isAtWork(taskOf(app, run)),
  );
}

/** What the overlap policy makes of one more run. */
function admit(app: App, automation: Automation): Admission {
  const skip = (detail: string): Admission => ({ state: 'skipped', detail });
  if (app.projects.get(automation.projectId)?.archived) return skip('Its project is archived');
  const underWay = runsUnderWay(app, automation);
  if (automation.overlap === 'parallel')
    return underWay.length < MAX_PARALLEL ? START : skip(`${MAX_PARALLEL} runs were still under way`);
  if (runsOf(app, automation).some(({ state }) => state === 'queued')) return skip('A run was already queued');
  const last = underWay.at(-1);
  if (!last) return START;
  if (automation.overlap === 'queue') return { state: 'queued', detail: 'Waits for the run before it' };
  return skip(`${last.taskId ? `Task ${last.taskId}` : 'The run before'} was still under way`);
}

/** Records that a run is due, and what is to become of it. */
export function addRun(
  app: App,
  automation: Automation,
  due: Pick<AutomationRun, 'cause' | 'dueAt' | 'times'>,
  force: boolean = false,
): AutomationRun {
  const runs = runsOf(app, automation);
  for (const run of runs) recordOutcome(app, run);
  const admission = force ? START : admit(app, automation);
  const last = runs.at(-1);
  // Or one long run would push all the others out of the history.
  if (last?.state === 'skipped' && admission.detail === last.detail && last.cause === due.cause) {
    app.automationRuns.update(last, { times: last.times + due.times });
    return last;
  }
  const isSettled = (run: AutomationRun): boolean => !isOpen(run) && (!!run.fate || !taskOf(app, run));
  for (const old of runs.slice(0, 1 - HISTORY_LENGTH).filter(isSettled)) app.automationRuns.delete(old);
  const uid = randomBytes(8).toString('hex');
  return app.automationRuns.insert({ automationId: automation.id, uid, ...due, ...admission });
}

/** Lets a queued run go once nothing is in its way. */
export function releaseQueued(app: App, automation: Automation): void {
  const queued = runsOf(app, automation).find(({ state }) => state === 'queued');
  if (queued && (automation.overlap === 'parallel' || !runsUnderWay(app, automation).length))
    app.automationRuns.update(queued, START);
}

export function dropQueued(app: App, automation: Automation, detail: string): void {
  for (const run of runsOf(app, automation))
    if (run.state === 'queued') app.automationRuns.update(run, { state: 'skipped', detail });
}

/** As if the person who saved it had typed a command. */
export function callFor(app: App, automation: Automation): Call {
  return {
    caller: { cwd: '/', env: { ...app.env, PATH: automation.searchPath, TMUX: automation.tmux } },
    signal: new AbortController().signal,
    notice: (message) => app.log.info(`Automation ${automation.id}: ${message}`),
    handOver: () => {},
  };
}

/** Makes a run's task and hands it to the start queue. It is safe to repeat. */
export function startRun(app: App, run: AutomationRun): Promise<void> {
  return exclusively(app, async () => {
    const automation = app.automations.get(run.automationId);
    if (!automation || run.state !== 'starting') return;
    const project = app.projects.get(automation.projectId) as Project;
    try {
      const input = newTaskInput.parse({
        title: `${automation.name} ${localTime(Date.now(), automation.timezone)}`,
        ...{ prompt: automation.prompt, project: project.name, base: automation.base ?? undefined },
        ...{ agent: automation.agent ?? undefined, model: automation.model ?? undefined },
        permissionMode: automation.permissionMode ?? undefined,
      });
      const task =
        app.tasks.all().find(({ uid }) => uid === run.uid) ??
        (await recordTask(app, input, callFor(app, automation), { uid: run.uid }));
      app.durably(() => {
        queueStart(app, task, { isAutomatic: run.cause !== 'manual' });
        app.automationRuns.update(run, { state: 'running', taskId: task.id, startedAt: Date.now() });
      });
    } catch (error) {
      const detail = excerpt(messageOf(error), 500);
      app.automationRuns.update(run, { state: 'failed', detail, endedAt: Date.now() });
      if (!app.settings.user().notifications.when.includes('error')) return;
      const notice = { title: automation.name, body: `Not started: ${detail}`, urgent: true };
      app.background(
        'Notifying',
        deliver(app, { kind: 'error', ...notice, variables: { BOUGH_PROJECT: project.name } }),
      );
    }
  });
}
