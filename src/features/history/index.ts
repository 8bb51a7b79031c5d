import { dirname, join, relative } from 'node:path';
import { BoughError } from '../../core/errors.ts';
import { describeProgress, type IndexedSession, type IndexProgress, type SearchHit } from '../../core/history.ts';
import type { Call } from '../../core/operation.ts';
import { expandHome } from '../../core/paths.ts';
import { excerpt, someOf } from '../../core/text.ts';
import type { App } from '../app.ts';
import { projectOf } from '../projects/project.ts';
import type { Questions, SearchQuery, Sources, Topic } from './indexer/protocol.ts';

export interface IndexOptions {
  /** Hears of the progress while it waits, and can give up. */
  call?: Pick<Call, 'signal' | 'notice'>;
}

const NOTICE_EVERY_MS = 2000;
const DEFAULT_HITS = 100;

export function sourcesOf(app: App): Sources {
  const configured = app.settings.user().history.directories.map((directory) => expandHome(directory));
  return { directories: [...app.sessionFiles.directories(), ...configured], tasks: join(app.paths.state, 'tasks') };
}

/** Every answer takes in what was on disk when it was asked for. */
export async function askIndex<T extends Topic>(
  app: App,
  topic: T,
  input: Questions[T]['input'],
  { call }: IndexOptions,
): Promise<Questions[T]['answer']> {
  let noticedAt = Date.now() - NOTICE_EVERY_MS / 2;
  const stop = app.index.progressed.on(() => {
    if (!app.index.progress || Date.now() - noticedAt < NOTICE_EVERY_MS) return;
    noticedAt = Date.now();
    call?.notice(describeProgress(app.index.progress));
  });
  return app.index.ask(topic, input, sourcesOf(app), call?.signal).finally(stop);
}

/** Null when there is nothing to wait for. `app.changed` tells of each step. */
export function indexProgress(app: App): IndexProgress | null {
  return app.index.progress;
}

/** git cannot say whose a worktree was once it is gone, but bough can for its own. */
export function withKnownPlaces<T extends Pick<IndexedSession, 'cwd' | 'repo' | 'worktree'>>(app: App, all: T[]): T[] {
  const repos = new Map(app.tasks.all().map((task) => [task.worktree, projectOf(app, task).path]));
  const projects = new Map(app.projects.all().map((project) => [project.name, project.path]));
  return all.map((session) => {
    if (session.worktree) return session;
    for (let worktree = session.cwd; worktree.length >= session.repo.length; worktree = dirname(worktree)) {
      const repo = repos.get(worktree);
      if (repo) return { ...session, repo, worktree };
      if (worktree === dirname(worktree)) break;
    }
    if (!session.cwd.startsWith(`${app.paths.worktrees}/`)) return session;
    const [project = '', name] = relative(app.paths.worktrees, session.cwd).split('/');
    const repo = projects.get(project);
    return repo && name ? { ...session, repo, worktree: join(app.paths.worktrees, project, name) } : session;
  });
}

/** The latest first. */
export async function listIndexed(
  app: App,
  options: IndexOptions & { includeSdk?: boolean } = {},
): Promise<IndexedSession[]> {
  const sessions = await askIndex(app, 'sessions', null, options);
  return withKnownPlaces(app, options.includeSdk ? sessions : sessions.filter((session) => !session.isSdk));
}

/** Undefined if no id starts so. Throws if several do. */
export async function findIndexed(app: App, idOrPrefix: string): Promise<IndexedSession | undefined> {
  const sessions = await listIndexed(app, { includeSdk: true });
  const matches = sessions.filter(({ id }) => idOrPrefix && id.startsWith(idOrPrefix));
  const exact = matches.find(({ id }) => id === idOrPrefix);
  if (exact || matches.length < 2) return exact ?? matches[0];
  const ids = someOf(matches.map(({ id }) => excerpt(id, 40)));
  throw new BoughError(`"${excerpt(idOrPrefix, 40)}" could be ${ids}; give more of the id.`);
}

/** The latest lines that hold every word of the query, in any case. Double quotes keep a phrase together. */
export function searchIndexed(
  app: App,
  text: string,
  options: IndexOptions & Partial<Omit<SearchQuery, 'text'>> = {},
): Promise<SearchHit[]> {
  const { limit = DEFAULT_HITS, includeSdk = false, isPartial = false, sessionId } = options;
  return askIndex(app, 'search', { text, limit, includeSdk, isPartial, sessionId }, options);
}
