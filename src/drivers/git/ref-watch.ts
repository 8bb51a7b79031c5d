import { basename, dirname, join } from 'node:path';
import type { Unsubscribe } from '../../core/async.ts';
import { entryAt, namesIn, watchDirectory } from '../files.ts';
import { commonDirectoryOf } from './directories.ts';

/**
 * Tells when one of these branches, or its twin on a remote, may have moved. Only directories that exist are
 * watched, so after each report the caller must watch anew before it reads the branches.
 */
export function watchBranches(repository: string, names: string[], onChange: () => void): Unsubscribe {
  const common = commonDirectoryOf(repository);
  const roots = ['heads', 'remotes', ...namesIn(join(common, 'refs/remotes')).map((remote) => `remotes/${remote}`)];
  const wanted = new Map<string, Set<string>>();
  const refs = names.flatMap((name) => roots.map((root) => `refs/${root}/${name}`));
  for (const ref of [...refs, 'reftable/tables.list']) {
    for (let path = ref; path.includes('/'); path = dirname(path)) {
      wanted.set(dirname(path), (wanted.get(dirname(path)) ?? new Set<string>()).add(basename(path)));
    }
  }
  const stops = [...wanted]
    .filter(([directory]) => entryAt(join(common, directory))?.isDirectory())
    .map(([directory, files]) =>
      watchDirectory(join(common, directory), (name) => {
        // A packed branch that is deleted shows only as its lock.
        if (!name || directory === 'refs/remotes' || files.has(name.replace(/\.lock$/, ''))) onChange();
      }),
    );
  return () => {
    for (const stop of stops) stop();
  };
}
