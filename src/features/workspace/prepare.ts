import type { Environment } from '../../core/caller.ts';
import { listBranches } from '../../drivers/git/repository.ts';
import type { App } from '../app.ts';
import type { Project } from '../projects/project.ts';
import { chooseStart } from './base.ts';
import { refreshBase } from './fetch.ts';
import { sourceOf } from './places.ts';
import { hasSpare, stockSpares } from './spares.ts';

/** The task in hand gets the machine first. */
const HEAD_START_MS = 150;
/** While a spare is left, so do the tasks that may follow in a row. */
const LULL_MS = 1500;

/** Gets a project ready for its next task, in the background: a fresh base, and a spare worktree. */
export function prepareProject(app: App, project: Project, env: Environment, base?: string | null): void {
  const prepare = async (): Promise<void> => {
    if (!app.projects.get(project.id) || project.archived) return;
    const { config } = app.settings.project(project);
    const source = sourceOf(project, config, env);
    const branches = await app.projectQueue.run(project.path, () => listBranches(source));
    if (!branches.length) return;
    const names = [...new Set([config.defaults.base, base ?? config.defaults.base])];
    const starts = await Promise.all(names.map((name) => chooseStart(source, project, branches, name)));
    const remotes = config.worktrees.fetch === false ? [] : starts.flatMap(({ remote }) => remote ?? []);
    await Promise.all([
      ...remotes.map((remote) => refreshBase(app, project, source, remote)),
      starts[0] && stockSpares(app, project, config, source, starts[0].commit),
    ]);
  };
  setTimeout(
    () => app.background(`Preparing ${project.name}`, prepare()),
    hasSpare(app, project) ? LULL_MS : HEAD_START_MS,
  );
}
