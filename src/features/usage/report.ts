import { basename, join } from 'node:path';
import { isLive } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { taskDirectory } from '../../core/paths.ts';
import {
  addSpend,
  dayAfter,
  NO_SPEND,
  type RateLimit,
  type Spend,
  tokenCount,
  type UsageGroup,
  type UsageReport,
} from '../../core/usage.ts';
import { namesIn } from '../../drivers/files.ts';
import type { App } from '../app.ts';
import { askIndex, withKnownPlaces } from '../history/index.ts';
import type { SessionSpend } from '../history/indexer/protocol.ts';
import { orderedTasks, type Task } from '../tasks/task.ts';

export interface UsageFilter {
  /** Counting today. */
  days?: number;
  /** A repository's path. */
  repo?: string;
}

export function noteRateLimits(app: App, limits: RateLimit[]): void {
  for (const limit of limits) {
    const known = app.rateLimits.get(limit.window);
    // An idle agent's status line repeats what it last heard, and within one window the use only rises.
    const isNews = !known || (limit.resetsAt - known.resetsAt || limit.usedPercent - known.usedPercent) > 0;
    if (!isNews) continue;
    app.rateLimits.set(limit.window, limit);
    app.changed.emit();
  }
}

/** A session is a task's if the task has run it, or if it began in the task's worktree while the task had that. */
function taskFinder(app: App): (session: SessionSpend) => Task | undefined {
  const tasks = [...app.trash.all().map(({ task }) => task), ...app.tasks.all()].sort((a, b) => b.id - a.id);
  const keptBy = (task: Task): string[] =>
    namesIn(join(taskDirectory(app.paths, task.id), 'conversations')).map((name) => basename(name, '.jsonl'));
  const byId = new Map(tasks.flatMap((task) => [task.status.sessionId, ...keptBy(task)].map((id) => [id, task])));
  return ({ id, worktree, startedAt }) =>
    byId.get(id) ?? tasks.find((task) => worktree && task.worktree === worktree && task.createdAt <= startedAt);
}

class Groups {
  private readonly groups = new Map<string, UsageGroup>();

  add(key: string, name: string, spend: Spend): void {
    const group = this.groups.get(key) ?? { key, name, ...NO_SPEND };
    this.groups.set(key, group);
    addSpend(group, spend);
  }

  byKey(): UsageGroup[] {
    return [...this.groups.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  dearestFirst(): UsageGroup[] {
    return this.byKey().sort((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0) || tokenCount(b) - tokenCount(a));
  }
}

export async function usageReport(app: App, filter: UsageFilter, call: Call): Promise<UsageReport> {
  const { today, sessions } = await askIndex(app, 'usage', { timeZone: call.caller.env.TZ }, { call });
  const firstDay = filter.days ? dayAfter(today, 1 - filter.days) : '';
  const taskOf = taskFinder(app);
  const projectNames = new Map(app.projects.all().map(({ path, name }) => [path, name]));
  const totals = { ...NO_SPEND };
  const [days, projects, tasks, models] = [new Groups(), new Groups(), new Groups(), new Groups()];
  for (const session of withKnownPlaces(app, sessions)) {
    const task = taskOf(session);
    const repo = (task && app.projects.get(task.projectId)?.path) ?? session.repo;
    if (filter.repo && filter.repo !== repo) continue;
    for (const row of session.rows.filter(({ day }) => day >= firstDay)) {
      addSpend(totals, row);
      days.add(row.day, row.day || 'No date', row);
      projects.add(repo, projectNames.get(repo) ?? (basename(repo) || 'No project'), row);
      tasks.add(String(task?.id ?? ''), task ? `${task.id} ${task.title}` : 'No task', row);
      models.add(row.model, row.model, row);
    }
  }
  const contexts = orderedTasks(app, call.caller).flatMap(({ id, title, status, contextUsed }) =>
    isLive(status.activity) && contextUsed !== null ? { task: id, title, usedPercent: contextUsed } : [],
  );
  return {
    totals,
    today,
    days: days.byKey(),
    projects: projects.dearestFirst(),
    tasks: tasks.dearestFirst(),
    models: models.dearestFirst(),
    limits: [...app.rateLimits.entries()].flatMap(([, limit]) => (limit.resetsAt > Date.now() ? limit : [])),
    contexts: contexts.sort((a, b) => b.usedPercent - a.usedPercent),
  };
}
