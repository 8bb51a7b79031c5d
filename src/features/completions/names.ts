import { join } from 'node:path';
import { abbreviateHome } from '../../core/paths.ts';
import { excerpt } from '../../core/text.ts';
import { readIfExists, writeAtomically } from '../../drivers/files.ts';
import type { App } from '../app.ts';
import { orderedProjects, projectOf } from '../projects/project.ts';
import { orderedTasks } from '../tasks/task.ts';

const SETTLE_MS = 250;
const DESCRIPTION_LENGTH = 70;

/**
 * Keeps a file of names current for `completions/complete.awk`, in rows of list, value and description.
 * A list is named by the `value` hint that it completes; its `spare` twin is offered when nothing in it matches.
 */
export function followNames(app: App): void {
  const file = join(app.paths.state, 'completions');
  let saved: string | null | undefined;
  let isScheduled = false;
  const save = async (): Promise<void> => {
    isScheduled = false;
    saved ??= readIfExists(file);
    const rows = [...taskRows(app), ...projectRows(app), ...automationRows(app)];
    // A path may hold anything, and a tab or a newline would pass for another cell or row.
    const text = rows.map((row) => (/[\t\n]/.test(row.join('')) ? '' : `${row.join('\t')}\n`)).join('');
    if (text !== saved) writeAtomically(file, text);
    saved = text;
  };
  const saveSoon = (): void => {
    if (isScheduled) return;
    isScheduled = true;
    setTimeout(() => app.background('Saving names for completions', save()), SETTLE_MS);
  };
  app.changed.on(saveSoon);
  saveSoon();
}

function taskRows(app: App): string[][] {
  const tasks = orderedTasks(app, null, true);
  const owners = new Map<string | null, number>();
  for (const { branch } of tasks) owners.set(branch, (owners.get(branch) ?? 0) + 1);
  return tasks.flatMap((task) => {
    const { id, branch } = task;
    const title = excerpt(task.title, DESCRIPTION_LENGTH);
    // Two projects can have the same branch, and digits alone are read as an id.
    const isNamedByBranch = branch && owners.get(branch) === 1 && !/^\d+$/.test(branch);
    const list = task.archived || projectOf(app, task).archived ? 'spare task' : 'task';
    if (!isNamedByBranch) return [[list, String(id), title]];
    return [
      [list, branch, title],
      ['spare task', String(id), title],
    ];
  });
}

function projectRows(app: App): string[][] {
  return orderedProjects(app).flatMap(({ name, path, archived }) => [
    [archived ? 'spare project' : 'project', name, excerpt(abbreviateHome(path), DESCRIPTION_LENGTH)],
    ['directory', name, path],
  ]);
}

function automationRows(app: App): string[][] {
  return app.automations.all().map(({ name, prompt }) => ['automation', name, excerpt(prompt, DESCRIPTION_LENGTH)]);
}
