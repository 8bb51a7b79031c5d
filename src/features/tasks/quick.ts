import type { App } from '../app.ts';
import { ownCall } from '../calls.ts';
import { configOf, projectOf } from '../projects/project.ts';
import { branchNameFor } from '../workspace/places.ts';
import { editTask } from './edit.ts';
import { withTask } from './lifecycle.ts';
import { slugOf, titleFromPrompt, UNTITLED } from './naming.ts';
import { gitOf, type Task } from './task.ts';

async function nameAfter(app: App, task: Task, prompt: string): Promise<void> {
  const [call, title] = [ownCall(app, task), titleFromPrompt(prompt)];
  if (!title || task.title !== UNTITLED) return;
  await editTask(app, task, { title }, call);
  const old = task.branch;
  if (!old || !task.ownsBranch || !old.includes(slugOf(UNTITLED))) return;
  const branch = branchNameFor({ ...task, branch: null }, configOf(app, task), call.caller.env);
  // git refuses a name that is taken, and then the old one will do.
  const rename = (): Promise<{ exitCode: number }> => gitOf(app, task).attempt(['branch', '-m', old, branch]);
  const { exitCode } = await app.projectQueue.run(projectOf(app, task).path, rename);
  if (!exitCode) app.tasks.update(task, { branch });
}

/** A task that was started with no form takes its title and branch from the first thing that it is asked. */
export function followNaming(app: App): void {
  app.tracker.hooked.on(({ task, event }) => {
    if (event.type !== 'prompt' || task.title !== UNTITLED) return;
    app.background(
      `Naming task ${task.id}`,
      withTask(app, task, () => nameAfter(app, task, event.text)),
    );
  });
}
