import { type Git, RAW, type RawPath } from './git.ts';
import { ownName } from './trial-merge.ts';

/** The paths that a change touches. Two changes whose footprints do not meet always merge cleanly. */
export interface Footprint {
  /** Files, under both names if renamed, and directories that are gone: those may have been renamed too. */
  paths: Set<RawPath>;
  /** The directories that hold them. */
  directories: Set<RawPath>;
}

const DIRECTORY_MODE = '040000';

export async function footprintOf(git: Git, from: string, to: string): Promise<Footprint> {
  const options = ['-r', '-t', '-z', '--raw', '--no-renames', '--ignore-submodules=none'];
  const fields = await git.entries(['diff-tree', ...options, from, to, '--'], RAW);
  const footprint: Footprint = { paths: new Set(), directories: new Set() };
  for (let index = 0; index < fields.length; index += 2) {
    const [modes = '', path = ''] = fields.slice(index, index + 2);
    const [before, after] = modes.slice(1).split(' ');
    if (before === DIRECTORY_MODE || after === DIRECTORY_MODE) footprint.directories.add(path);
    if (after !== DIRECTORY_MODE) footprint.paths.add(ownName(path));
  }
  return footprint;
}

/** Paths that both touch, or that one replaces or removes while the other works inside. */
export function sharedPaths(one: Footprint, other: Footprint): RawPath[] {
  const within = (a: Footprint, b: Footprint): RawPath[] =>
    [...a.paths].filter((path) => b.paths.has(path) || b.directories.has(path));
  return [...new Set([...within(one, other), ...within(other, one)])];
}
