import { type Git, gitError, RAW, type RawPath } from './git.ts';

export interface TrialMerge {
  /** With conflict markers, if it is not clean. */
  tree: string;
  isClean: boolean;
  /** Can be empty although it is not clean, as when a directory was split in two. */
  files: RawPath[];
}

/** Converts line endings as `git add` would, and keeps LFS from fetching or storing anything meanwhile. */
const RENORMALIZE = [
  'merge.renormalize=true',
  ...['process=', 'clean=', 'smudge=', 'required=false'].map((setting) => `filter.lfs.${setting}`),
];

/**
 * Merges in memory. `git` must write its objects outside the repository. `hasRawFiles` says that a side holds files
 * byte for byte, as a snapshot does.
 */
export async function trialMerge(git: Git, ours: string, theirs: string, hasRawFiles: boolean): Promise<TrialMerge> {
  const settings = ['merge.conflictStyle=merge', 'core.fsync=none', ...(hasRawFiles ? RENORMALIZE : [])];
  const options = ['--write-tree', '--name-only', '--no-messages', '--allow-unrelated-histories', '-z'];
  const result = await git.attempt(
    [...settings.flatMap((setting) => ['-c', setting]), 'merge-tree', ...options, ours, theirs],
    RAW,
  );
  const [tree, ...paths] = result.stdout.split('\0').filter(Boolean);
  // It also exits 1 when it cannot find a commit.
  if (result.exitCode > 1 || !tree) throw gitError(result);
  return { tree, isClean: result.exitCode === 0, files: [...new Set(paths.map(ownName))] };
}

/** git moves a file that is in a directory's way to `name~commit`. */
export function ownName(path: RawPath): RawPath {
  return path.replace(/~[\da-f]{40,64}$/, '');
}

/** Later than any snapshot, which keeps git's walks of history short. */
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'bough'],
    [`GIT_${role}_EMAIL`, 'bough@localhost'],
    [`GIT_${role}_DATE`, '@4000000001 +0000'],
  ]),
);

export function commitTrial(git: Git, { tree }: TrialMerge, parents: string[]): Promise<string> {
  const options = ['--no-gpg-sign', '-m', 'Trial merge', ...parents.flatMap((parent) => ['-p', parent])];
  return git.run(['-c', 'core.fsync=none', 'commit-tree', ...options, tree], { env: IDENTITY });
}
