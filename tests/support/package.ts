import { cp, mkdir, readdir, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT } from './paths.ts';
import type { World } from './world.ts';

/** Gives a copy of bough this checkout's dependencies, one link each, so that a test can replace any of them. */
export async function linkDependencies(directory: string): Promise<void> {
  await mkdir(join(directory, 'node_modules'));
  for (const name of await readdir(join(ROOT, 'node_modules'))) {
    if (!name.startsWith('.')) await symlink(join(ROOT, 'node_modules', name), join(directory, 'node_modules', name));
  }
}

/** Puts a clone's worth of bough at `<home>/<name>`, not yet bundled. Make the world with `ownCache`. */
export async function copyBough(world: World, name: string): Promise<string> {
  const directory = join(world.home, name);
  const { files } = JSON.parse(await readFile(join(ROOT, 'package.json'), 'utf8'));
  for (const entry of ['package.json', 'bin', ...files]) {
    await cp(join(ROOT, entry), join(directory, entry), { recursive: true, verbatimSymlinks: true });
  }
  await linkDependencies(directory);
  return directory;
}

/** World options that keep a copy's bundle in the world's own home. */
export const ownCache = { env: { XDG_CACHE_HOME: undefined } };
