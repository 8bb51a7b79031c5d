import type { ConflictSummary } from '../../core/model.ts';
import type { App } from '../app.ts';
import { type Project, projectOf } from '../projects/project.ts';
import { storeOf } from '../snapshots/snapshots.ts';
import type { Task } from '../tasks/task.ts';
import type { ConflictEntry } from './format.ts';
import { isOnRadar, ProjectRadar } from './project-radar.ts';
import type { Conflict } from './trials.ts';

export function radarOf(app: App, project: Project): ProjectRadar {
  const radar = app.radars.get(project.id) ?? new ProjectRadar(app, project);
  app.radars.set(project.id, radar);
  return radar;
}

/** A task that has gone takes its conflicts with it, without waiting for a sweep. */
function conflictsIn(app: App, projectId: number, task?: Task): Conflict[] {
  const isThere = (id: number): boolean => {
    const member = app.tasks.get(id);
    return !!member && isOnRadar(member);
  };
  const all = app.radars.get(projectId)?.conflicts ?? [];
  return all.filter(({ tasks }) => (!task || tasks.includes(task.id)) && tasks.every(isThere));
}

export function conflictEntries(app: App, project: Project, task?: Task): ConflictEntry[] {
  return conflictsIn(app, project.id, task).map((conflict) => ({
    ...conflict,
    project: project.name,
    titles: conflict.tasks.map((id) => app.tasks.get(id)?.title ?? ''),
  }));
}

export function summariseConflicts(app: App, task: Task): ConflictSummary | null {
  const own = conflictsIn(app, task.projectId, task);
  if (!own.length) return null;
  const others = own.flatMap(({ tasks }) => tasks.filter((id) => id !== task.id));
  return { base: own.some(({ base }) => base !== null), tasks: others };
}

export function followConflicts(app: App): void {
  app.filesChanged.on(({ task, snapshot }) => {
    const work = snapshot && { commit: snapshot.commit, head: snapshot.head, stores: [storeOf(app, task.id).objects] };
    if (app.tasks.get(task.id)) radarOf(app, projectOf(app, task)).filesChanged(task, work);
  });

  const members = new Map<number, string>();
  const followMembers = (): void => {
    for (const project of app.projects.all()) {
      const radar = radarOf(app, project);
      const now = radar
        .tasks()
        .map(({ id, base, branch }) => `${id} ${base} ${branch}`)
        .join('\n');
      if (now !== (members.get(project.id) ?? '')) radar.soon();
      members.set(project.id, now);
    }
  };
  app.changed.on(followMembers);
  followMembers();
}
