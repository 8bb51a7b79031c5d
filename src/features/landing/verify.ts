import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import type { App } from '../app.ts';
import { logOf } from '../setup/steps.ts';
import { requireFiles } from '../snapshots/snapshots.ts';
import { gitOf, type Task } from '../tasks/task.ts';
import { captureWork } from './attempt.ts';
import { Setback } from './landing.ts';
import { scanSettled, verifySteps } from './plan.ts';
import { screenFiles } from './screening.ts';
import { Workbench } from './workbench.ts';

export interface Verdict {
  passed: boolean;
  /** Why not. */
  reason: string | null;
  log: string;
}

/** Runs `verify` on a copy of a task's work as it stands, uncommitted files included. It throws if there is none. */
export function verifyTask(app: App, task: Task, call: Call): Promise<Verdict> {
  const log = logOf(app, task, 'verify');
  return app.projectQueue.run(log, async () => {
    requireFiles(task);
    const git = gitOf(app, task, call.caller);
    const { head, entries } = await scanSettled(git);
    const steps = await verifySteps(app, task, git, head);
    if (!steps.length) throw new BoughError('The project has no verify; add one to .bough.yaml.');
    const suspects = await screenFiles(git, entries, task.copied);
    const leftOut = suspects.filter(({ kind }) => kind === 'copied').map(({ path }) => path);
    const { tip } = await captureWork(git, { head, entries, leftOut });
    try {
      await Workbench.with(app, task, { commit: tip, log: 'verify', runsCommands: true }, call, async (bench) => {
        await bench.prepare();
        await bench.run('Verify', steps);
      });
      return { passed: true, reason: null, log };
    } catch (error) {
      if (error instanceof Setback) return { passed: false, reason: error.message, log };
      throw error;
    }
  });
}
