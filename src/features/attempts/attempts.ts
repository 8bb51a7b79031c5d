import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import type { App } from '../app.ts';
import { verifyTask } from '../landing/verify.ts';
import { configOf } from '../projects/project.ts';
import { isOccupied } from '../scheduling/holds.ts';
import { hasFiles, takeSnapshot } from '../snapshots/snapshots.ts';
import { createTask, type NewTask } from '../tasks/create.ts';
import { titleFromPrompt } from '../tasks/naming.ts';
import { gitOf, labelOf, type Task } from '../tasks/task.ts';

export const MAX_ATTEMPTS = 10;

/** Runs one prompt `count` times, taking the agents in turn. */
export async function createAttempts(
  app: App,
  input: NewTask,
  agents: string[],
  count: number,
  call: Call,
): Promise<Task[]> {
  if (!input.prompt?.trim()) throw new BoughError('Attempts need a --prompt to share.', 'usage');
  if (input.branch || input.parent || !input.worktree) {
    throw new BoughError(
      'Each attempt has a branch of its own; leave out --branch, --parent and --no-worktree.',
      'usage',
    );
  }
  if (count > MAX_ATTEMPTS || count < agents.length) {
    throw new BoughError(`There can be from one attempt for each --agent to ${MAX_ATTEMPTS}.`, 'usage');
  }
  const [group, title] = [crypto.randomUUID(), input.title?.trim() || titleFromPrompt(input.prompt)];
  const tasks: Task[] = [];
  for (let index = 0; index < count; index++) {
    const own = {
      ...input,
      title: `${title} (${index + 1}/${count})`,
      agent: agents[index % agents.length],
      focus: false,
    };
    // One that cannot start, as when its agent is not installed, does not take back those that are working.
    await createTask(app, own, call, { attempt: { group, title, verdict: null } }).then(
      (task) => tasks.push(task),
      (error) => {
        if (!tasks.length) throw error;
        call.notice(`Attempt ${index + 1} did not start: ${error.message}`);
      },
    );
  }
  return tasks;
}

export function attemptsBeside(app: App, task: Task): Task[] {
  if (!task.attempt) throw new BoughError(`${labelOf(task)} is not one of several attempts; see bough new --attempts.`);
  return app.tasks.all().filter((other) => other.attempt?.group === task.attempt?.group && !other.archived);
}

/** Whether `verify` passes on its files as they are. Null if there is none to run, or the agent is still at work. */
export async function verdictOn(app: App, task: Task, mayRun: boolean, call: Call): Promise<boolean | null> {
  const { attempt } = task;
  if (!attempt || !hasFiles(task) || isOccupied(task) || !configOf(app, task).verify?.length) return null;
  const { commit } = await takeSnapshot(app, task, {
    kind: 'manual',
    note: 'Compared',
    git: gitOf(app, task, call.caller),
  });
  if (attempt.verdict?.commit === commit) return attempt.verdict.passed;
  if (!mayRun) return null;
  call.notice(`Verifying ${labelOf(task)}…`);
  const { passed } = await verifyTask(app, task, call);
  if (task.attempt) app.tasks.update(task, { attempt: { ...attempt, verdict: { commit, passed } } });
  return passed;
}
