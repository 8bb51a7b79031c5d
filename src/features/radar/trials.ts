import { join } from 'node:path';
import { makeDirectory, removeTree } from '../../drivers/files.ts';
import { commonDirectoryOf } from '../../drivers/git/directories.ts';
import { type Footprint, footprintOf, sharedPaths } from '../../drivers/git/footprint.ts';
import { type Git, type RawPath, readable } from '../../drivers/git/git.ts';
import { countUnlanded } from '../../drivers/git/landed.ts';
import { alsoReading, withScratchObjects } from '../../drivers/git/objects.ts';
import { isAncestor } from '../../drivers/git/repository.ts';
import { commitTrial, trialMerge } from '../../drivers/git/trial-merge.ts';
import type { Target } from './targets.ts';
import type { Work } from './work.ts';

/** Two tasks that conflict with each other, or one that conflicts with its base. */
export interface Conflict {
  tasks: number[];
  files: string[];
  /** The branch that a lone task conflicts with. */
  base: string | null;
}

/**
 * A task's work as it would be once landed. Siblings are compared in this form, so that what the base gained between
 * their starts is neither's doing, and a file that it renamed has one name in both.
 */
interface Trial {
  work: Work;
  target: Target;
  /** Null if the work would add nothing. Its parents are the base and the work, so commits that siblings share count. */
  landed: { commit: string; footprint: Footprint } | null;
  /** Null if it merges cleanly with its base. */
  withBase: RawPath[] | null;
  /** By task id: the siblings that it has been compared with, and null for those that merge cleanly. */
  withSiblings: Map<number, RawPath[] | null>;
}

/** The trial merges of one project's tasks. Each is repeated only when its outcome could have changed. */
export class Trials {
  private readonly trials = new Map<number, Trial>();
  /** What each move of a base touched, for the tasks that follow. Null if it did not move forward. */
  private readonly moves = new Map<string, Footprint | null>();
  private readonly directory: string;

  constructor(directory: string) {
    this.directory = directory;
  }

  forget(id: number): void {
    this.trials.delete(id);
    for (const { withSiblings } of this.trials.values()) withSiblings.delete(id);
  }

  /** Tries a task against its base. `compareSiblings` must follow, once every task has been. */
  async update(git: Git, id: number, work: Work, target: Target): Promise<void> {
    const known = this.trials.get(id);
    if (known?.work.commit === work.commit && (await this.stillHolds(git, known, target))) {
      Object.assign(known, { work, target });
      return;
    }
    this.forget(id);
    this.trials.set(id, { work, target, withSiblings: new Map(), ...(await this.tryOnBase(git, id, work, target)) });
  }

  async compareSiblings(git: Git): Promise<void> {
    this.moves.clear();
    for (const [id, trial] of this.trials) {
      // Compared with all the others already.
      if (trial.withSiblings.size === this.trials.size - 1) continue;
      for (const [otherId, other] of this.trials) {
        if (other === trial || trial.withSiblings.has(otherId)) continue;
        const files = await this.tryTogether(git, [id, otherId], trial, other);
        trial.withSiblings.set(otherId, files);
        other.withSiblings.set(id, files);
      }
    }
  }

  conflicts(): Conflict[] {
    const entry = (tasks: number[], files: RawPath[] | null, base: string | null): Conflict[] =>
      files ? [{ tasks, files: files.map(readable), base }] : [];
    const entries = [...this.trials].flatMap(([id, { target, withBase, withSiblings }]) => [
      ...entry([id], withBase, target.name),
      ...[...withSiblings].flatMap(([other, files]) => (id < other ? entry([id, other], files, null) : [])),
    ]);
    // Conflicts with the base come first.
    return entries.sort(({ tasks: [a = 0, b = 0] }, { tasks: [c = 0, d = 0] }) => +!!b - +!!d || a - c || b - d);
  }

  private async stillHolds(git: Git, { target: before, landed }: Trial, target: Target): Promise<boolean> {
    if (before.line !== target.line) return false;
    if (before.commit === target.commit) return true;
    const key = `${before.commit} ${target.commit}`;
    if (!this.moves.has(key)) {
      // The old commit may have been pruned.
      const isForward = await isAncestor(git, before.commit, target.commit).catch(() => false);
      this.moves.set(key, isForward ? await footprintOf(git, before.commit, target.commit) : null);
    }
    const move = this.moves.get(key);
    return !!move && (!landed || !sharedPaths(landed.footprint, move).length);
  }

  private async tryOnBase(git: Git, id: number, work: Work, base: Target): Promise<Pick<Trial, 'landed' | 'withBase'>> {
    const nothing = { landed: null, withBase: null };
    const objects = this.objectsOf(id);
    await removeTree(objects);
    if (work.commit === base.commit) return nothing;
    makeDirectory(objects, 0o700);
    const repository = join(commonDirectoryOf(git.directory), 'objects');
    const writer = alsoReading(git, ...work.stores, repository).with({ GIT_OBJECT_DIRECTORY: objects });
    // Of a binary file that conflicts, the first side's version is kept.
    const merge = await trialMerge(writer, work.commit, base.commit, hasRawFiles(work));
    // The base may have taken this work by a squash, and changed the same lines since.
    if (!merge.isClean && !(await countUnlanded(git, work.commit, [base.commit], work.stores))) return nothing;
    const footprint = await footprintOf(writer, base.commit, merge.tree);
    if (merge.isClean && !footprint.paths.size) return nothing;
    // A file that the task deleted and the base changed stays as the base has it.
    for (const file of merge.files) footprint.paths.add(file);
    const commit = await commitTrial(writer, merge, [base.commit, work.commit]);
    return { landed: { commit, footprint }, withBase: merge.isClean ? null : merge.files };
  }

  private async tryTogether(git: Git, ids: number[], one: Trial, other: Trial): Promise<RawPath[] | null> {
    if (!one.landed || !other.landed || one.target.line !== other.target.line) return null;
    const shared = sharedPaths(one.landed.footprint, other.landed.footprint);
    if (!shared.length) return null;
    const [ours, theirs] = [one.landed.commit, other.landed.commit];
    const stores = [...ids.map((id) => this.objectsOf(id)), ...one.work.stores, ...other.work.stores];
    const isRaw = hasRawFiles(one.work) || hasRawFiles(other.work);
    return withScratchObjects(git, { stores, parent: this.directory }, async (scratch) => {
      const { isClean, files } = await trialMerge(scratch, ours, theirs, isRaw);
      if (!files.length) return isClean ? null : shared;
      // Where both conflict with the base, only their own files can tell whether they also do with each other.
      const isUnsure = (file: RawPath): boolean => !!one.withBase?.includes(file) && !!other.withBase?.includes(file);
      if (!files.some(isUnsure)) return files;
      const direct = await trialMerge(scratch, one.work.commit, other.work.commit, isRaw);
      return direct.isClean && files.every(isUnsure) ? null : files;
    });
  }

  private objectsOf(id: number): string {
    return join(this.directory, String(id), 'merged');
  }
}

function hasRawFiles({ commit, head }: Work): boolean {
  return commit !== head;
}
