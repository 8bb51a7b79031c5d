import { join } from 'node:path';
import type { Environment } from '../../core/caller.ts';
import { readIfExists, resolvedPath } from '../../drivers/files.ts';
import { attempt, findProgram } from '../../drivers/process.ts';

const NPM_CI = /^npm ci( --(no-audit|no-fund|offline|prefer-offline|silent|quiet))*$/;

/** The files that decide what `npm ci` installs. */
export const NPM_INPUTS = ['package.json', 'package-lock.json', 'npm-shrinkwrap.json', '.npmrc'];

/** Names the Node and the step that an install was made for. Null if set-up does not begin with `npm ci`. */
export function installKey(steps: string[] | undefined, env: Environment): string | null {
  const node = steps?.[0] && NPM_CI.test(steps[0]) && findProgram('node', env.PATH);
  return node ? `${resolvedPath(node)} ${env.NODE_ENV === 'production'} ${steps[0]}` : null;
}

/** The slow half of `npm ci`. It runs no script, so nothing learns the directory's path, and that can still change. */
export async function preinstall(directory: string, step: string, env: Environment): Promise<boolean> {
  const args = [...step.split(' '), '--ignore-scripts', '--no-audit', '--no-fund'];
  return (await attempt('nice', args, { env, cwd: directory, timeoutMs: 30 * 60_000 })).exitCode === 0;
}

/** The other half: the scripts of the packages and of the project, where there are any. */
export function stepsAfterPreinstall(worktree: string): string[] {
  const read = (name: string): string => readIfExists(join(worktree, name)) ?? '';
  const scripts = Object.keys(JSON.parse(read('package.json').trim() || '{}').scripts ?? {});
  const lock = read('npm-shrinkwrap.json') || read('package-lock.json');
  const hasNone = /"packages"/.test(lock) && !/"(hasInstallScript|link)"/.test(lock);
  const rebuilds = !hasNone || scripts.some((name) => /^(pre|post)?install$/.test(name));
  const own = ['prepublish', 'prepare'].filter((name) => scripts.includes(name));
  return [
    ...(rebuilds ? ['npm rebuild'] : []),
    ...own.map((name) => `[ "$(npm config get ignore-scripts)" = true ] || npm run ${name}`),
  ];
}
