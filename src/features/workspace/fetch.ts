import { join } from 'node:path';
import { delay } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';
import { age, excerpt } from '../../core/text.ts';
import { entryAt } from '../../drivers/files.ts';
import { commonDirectoryOf } from '../../drivers/git/directories.ts';
import type { Git } from '../../drivers/git/git.ts';
import { type Branch, withoutRemote } from '../../drivers/git/repository.ts';
import { fetchBranch } from '../../drivers/git/worktree.ts';
import type { App } from '../app.ts';
import type { Project } from '../projects/project.ts';

export interface Fetch {
  triedAt: number;
  fetchedAt: number | null;
  error: string | null;
}

const AT_MOST_EVERY_MS = 60_000;
const RETRY_MS = 500;
export const FRESH_MS = 20 * 60_000;

function keyOf(project: Project, remote: Branch): string {
  return `${project.id} ${remote.name}`;
}

/** Brings a base's remote twin up to date. Nothing ever waits for this. */
export async function refreshBase(app: App, project: Project, git: Git, remote: Branch): Promise<void> {
  const key = keyOf(project, remote);
  const last = app.fetches.get(key) ?? { triedAt: 0, fetchedAt: null, error: null };
  if (Date.now() - last.triedAt < AT_MOST_EVERY_MS) return;
  const triedAt = Date.now();
  app.fetches.set(key, { ...last, triedAt });
  const fetch = (): Promise<void> => fetchBranch(git, remote.name.split('/')[0] ?? '', withoutRemote(remote.name));
  // git's fetch fails on a worktree that is being added at that moment.
  const outcome = await fetch()
    .catch(() => delay(RETRY_MS).then(fetch))
    .then(
      () => ({ fetchedAt: triedAt, error: null }),
      (error) => ({ fetchedAt: last.fetchedAt, error: excerpt(messageOf(error).split('\n')[0] ?? '', 120) }),
    );
  app.fetches.set(key, { triedAt, ...outcome });
}

/** Why a task that starts now may be missing commits, or null if its base is fresh. */
export function staleness(app: App, project: Project, remote: Branch): string | null {
  const last = app.fetches.get(keyOf(project, remote));
  // A fetch that fails leaves this file empty.
  const byHand = entryAt(join(commonDirectoryOf(project.path), 'FETCH_HEAD'));
  const fetchedAt = Math.max(last?.fetchedAt ?? 0, byHand?.size ? byHand.mtimeMs : 0);
  if (last?.error && last.triedAt > fetchedAt)
    return `${remote.name} may be stale: it could not be fetched (${last.error}).`;
  if (Date.now() - fetchedAt < FRESH_MS) return null;
  const when = fetchedAt ? `was last fetched ${age(Date.now() - fetchedAt)} ago` : 'has not been fetched yet';
  return `${remote.name} may be stale: it ${when}.`;
}
