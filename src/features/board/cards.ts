import type { App } from '../app.ts';
import { familyOf } from '../epics/family.ts';
import { projectOf } from '../projects/project.ts';
import { orderedTasks, type Task } from '../tasks/task.ts';

/** How many archived tasks Done keeps, besides the subtasks of the epics on the board. */
const RECENTLY_DONE = 50;

function finishedAt(app: App, task: Task): number {
  return app.landings.get(task.id)?.at ?? task.status.since;
}

/** The tasks that have a card: unfinished ones in their usual order, then those that are done, the latest first. */
export function tasksOnBoard(app: App): Task[] {
  const family = familyOf(app);
  const all = orderedTasks(app, null, true).filter((task) => !projectOf(app, task).archived);
  const done = all.filter(({ stage }) => stage === 'done').sort((a, b) => finishedAt(app, b) - finishedAt(app, a));
  const recent = new Set(done.filter((task) => task.archived && !family.parentOf(task)).slice(0, RECENTLY_DONE));
  const isShown = (task: Task): boolean => family.lineOf(task).some((one) => !one.archived || recent.has(one));
  return [...all.filter(({ stage, archived }) => stage !== 'done' && !archived), ...done.filter(isShown)];
}
