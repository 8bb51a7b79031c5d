import type { Git } from '../../drivers/git/git.ts';

/** The commits that a base's name stands for: itself, and its twin on origin. */
export async function baseCommits(git: Git, base: string): Promise<string[]> {
  const names = [base, `refs/remotes/origin/${base}`].map((name) => `${name}^{commit}\n`);
  const output = await git.run(['cat-file', '--batch-check=%(objectname)'], { input: names.join('') });
  return [...new Set(output.match(/^[\da-f]+$/gm))];
}

/** Where the checked-out work left its base, so that what the base gained since is not counted as the task's. */
export async function forkPoint(git: Git, base: string | null): Promise<string> {
  const commits = base ? await baseCommits(git, base) : [];
  return (commits.length && (await git.ask(['merge-base', 'HEAD', ...commits]))) || 'HEAD';
}
