import { BoughError, messageOf } from '../../core/errors.ts';
import { isLanding } from '../../core/model.ts';
import { excerpt } from '../../core/text.ts';
import type { App } from '../app.ts';
import type { Pending } from '../inbox/entries.ts';
import { enqueueLanding } from '../landing/queue.ts';
import { configOf } from '../projects/project.ts';
import { isOccupied } from '../scheduling/holds.ts';
import { reportProblem } from '../scheduling/queue.ts';
import { sendMessage } from '../tasks/send.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { familyOf, isUnattended, unfinishedSubtasks } from './family.ts';

/** Onto the branch of an unattended epic, or anywhere if the person has allowed that. */
export function mayLandUnasked(app: App, task: Task): boolean {
  const epic = familyOf(app).parentOf(task);
  const isOntoEpic = !!epic?.worktree && !epic.archived && task.base === epic.branch && isUnattended(app, epic);
  return isOntoEpic || !!configOf(app, task).landing.byAgents;
}

async function hasWork(app: App, task: Task): Promise<boolean> {
  await app.changeCounter.now(task);
  return task.usesWorktree && task.changes?.files !== 0;
}

/** Records that an agent is finished. What follows waits for the end of its turn. Returns what to tell it. */
export async function declareFinished(
  app: App,
  task: Task,
  action: 'land' | 'pr' | 'done',
  summary: string,
): Promise<string> {
  if (unfinishedSubtasks(app, task).length) return 'Its subtasks are not all done, so nothing changes. End your turn.';
  const isEmpty = !(await hasWork(app, task));
  if (action === 'done' && !isEmpty) {
    throw new BoughError(`${labelOf(task)} has changes that ${task.base} lacks; wrap it up with land or pr.`);
  }
  const wrapUp = { action: action === 'land' && isEmpty ? 'done' : action, summary, at: Date.now() };
  app.tasks.update(task, { wrapUp, problem: null });
  if (wrapUp.action !== 'land') return 'Recorded. End your turn.';
  return `End your turn. ${mayLandUnasked(app, task) ? `It then lands on ${task.base}` : 'The user is then asked whether to land it'}.`;
}

/** A task with nothing to land is simply done. */
export async function landOrFinish(app: App, task: Task): Promise<void> {
  const { wrapUp } = task;
  try {
    const isEmpty = !(await hasWork(app, task));
    if (!wrapUp || task.wrapUp !== wrapUp) return;
    const landing = app.landings.get(task.id);
    if (isEmpty) {
      if (!unfinishedSubtasks(app, task).length) app.tasks.update(task, { stage: 'done', unseen: false, queued: null });
    } else if (!mayLandUnasked(app, task)) {
      // It said that it had nothing to land, and then changed files.
      app.tasks.update(task, { wrapUp: { ...wrapUp, action: 'land' } });
    } else if (!landing || !isLanding(landing)) await enqueueLanding(app, task, { fix: !!task.run });
  } catch (error) {
    reportProblem(app, task, `Not landed: ${messageOf(error)}`);
  }
  if (app.tasks.get(task.id) && task.wrapUp === wrapUp) app.tasks.update(task, { wrapUp: null });
}

/** Whether the agent's word that it is finished is now to be acted on, with nobody asked. */
export function isDue(app: App, task: Task): boolean {
  const action = task.wrapUp?.action;
  return !task.archived && !isOccupied(task) && (action === 'done' || (action === 'land' && mayLandUnasked(app, task)));
}

export function landingRequests(app: App): Pending[] {
  const asking = app.tasks
    .all()
    .filter(
      (task) =>
        task.wrapUp?.action === 'land' &&
        task.stage !== 'done' &&
        !task.archived &&
        !isOccupied(task) &&
        !isDue(app, task) &&
        !app.landings.get(task.id),
    );
  return asking.map((task) => {
    const { summary: text = '', at = 0 } = task.wrapUp ?? {};
    const summary = `Land on ${excerpt(task.base ?? 'its base', 60)}?${text && ` ${excerpt(text, 200)}`}`;
    const facts = { id: `l${task.id}-${at.toString(36)}`, task: task.id, kind: 'landing', summary, since: at } as const;
    return {
      entry: {
        ...facts,
        content: [{ type: 'text', text: text || summary }],
        questions: [],
        always: null,
        elsewhere: null,
      },
      async settle(answer, call) {
        app.tasks.update(task, { wrapUp: null, unseen: false });
        if (answer.type !== 'deny') await enqueueLanding(app, task, {}, call);
        else if (answer.reason) await sendMessage(app, task, answer.reason, 0, call);
      },
    };
  });
}
