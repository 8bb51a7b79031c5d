import { coalesce } from '../../core/async.ts';
import type { App } from '../app.ts';
import { type Automation, isOpen, nextAtOf } from './automation.ts';
import { recordOutcome } from './outcome.ts';
import { addRun, releaseQueued, startRun } from './runs.ts';
import { countDue, timeToWait } from './schedule.ts';
import { tidyRuns } from './tidy.ts';

/** Any later than this, and the machine was asleep or the daemon down. */
const LATE_MS = 2 * 60_000;
/** After a failure, such as a full disk. */
const RETRY_MS = 10_000;

/** The run is recorded and the due time moved in one write, so that a crash leaves both or neither. */
function claimIfDue(app: App, automation: Automation, now: number): void {
  const { cron, timezone, nextAt: dueAt } = automation;
  if (!cron || dueAt === null || dueAt > now) return;
  app.drainSpool();
  const times = countDue({ cron, timezone }, dueAt, now);
  app.durably(() => {
    addRun(app, automation, { cause: times > 1 || now - dueAt > LATE_MS ? 'catch-up' : 'schedule', dueAt, times });
    app.automations.update(automation, { nextAt: nextAtOf(automation, now) });
  });
}

/** Starts runs as they come due and records how they end. With no schedule, it holds no timer. */
export function followAutomations(app: App): void {
  let timer: NodeJS.Timeout | undefined;
  let hasFailed = false;
  let endedBefore = '';
  const tidy = coalesce(() => tidyRuns(app));

  const advance = (): void => {
    for (const run of app.automationRuns.all()) recordOutcome(app, run);
    for (const automation of app.automations.all()) {
      releaseQueued(app, automation);
      claimIfDue(app, automation, Date.now());
    }
    const runs = app.automationRuns.all();
    for (const run of runs) if (run.state === 'starting') app.background('Starting a run', startRun(app, run));
    const ended = String(runs.flatMap((run) => (run.taskId && !run.fate && !isOpen(run) ? run.id : [])));
    if (ended !== endedBefore) app.background('Tidying runs', tidy());
    endedBefore = ended;
  };

  const step = (): void => {
    let wait: number | null = RETRY_MS;
    try {
      advance();
      hasFailed = false;
      wait = timeToWait(
        app.automations.all().flatMap(({ nextAt }) => nextAt ?? []),
        Date.now(),
      );
    } catch (error) {
      hasFailed = true;
      app.log.error('Running automations', error);
    }
    clearTimeout(timer);
    if (wait !== null) timer = setTimeout(step, wait);
  };

  // A write that fails has announced a change too, so after one only the timer tries again.
  app.changed.onSettled(() => hasFailed || step());
  // By then, agents that died while the daemon was down are known to have.
  setImmediate(step);
}
