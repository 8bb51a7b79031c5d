import { join } from 'node:path';
import { entryAt } from '../drivers/files.ts';
import { findPaneStartedWith, tagPane } from '../drivers/mux/tmux/panes.ts';
import type { App } from './app.ts';
import { expireLandings, recoverLandings } from './landing/upkeep.ts';
import { projectOf } from './projects/project.ts';
import { thinSnapshots } from './snapshots/retention.ts';
import { gitOf, isMissing, type Task } from './tasks/task.ts';
import type { TrashEntry } from './trash/entry.ts';
import { expireTrash } from './trash/expiry.ts';
import { finishRemoval, rollBackRemoval } from './trash/remove.ts';
import { finishRestoring } from './trash/restore.ts';
import { finishShredding } from './trash/shredder.ts';
import { FRESH_MS } from './workspace/fetch.ts';
import { prepareProject } from './workspace/prepare.ts';
import { rollBackCreation } from './workspace/provision.ts';
import { discardSpare, discardSpares } from './workspace/spares.ts';
import { endWorkersOn } from './workspace/workers.ts';

const DAY_MS = 24 * 60 * 60_000;
const RECENTLY_USED_MS = 7 * DAY_MS;
const FIRST_TIDY_MS = 2000;
const MISSING_CHECK_MS = 10_000;

/** Finishes or rolls back whatever the last daemon was in the middle of. One failure leaves the rest to be tried. */
export async function recover(app: App): Promise<void> {
  const attempt = (what: string, work: Promise<unknown>): Promise<unknown> =>
    work.catch((error) => app.log.error(what, error));
  const creating = app.tasks.all().filter((task) => task.creating);
  const spares = app.projects.all().flatMap((project) => {
    const unfinished = app.spares.get(project.id)?.filter(({ state }) => state === 'checkout' || state === 'install');
    return unfinished?.map((spare) => ({ project, spare })) ?? [];
  });
  await endWorkersOn([
    ...creating.map((task) => task.creating?.worktree ?? ''),
    ...spares.map(({ spare }) => spare.path),
  ]);

  for (const [doomed] of app.shredding.entries()) finishShredding(app, doomed);
  for (const task of creating) await attempt(`Rolling back task ${task.id}`, rollBackCreation(app, task));
  for (const { project, spare } of spares) await attempt('Discarding a spare', discardSpare(app, project, spare));
  for (const entry of app.trash.all()) await attempt(`Recovering task ${entry.task.id}`, recoverEntry(app, entry));
  for (const task of app.tasks.all()) await attempt(`Finding the pane of task ${task.id}`, reclaimPane(app, task));
  await attempt('Recovering landings', recoverLandings(app));
}

async function recoverEntry(app: App, entry: TrashEntry): Promise<unknown> {
  if (entry.state === 'held') return;
  if (entry.state === 'restoring')
    return finishRestoring(app, entry, gitOf(app, entry.task).at(projectOf(app, entry.task).path));
  const task = app.tasks.get(entry.task.id) as Task;
  return entry.held && entryAt(entry.held.files) ? finishRemoval(app, task, entry) : rollBackRemoval(app, entry);
}

/** The daemon may have died between making an agent's pane and marking it as the task's. */
async function reclaimPane(app: App, task: Task): Promise<void> {
  const server = app.servers.lastOf(task);
  if (!task.run?.token || task.status.phase === 'exited' || !server?.layout.pid || app.servers.agentPane(task)) return;
  const pane = await findPaneStartedWith(server.tmux, task.run.token);
  if (!pane) return;
  await server.tmux.run(...tagPane(pane, 'agent', task.uid));
  const { panes, identity } = await server.refresh();
  app.tasks.update(task, { run: { ...task.run, launcherPid: panes.get(pane)?.pid, server: identity } });
}

async function tidy(app: App): Promise<void> {
  await expireLandings(app);
  await expireTrash(app);
  for (const task of app.tasks.all()) await thinSnapshots(app, task);
  for (const project of app.projects.all()) {
    if (project.archived || Date.now() - project.usedAt > RECENTLY_USED_MS) await discardSpares(app, project);
  }
}

/** The work that no event asks for. */
export function startUpkeep(app: App): void {
  const isAttended = (): boolean => app.servers.running().some(({ layout }) => layout.clients.length);
  const tidyUp = (): void => app.background('Tidying up', tidy(app));
  setTimeout(tidyUp, FIRST_TIDY_MS);
  setInterval(tidyUp, DAY_MS / 4);

  setInterval(() => {
    const inUse = isAttended() ? app.projects.all().filter((project) => Date.now() - project.usedAt < DAY_MS) : [];
    for (const project of inUse) {
      const searchPath = app.tasks.all().findLast((task) => task.projectId === project.id)?.searchPath;
      if (entryAt(join(project.path, '.')))
        prepareProject(app, project, { ...app.env, PATH: searchPath ?? app.env.PATH });
    }
  }, FRESH_MS * 0.75);

  let missing = '';
  setInterval(() => {
    const now = isAttended()
      ? String(
          app.tasks
            .all()
            .filter(isMissing)
            .map(({ id }) => id),
        )
      : missing;
    if (now !== missing) app.changed.emit();
    missing = now;
  }, MISSING_CHECK_MS);
}
