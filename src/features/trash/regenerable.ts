import { basename, dirname, join } from 'node:path';
import { entryAt } from '../../drivers/files.ts';
import { Git, readable } from '../../drivers/git/git.ts';
import { ignoredPaths } from '../../drivers/git/status.ts';
import type { App } from '../app.ts';
import type { Held, TrashEntry } from './entry.ts';
import { shred } from './shredder.ts';

const REGENERABLE = new Set([
  ...['node_modules', '.next', '.nuxt', '.svelte-kit', '.turbo', '.parcel-cache'],
  ...['__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.tox', '.gradle'],
]);
/** Cargo and others mark their caches so, and Python its environments. */
const MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

/** The ignored paths of a worktree in the trash. A directory ends in a slash. */
export async function heldIgnoredPaths(app: App, { task }: TrashEntry, { files, admin }: Held): Promise<string[]> {
  if (!admin || !entryAt(files)) return [];
  const git = new Git(files, { ...app.env, PATH: task.searchPath }).with({
    GIT_DIR: admin.hidden,
    GIT_WORK_TREE: files,
  });
  return (await ignoredPaths(git)).map(readable);
}

function isRegenerable(directory: string): boolean {
  return REGENERABLE.has(basename(directory)) || MARKERS.some((marker) => entryAt(join(directory, marker)));
}

/** Deletes the ignored directories that a tool can make again. A link to one is only a link, and stays. */
export function stripRegenerable(app: App, entry: TrashEntry): void {
  const strip = async (): Promise<void> => {
    const { held } = entry;
    if (!held || !app.trash.get(entry.id)) return;
    const directories = (await heldIgnoredPaths(app, entry, held)).filter((path) => path.endsWith('/'));
    const doomed = directories.map((path) => join(held.files, path.slice(0, -1))).filter(isRegenerable);
    if (doomed.length) app.trash.update(entry, { held: { ...held, wasStripped: true } });
    for (const directory of doomed) shred(app, directory, dirname(held.files));
  };
  // In the task's turn, so that it never runs against a restore.
  app.background('Deleting regenerable directories', app.taskQueue.run(entry.task.uid, strip));
}
