import { type Git, lineList } from './git.ts';

export interface LoggedCommit {
  id: string;
  parents: string[];
  /** When it was committed, in milliseconds since the epoch. */
  at: number;
  author: string;
  subject: string;
}

export interface Ref {
  /** `main`, `origin/main` or `v1.0`. */
  name: string;
  kind: 'branch' | 'remote' | 'tag';
  commit: string;
  /** For a branch, the name of the one that it follows. */
  upstream: string | null;
}

const MAX_TEXT_LENGTH = 300;
const REF_KINDS: Record<string, Ref['kind']> = { heads: 'branch', remotes: 'remote', tags: 'tag' };

/**
 * The newest commits that `tips` reach. Any order but git's default reads all of history before the first line, so a
 * commit with a tied or wrong date can come after its parent.
 */
export async function newestCommits(git: Git, tips: string[], count: number): Promise<LoggedCommit[]> {
  const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%H%x00%P%x00%ct%x00%an%x00%s'];
  const output = await git.run(['rev-list', `--max-count=${count}`, ...format, '--stdin'], lineList(tips));
  return output
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [id = '', parents, seconds, author = '', subject = ''] = line.split('\0');
      return {
        id,
        parents: parents ? parents.split(' ') : [],
        at: Number(seconds) * 1000,
        author: author.slice(0, MAX_TEXT_LENGTH),
        subject: subject.slice(0, MAX_TEXT_LENGTH),
      };
    });
}

/** Branches, remote branches and tags. It opens no object but tags, so it is quick however many there are. */
export async function listRefs(git: Git): Promise<Ref[]> {
  const [all, branches] = await Promise.all([
    git.ask(['show-ref', '--dereference']),
    git.run(['for-each-ref', '--format=%(refname) %(upstream:lstrip=2)', 'refs/heads']),
  ]);
  const upstreams = new Map(branches.split('\n').map((line) => line.split(' ') as [string, string]));
  const refs = new Map<string, Ref>();
  // A tag's second line, ending in ^{}, names its commit.
  for (const [, commit = '', ref = '', folder = '', name = ''] of (all ?? '').matchAll(
    /^([\da-f]+) (refs\/(heads|remotes|tags)\/([^^\n]+))/gm,
  )) {
    const kind = REF_KINDS[folder] as Ref['kind'];
    if (kind === 'remote' && name.endsWith('/HEAD')) continue;
    refs.set(ref, { name, kind, commit, upstream: upstreams.get(ref) || null });
  }
  return [...refs.values()];
}
