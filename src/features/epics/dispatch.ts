import { callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import type { App } from '../app.ts';
import { startOrQueue } from '../scheduling/queue.ts';
import { UNTITLED } from '../tasks/naming.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { hasBegun } from './begin.ts';
import { familyOf, unfinishedSubtasks } from './family.ts';

/**
 * Dispatches the subtasks that wait for nothing, or only for `finishing`: those start once it has landed. What it
 * has started is then unfinished and holds back the rest, so asking twice starts no more.
 */
export async function dispatchNext(app: App, epic: Task, call: Call, finishing?: Task): Promise<Task[]> {
  const family = familyOf(app);
  const isNext = (task: Task): boolean =>
    family.predecessorsOf(task).every((id) => id === finishing?.id || family.get(id)?.stage === 'done');
  const dispatched: Task[] = [];
  for (const task of unfinishedSubtasks(app, epic).filter(isNext)) {
    if (hasBegun(task) && task !== finishing) dispatched.push(...(await dispatchNext(app, task, call)));
    else if (!hasBegun(task) && (!task.queued || task.problem))
      dispatched.push(...(await dispatchTask(app, task, call)));
  }
  return dispatched;
}

/** Starts, queues or resumes a task; for an epic that has subtasks, the next of those. Returns the tasks that it moved. */
export async function dispatchTask(app: App, task: Task, call: Call): Promise<Task[]> {
  if (unfinishedSubtasks(app, task).length) {
    if (!hasBegun(task)) await startOrQueue(app, task, call, true);
    return task.queued ? [task] : dispatchNext(app, task, call);
  }
  if (task.stage === 'done' && callingAgent(call.caller) !== null) throw new BoughError(`${labelOf(task)} is done.`);
  // A card that is only a title is still a thing to do.
  if (!hasBegun(task) && !app.prompts.get(task.id)?.trim() && task.title !== UNTITLED)
    app.prompts.set(task.id, task.title);
  await startOrQueue(app, task, call);
  return [task];
}
