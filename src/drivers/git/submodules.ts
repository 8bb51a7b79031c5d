import { join, relative } from 'node:path';
import { entryAt, namesIn } from '../files.ts';
import { gitDirectoryOf, isCheckout } from './directories.ts';
import { type Git, SLOW } from './git.ts';

async function declaredSubmodules(git: Git): Promise<{ name: string; path: string }[]> {
  if (!entryAt(join(git.directory, '.gitmodules'))) return [];
  const output = await git.ask(['config', '-z', '--file', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$']);
  return [...(output ?? '').matchAll(/submodule\.(.*)\.path\n([^\0]*)/g)].map(([, name = '', path = '']) => ({
    name,
    path,
  }));
}

/** Checks out the submodules that `source` has, cloning from its copies so that the network is not waited for. */
export async function mirrorSubmodules(git: Git, source: string): Promise<void> {
  for (const { name, path } of await declaredSubmodules(git)) {
    const theirs = join(source, path);
    if (!isCheckout(theirs)) continue;
    const update = ['submodule', 'update', '--quiet', '--checkout', '--', path];
    const local = ['-c', 'protocol.file.allow=always', '-c', `submodule.${name}.url=${gitDirectoryOf(theirs)}`];
    const { exitCode } = await git.attempt([...local, ...update], SLOW);
    const own = git.at(join(git.directory, path));
    const url = await git.at(theirs).ask(['config', 'remote.origin.url']);
    if (url && isCheckout(own.directory)) await own.run(['config', 'remote.origin.url', url]);
    // The base may name a commit that the main checkout has yet to fetch.
    if (exitCode !== 0) await git.run(update, SLOW);
    await mirrorSubmodules(own, theirs);
  }
}

export async function cloneAllSubmodules(git: Git): Promise<void> {
  if (!entryAt(join(git.directory, '.gitmodules'))) return;
  await git.run(['submodule', 'update', '--quiet', '--init', '--recursive'], SLOW);
}

function gitDirectoriesUnder(directory: string): string[] {
  if (!entryAt(directory)?.isDirectory()) return [];
  if (entryAt(join(directory, 'HEAD'))?.isFile())
    return [directory, ...gitDirectoriesUnder(join(directory, 'modules'))];
  return namesIn(directory).flatMap((name) => gitDirectoriesUnder(join(directory, name)));
}

/** The submodules of a worktree that hold a commit or a stash which neither a remote nor the main checkout has. */
export async function submodulesWithOwnCommits(git: Git, admin: string, mainAdmin: string): Promise<string[]> {
  const found: string[] = [];
  for (const directory of gitDirectoriesUnder(join(admin, 'modules'))) {
    // Its own idea of where its files are may be out of date.
    const inside = (GIT_DIR: string): Git => git.with({ GIT_DIR, GIT_WORK_TREE: git.directory });
    const tips = ['HEAD', '--branches', '--glob=refs/stas[h]'];
    const own = await inside(directory).run(['rev-list', '--ignore-missing', ...tips, '--not', '--remotes']);
    if (!own) continue;
    const shared = await inside(join(mainAdmin, relative(admin, directory))).attempt(
      ['cat-file', '--batch-check=%(objectname)'],
      { input: `${own}\n` },
    );
    if (shared.stdout !== own) found.push(relative(join(admin, 'modules'), directory).replaceAll('/modules/', '/'));
  }
  return found;
}
