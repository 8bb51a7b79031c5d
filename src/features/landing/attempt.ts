import { rmSync } from 'node:fs';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { excludeLocally } from '../../drivers/git/directories.ts';
import { type Git, readable } from '../../drivers/git/git.ts';
import { checkoutsOf, requireRoom } from '../../drivers/git/move-branch.ts';
import { carrierOf, writeTrees } from '../../drivers/git/pending.ts';
import type { App } from '../app.ts';
import { projectOf } from '../projects/project.ts';
import { isOccupied } from '../scheduling/holds.ts';
import { logOf } from '../setup/steps.ts';
import { withTask } from '../tasks/lifecycle.ts';
import { gitOf, type Task } from '../tasks/task.ts';
import { buildCommit } from './build.ts';
import { deliver, prepareDelivery, refsHolding } from './deliver.ts';
import type { Delivery, Landing, Work } from './landing.ts';
import {
  defaultMessage,
  findTarget,
  refuseHeld,
  requireBranch,
  type Survey,
  scanSettled,
  surveyWork,
  verifySteps,
} from './plan.ts';

const MAX_ROUNDS = 5;

export async function captureWork(git: Git, survey: Pick<Survey, 'head' | 'entries' | 'leftOut'>): Promise<Work> {
  const { head, entries, leftOut } = survey;
  const { staged, tree } = await writeTrees(git, entries, leftOut);
  const isCommitted = tree === (await git.run(['rev-parse', `${head}^{tree}`]));
  return { head, staged, tree, tip: isCommitted ? head : await carrierOf(git, tree, head) };
}

/** Lands a task, or throws why not. It returns with the landing unfinished if the agent has begun another turn. */
export async function attemptLanding(app: App, task: Task, landing: Landing, call: Call): Promise<void> {
  if (landing.delivery && (await withTask(app, task, () => deliver(app, task, landing, call)))) return;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    app.landings.update(landing, { delivery: null });
    app.drainSpool();
    if (isOccupied(task) || (await tryOnce(app, task, landing, call))) return;
  }
  throw new BoughError(`${landing.base} or the task moved while it was verified, ${MAX_ROUNDS} times; try again.`);
}

/** False if what was verified is out of date. */
async function tryOnce(app: App, task: Task, landing: Landing, call: Call): Promise<boolean> {
  const { options } = landing;
  const branch = requireBranch(task);
  const git = gitOf(app, task, call.caller);
  rmSync(logOf(app, task, 'landing'), { force: true });
  const target = await findTarget(app, task, git, options.onto);
  const verify = await verifySteps(app, task, git, target.onto);
  const survey = await surveyWork(task, git, target, options);
  refuseHeld(survey);
  const work = await captureWork(git, survey);

  // Known now, this saves waiting for verify to hear it.
  const merged = verify.length ? await git.ask(['merge-tree', '--write-tree', target.onto, work.tip]) : null;
  for (const checkout of checkoutsOf(git.at(projectOf(app, task).path), target.base))
    if (merged && target.from) await requireRoom(checkout, target.from, merged);

  const message = options.message ?? defaultMessage(task, survey, options);
  const to = await buildCommit(app, task, { ...target, work, strategy: options.strategy, message, verify }, call);
  const holders = to === work.head ? await refsHolding(git, to) : [];
  const delivery: Delivery = { ...target, task: task.id, branch, formerBase: task.base, to, work, holders };

  return withTask(app, task, async () => {
    requireBranch(task);
    const now = await scanSettled(git);
    if (now.head !== work.head || now.branch !== branch) return false;
    await prepareDelivery(app, task, delivery, call);
    app.drainSpool();
    call.signal.throwIfAborted();
    if (isOccupied(task)) return false;
    app.durably(() => app.landings.update(landing, { delivery, detail: `Updating ${target.base}` }));
    // As when they were copied in, so that they never count as the task's work.
    for (const path of survey.leftOut) excludeLocally(git.directory, readable(path));
    return deliver(app, task, landing, call);
  });
}
