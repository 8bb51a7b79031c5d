import { join } from 'node:path';
import { z } from 'zod';
import { currentBuild } from '../../core/build.ts';
import { withoutLocalVariables } from '../../core/caller.ts';
import { messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome, taskDirectory } from '../../core/paths.ts';
import type { StepsJob } from '../../core/steps.ts';
import { printable } from '../../core/text.ts';
import { readIfExists, writeAtomically } from '../../drivers/files.ts';
import { attempt } from '../../drivers/process.ts';
import type { App } from '../app.ts';
import { warn } from '../calls.ts';
import { checkoutOf, configOf, projectOf } from '../projects/project.ts';
import { taskVariables } from '../tasks/environment.ts';
import { directoryOf, type Task } from '../tasks/task.ts';
import { stepsAfterPreinstall } from './npm.ts';

type Stage = 'setup' | 'teardown' | 'verify' | 'landing';

const TEARDOWN_MS = 120_000;

export function logOf(app: App, task: Pick<Task, 'id'>, stage: Stage): string {
  return join(taskDirectory(app.paths, task.id), `${stage}.log`);
}

export function endOfLog(app: App, task: Task, stage: Stage, lines: number = 20): string {
  return printable(readIfExists(logOf(app, task, stage))?.slice(-20_000) ?? '')
    .trimEnd()
    .split('\n')
    .slice(-lines)
    .join('\n');
}

/** The command line that runs these steps in the current directory, with their output shown and logged. */
function runnerFor(app: App, task: Task, stage: Stage, steps: string[], report?: string[]): string[] {
  const job: StepsJob = { steps, report, project: checkoutOf(projectOf(app, task)), log: logOf(app, task, stage) };
  const file = join(taskDirectory(app.paths, task.id), `${stage}.json`);
  writeAtomically(file, JSON.stringify(job));
  return [process.execPath, join(currentBuild().directory, 'run-steps.cjs'), file];
}

/** The command line for the set-up that the task still needs, or null if it needs none. */
export function pendingSetup(app: App, task: Task): string[] | null {
  const { setup } = task;
  if (!setup || setup.state === 'done') return null;
  const configured = configOf(app, task).setup ?? [];
  const steps = setup.isPreinstalled
    ? [...stepsAfterPreinstall(directoryOf(app, task)), ...configured.slice(1)]
    : configured;
  app.tasks.update(task, { setup: { state: steps.length ? 'running' : 'done', detail: steps[0] ?? '' } });
  // Under the task's own uid, since set-up beside the agent may outlast one launch of it.
  const report = ['env', `BOUGH_RUN=${task.uid}`, join(app.paths.hooks, 'report'), 'setup'];
  return steps.length ? runnerFor(app, task, 'setup', steps, report) : null;
}

export const setupReport = z.object({ state: z.enum(['running', 'failed', 'done']), detail: z.string() });

/** Runs steps under the daemon, passing on each line that they print. Returns whether they all passed. */
export async function runSteps(
  app: App,
  task: Task,
  job: { stage: Stage; steps: string[]; cwd: string; timeoutMs: number },
  { caller, notice, signal }: Call,
): Promise<boolean> {
  const [node = '', ...args] = runnerFor(app, task, job.stage, job.steps);
  const env = {
    ...withoutLocalVariables(caller.env),
    PATH: task.searchPath,
    ...taskVariables(app, task),
    BOUGH_WORKTREE: job.cwd,
  };
  const onOutput = (text: string): void => {
    for (const line of printable(text).split('\n').filter(Boolean)) notice(line);
  };
  return (await attempt(node, args, { env, cwd: job.cwd, timeoutMs: job.timeoutMs, onOutput, signal })).exitCode === 0;
}

/** Returns whether there was any. A failure is reported, and never stands in the way of a removal. */
export async function runTeardown(app: App, task: Task, call: Call): Promise<boolean> {
  const steps = configOf(app, task).teardown ?? [];
  if (!steps.length) return false;
  const job = { stage: 'teardown', steps, cwd: directoryOf(app, task), timeoutMs: TEARDOWN_MS } as const;
  const failure = await runSteps(app, task, job, call).then((passed) => (passed ? null : ''), messageOf);
  if (failure !== null)
    warn(app, call, `Teardown failed; see ${abbreviateHome(logOf(app, task, 'teardown'))}. ${failure}`.trim());
  return true;
}
