import { basename, dirname } from 'node:path';
import type { IndexedSession } from '../../../core/history.ts';
import { commonDirectoryOf, gitDirectoryOf, isCheckout } from '../../../drivers/git/directories.ts';
import type { Entry } from './catalog.ts';

export type Place = Pick<IndexedSession, 'repo' | 'worktree'>;

/** Claude's own worktrees say by their path whose they are, even when they are gone. */
const CLAUDE_WORKTREE = /^(.+?)\/\.claude\/worktrees\/[^/]+/;

function placeOf(cwd: string): Place {
  const [worktree, repo] = CLAUDE_WORKTREE.exec(cwd) ?? [];
  if (worktree && repo) return { repo, worktree };
  try {
    for (let directory = cwd; directory !== dirname(directory); directory = dirname(directory)) {
      if (!isCheckout(directory)) continue;
      const common = commonDirectoryOf(directory);
      if (common === gitDirectoryOf(directory)) return { repo: directory, worktree: null };
      return { repo: basename(common).startsWith('.') ? dirname(common) : common, worktree: directory };
    }
  } catch {
    // A directory that cannot be looked into stands for itself.
  }
  return { repo: cwd, worktree: null };
}

function compareVersions(a: string, b: string): number {
  const [left = [], right = []] = [a, b].map((version) => version.split('.').map((part) => Number.parseInt(part, 10)));
  return [0, 1, 2].map((index) => (left[index] || 0) - (right[index] || 0)).find(Boolean) ?? 0;
}

/** One for each id, the latest first. */
export function sessionsOf(entries: Entry[]): IndexedSession[] {
  const summarized = entries
    .flatMap((entry) => (entry.summary ? { entry, summary: entry.summary } : []))
    .sort((a, b) => b.summary.updatedAt - a.summary.updatedAt || b.entry.size - a.entry.size);
  const versions = new Set(summarized.flatMap(({ summary }) => summary.version ?? []));
  const newest = [...versions].sort(compareVersions).at(-1) ?? '';
  const places = new Map<string, Place>();
  const sessions = new Map<string, IndexedSession>();
  for (const { entry, summary } of summarized) {
    if (sessions.has(entry.sessionId)) continue;
    const { titles, firstPrompt, ...facts } = summary;
    const { given, generated } =
      entry.usage.size < entry.size ? { ...entry.titles, ...titles } : { ...titles, ...entry.titles };
    const place = places.get(facts.cwd) ?? placeOf(facts.cwd);
    places.set(facts.cwd, place);
    sessions.set(entry.sessionId, {
      id: entry.sessionId,
      file: entry.path,
      title: given || generated || firstPrompt || facts.lastPrompt || 'Untitled',
      ...facts,
      ...place,
      isBehind: !!facts.version && compareVersions(facts.version, newest) < 0,
    });
  }
  return [...sessions.values()];
}
