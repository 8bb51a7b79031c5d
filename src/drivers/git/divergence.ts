import { setImmediate as yieldTurn } from 'node:timers/promises';
import { type Git, lineList } from './git.ts';

export interface Divergence {
  ahead: number;
  behind: number;
}

/** A branch's upstream. Its counts are null when it has been deleted on the remote. */
export interface Upstream {
  name: string;
  ahead: number | null;
  behind: number | null;
}

const COMMITS_PER_TURN = 5000;

/** Walks the history that these commits do not all share, once, after which any two of them can be compared. */
export async function compareCommits(git: Git, all: string[]): Promise<(tip: string, base: string) => Divergence> {
  const commits = [...new Set(all)];
  const bits = new Map(commits.map((commit, index) => [commit, 1n << BigInt(index)]));
  const reachedBy = new Map(bits);
  const counts = new Map<bigint, number>();
  for (const [index, line] of (await unsharedHistory(git, commits)).entries()) {
    if (index % COMMITS_PER_TURN === COMMITS_PER_TURN - 1) await yieldTurn();
    const [commit = '', ...parents] = line.split(' ');
    const mask = reachedBy.get(commit) ?? 0n;
    reachedBy.delete(commit);
    counts.set(mask, (counts.get(mask) ?? 0) + 1);
    for (const parent of parents) reachedBy.set(parent, (reachedBy.get(parent) ?? 0n) | mask);
  }
  const onlyIn = (one: string, other: string): number => {
    const [own = 0n, others = 0n] = [bits.get(one), bits.get(other)];
    return [...counts].reduce((sum, [mask, count]) => (mask & own && !(mask & others) ? sum + count : sum), 0);
  };
  return (tip, base) => ({ ahead: onlyIn(tip, base), behind: onlyIn(base, tip) });
}

/** Each commit with its parents, children first. */
async function unsharedHistory(git: Git, commits: string[]): Promise<string[]> {
  if (commits.length < 2) return [];
  const shared = await git.ask(['merge-base', '--octopus', ...commits]);
  const range = lineList([...commits, ...(shared ? [`^${shared}`] : [])]);
  return (await git.run(['rev-list', '--topo-order', '--parents', '--stdin'], range)).split('\n').filter(Boolean);
}

/** By branch name. A branch with no upstream is left out. */
export async function readUpstreams(git: Git, branches: string[]): Promise<Map<string, Upstream>> {
  if (!branches.length) return new Map();
  const format = '--format=%(refname:lstrip=2)%00%(upstream:lstrip=2)%00%(upstream:track,nobracket)';
  const output = await git.run(['for-each-ref', format, ...branches.map((branch) => `refs/heads/${branch}`)]);
  const entries = output.split('\n').flatMap((line): [string, Upstream][] => {
    const [branch = '', name, track = ''] = line.split('\0');
    const count = (pattern: RegExp): number | null => (track === 'gone' ? null : Number(pattern.exec(track)?.[1] ?? 0));
    return name ? [[branch, { name, ahead: count(/ahead (\d+)/), behind: count(/behind (\d+)/) }]] : [];
  });
  return new Map(entries);
}
