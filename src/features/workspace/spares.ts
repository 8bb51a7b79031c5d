import { randomBytes } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { delay, KeyedQueue, Signal } from '../../core/async.ts';
import type { ProjectConfig } from '../../core/config/schema.ts';
import { makeDirectory, removeTree } from '../../drivers/files.ts';
import { commonDirectoryOf, gitDirectoryOf, hiddenAdmin, pairWorktree } from '../../drivers/git/directories.ts';
import type { Git } from '../../drivers/git/git.ts';
import {
  addEmptyWorktree,
  checkoutFingerprint,
  differsIn,
  discardUnfinishedWorktree,
  fillWorktree,
} from '../../drivers/git/worktree.ts';
import type { App } from '../app.ts';
import type { Project } from '../projects/project.ts';
import { installKey, NPM_INPUTS, preinstall } from '../setup/npm.ts';
import { shred } from '../trash/shredder.ts';
import { worktreesOf } from './places.ts';
import { making } from './workers.ts';

/** A checkout made ahead of its task. git does not list it, and no hook has seen it. */
export interface Spare {
  path: string;
  admin: string;
  commit: string;
  fingerprint: string;
  /** `settling` can be claimed already: its index is being refreshed, which only makes it quicker. */
  state: 'checkout' | 'install' | 'settling' | 'ready';
  /** The `installKey` of the packages in it. */
  installed: string | null;
}

const MAX_SPARES = 3;
/** Where a checkout takes less than this, a second spare would save nothing worth its disk. */
const SLOW_BUILD_MS = 300;
/** git rereads every file that is as new as the index, to the second. */
const RACY_MS = 1100;

const builds = new KeyedQueue();
const progressed = new Signal();
/** Paths of the spares that a task is about to take. */
const reserved = new Set<string>();
/** By project id. */
const demand = new Map<number, { count: number; buildMs: number }>();

function sparesOf(app: App, project: Project): Spare[] {
  return app.spares.get(project.id) ?? [];
}

/** Whether a task could take one without waiting. */
export function hasSpare(app: App, project: Project): boolean {
  const isMade = ({ state }: Spare): boolean => state === 'ready' || state === 'settling';
  return sparesOf(app, project).some((spare) => isMade(spare) && !reserved.has(spare.path));
}

function record(app: App, project: Project, path: string, spare: Spare | null): void {
  const others = sparesOf(app, project).filter((other) => other.path !== path);
  if (spare || others.length) app.spares.set(project.id, spare ? [...others, spare] : others);
  else app.spares.delete(project.id);
  progressed.emit();
}

export async function discardSpare(app: App, project: Project, { path, admin }: Spare): Promise<void> {
  shred(app, path);
  await discardUnfinishedWorktree(project.path, path);
  await removeTree(admin);
  record(app, project, path, null);
}

/** Discards the project's spares, but for any that a task is taking. */
export function discardSpares(app: App, project: Project): Promise<void> {
  return builds.run(project.path, async () => {
    for (const spare of sparesOf(app, project)) if (!reserved.has(spare.path)) await discardSpare(app, project, spare);
  });
}

/** Makes spares of `commit` until the project has as many as it has shown a need for. */
export function stockSpares(
  app: App,
  project: Project,
  config: ProjectConfig,
  source: Git,
  commit: string,
): Promise<void> {
  if (config.worktrees.spare === false) return discardSpares(app, project);
  return builds.run(project.path, async () => {
    const free = (): Spare[] => sparesOf(app, project).filter(({ path }) => !reserved.has(path));
    const wanted = installKey(config.setup, source.env);
    // The config has changed since, or has been trusted.
    for (const spare of free())
      if (wanted && spare.installed === null) await install(app, project, config, source, spare);
    while (app.projects.get(project.id) && free().length < (demand.get(project.id)?.count ?? 1)) {
      const fingerprint = await checkoutFingerprint(source);
      if (!fingerprint) return;
      const name = `.spare-${randomBytes(4).toString('hex')}`;
      const place = { path: join(worktreesOf(app, project, config), name), admin: hiddenAdmin(project.path, name) };
      const spare: Spare = { ...place, commit, fingerprint, state: 'checkout', installed: null };
      await build(app, project, config, source, spare).catch(async (error) => {
        await discardSpare(app, project, spare);
        throw error;
      });
    }
  });
}

async function build(app: App, project: Project, config: ProjectConfig, source: Git, spare: Spare): Promise<void> {
  const { path, admin } = spare;
  const startedAt = Date.now();
  record(app, project, path, spare);
  await app.projectQueue.run(project.path, async () => {
    await addEmptyWorktree(making(path, source, source.directory), path, spare.commit);
    makeDirectory(dirname(admin));
    renameSync(gitDirectoryOf(path), admin);
    pairWorktree(path, admin);
  });
  await fillWorktree(making(path, source), {});
  await install(app, project, config, source, spare);
  demand.set(project.id, { count: demand.get(project.id)?.count ?? 1, buildMs: Date.now() - startedAt });
}

async function install(app: App, project: Project, config: ProjectConfig, source: Git, spare: Spare): Promise<void> {
  const git = making(spare.path, source);
  const key = installKey(config.setup, source.env);
  let { installed } = spare;
  if (key && !reserved.has(spare.path)) {
    record(app, project, spare.path, { ...spare, state: 'install' });
    const isInstalled = (await preinstall(spare.path, config.setup?.[0] ?? '', git.env)) && (await isClean(git));
    if (!isInstalled) shred(app, join(spare.path, 'node_modules'), dirname(spare.path));
    installed = isInstalled ? key : 'failed';
  }
  record(app, project, spare.path, { ...spare, state: 'settling', installed });
  app.background('Settling a spare worktree', settle(app, project, git));
}

/** In the project's queue, so that it never holds the index's lock while a task takes the spare. */
async function settle(app: App, project: Project, git: Git): Promise<void> {
  await delay(RACY_MS);
  const current = (): Spare | undefined =>
    sparesOf(app, project).find(({ path, state }) => path === git.directory && state === 'settling');
  await app.projectQueue.run(git.directory, async () => {
    if (!current() || reserved.has(git.directory)) return;
    await git.attempt(['update-index', '-q', '--refresh', '--force-write-index']);
    const spare = current();
    if (spare) record(app, project, spare.path, { ...spare, state: 'ready' });
  });
}

async function isClean(git: Git, ...options: string[]): Promise<boolean> {
  const status = ['-c', 'core.fsmonitor=false', 'status', '--porcelain', '-unormal', '--ignore-submodules=all'];
  const lines = (await git.run([...status, ...options])).split('\n');
  return lines.every((line) => /^(!! (.*\/)?node_modules\/)?$/.test(line));
}

export interface Reservation {
  /** Moves the spare to `worktree`, or returns null if it would not be the same as a fresh checkout of `commit`. */
  claim(worktree: string, commit: string): Promise<{ isPreinstalled: boolean } | null>;
  release(): void;
}

/** Sets a spare aside, and starts checking it while the caller works out what it needs. */
export function reserveSpare(app: App, project: Project, config: ProjectConfig, source: Git): Reservation | null {
  const free = sparesOf(app, project).filter(({ path }) => !reserved.has(path));
  const [path] = ['ready', 'settling', 'checkout'].flatMap((wanted) =>
    free.filter(({ state }) => state === wanted).map((spare) => spare.path),
  );
  const need = demand.get(project.id);
  const isShort = !hasSpare(app, project);
  if (need && isShort && need.buildMs > SLOW_BUILD_MS) need.count = Math.min(MAX_SPARES, need.count + 1);
  if (!path || config.worktrees.spare === false) return null;

  reserved.add(path);
  const current = (): Spare | undefined => sparesOf(app, project).find((spare) => spare.path === path);
  const git = source.at(path);
  const check = async (): Promise<boolean> => {
    await progressed.until(() => current()?.state !== 'checkout', Infinity);
    const inspect = (): Promise<boolean> => isClean(git, '--ignored=matching');
    const [clean, fingerprint] = await Promise.all([app.projectQueue.run(path, inspect), checkoutFingerprint(source)]);
    return clean && fingerprint === current()?.fingerprint;
  };
  const checked = check().catch(() => false);

  return {
    release: () => void reserved.delete(path),
    async claim(worktree, commit) {
      const differs = (names: string[]): Promise<boolean> =>
        differsIn(source, current()?.commit ?? commit, commit, names).catch(() => true);
      const key = installKey(config.setup, source.env);
      const [isSound, ...changed] = await Promise.all([
        checked,
        differs(['.gitattributes']),
        !key || differs(NPM_INPUTS),
      ]);
      const spare = current();
      if (!spare) return null;
      if (!isSound || changed[0] || dirname(path) !== dirname(worktree)) {
        await discardSpare(app, project, spare);
        return null;
      }
      const isPreinstalled = !changed[1] && spare.installed === key;
      if (!isPreinstalled && spare.installed) shred(app, join(path, 'node_modules'), dirname(path));
      move(app, project, spare, worktree);
      return { isPreinstalled };
    },
  };
}

function move(app: App, project: Project, spare: Spare, worktree: string): void {
  const admin = join(commonDirectoryOf(project.path), 'worktrees', basename(worktree));
  // Should this be cut short, whatever is left of the spare is discarded at the next start.
  record(app, project, spare.path, { ...spare, state: 'checkout' });
  renameSync(spare.path, worktree);
  writeFileSync(join(spare.admin, 'gitdir'), `${join(worktree, '.git')}\n`);
  makeDirectory(dirname(admin));
  renameSync(spare.admin, admin);
  pairWorktree(worktree, admin);
  record(app, project, spare.path, null);
}
