import { type Git, lineList, RAW, readable } from './git.ts';
import { withScratchObjects } from './objects.ts';

/** How many of the base's commits are tried as the one that a branch was squashed into. */
const MAX_SQUASH_CANDIDATES = 20;

/** Whether merging `tip` into `commit` would change nothing. `git` must write its objects to a scratch directory. */
export async function addsNothing(git: Git, commit: string, tip: string): Promise<boolean> {
  const [merged, tree] = await Promise.all([
    git.attempt(['merge-tree', '--write-tree', '--no-messages', commit, tip]),
    git.run(['rev-parse', `${commit}^{tree}`]),
  ]);
  return merged.exitCode === 0 && merged.stdout === tree;
}

async function wasSquashedInto(git: Git, base: string, tip: string): Promise<boolean> {
  const fork = await git.ask(['merge-base', base, tip]);
  const files = fork ? await git.entries(['diff-tree', '-r', '-z', '--name-only', fork, tip], RAW) : [];
  // Commits that cancel out have landed nowhere.
  if (!files[0]) return false;
  if (await addsNothing(git, base, tip)) return true;
  // The base may have changed the same lines since.
  const touching = ['--literal-pathspecs', 'rev-list', '--reverse', `${fork}..${base}`, '--', readable(files[0])];
  for (const commit of (await git.run(touching)).split('\n').filter(Boolean).slice(0, MAX_SQUASH_CANDIDATES)) {
    if (await addsNothing(git, commit, tip)) return true;
  }
  return false;
}

/** How many commits of `tip` no base has: by ancestry, or as their content after a squash or a rebase. */
export async function countUnlanded(git: Git, tip: string, bases: string[], stores: string[] = []): Promise<number> {
  if (bases.includes(tip)) return 0;
  return withScratchObjects(git, { stores }, async (scratch) => {
    const range = lineList([tip, ...bases.map((base) => `^${base}`)]);
    const count = Number(await scratch.run(['rev-list', '--count', '--stdin'], range));
    for (const base of count ? bases : []) if (await wasSquashedInto(scratch, base, tip)) return 0;
    return count;
  });
}
