import { constants, readdirSync, symlinkSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import ignore from 'ignore';
import type { ProjectConfig } from '../../core/config/schema.ts';
import { entryAt, makeDirectory, readIfExists } from '../../drivers/files.ts';
import { excludeLocally, isCheckout } from '../../drivers/git/directories.ts';
import { type Git, readable } from '../../drivers/git/git.ts';
import { ignoredPaths } from '../../drivers/git/status.ts';

/** A directory named `.env` is somebody's Python environment. */
const ALWAYS_COPIED = ['.env*', '!.env*/'];

export interface Extras {
  from: string;
  copies: string[];
  links: string[];
}

/** Picks from ignored paths. A directory that is ignored whole is entered only for a pattern that names it. */
function matching(root: string, paths: string[], patterns: string[]): string[] {
  const tidy = patterns.map((pattern) => pattern.trim().replace(/^\.\//, '/'));
  const rules = ignore({ ignorecase: false }).add(tidy);
  const prefixes = tidy.map((pattern) => pattern.replace(/^\//, ''));
  const pick = (path: string): string[] => {
    if (rules.ignores(path)) return [path.replace(/\/$/, '')];
    const leadsIn = (prefix: string): boolean =>
      prefix.startsWith(path) ||
      (prefix.includes('/**') && path.startsWith(prefix.slice(0, prefix.indexOf('/**') + 1)));
    if (!path.endsWith('/') || !prefixes.some(leadsIn) || isCheckout(join(root, path))) return [];
    const entries = readdirSync(join(root, path), { withFileTypes: true });
    return entries.flatMap((entry) => pick(`${path}${entry.name}${entry.isDirectory() ? '/' : ''}`));
  };
  return paths.flatMap(pick);
}

/** The ignored files of a checkout that a new worktree should have too. */
export async function findExtras(source: Git, config: ProjectConfig): Promise<Extras> {
  const from = source.directory;
  const paths = isCheckout(from) ? (await ignoredPaths(source)).map(readable) : [];
  const included = readIfExists(join(from, '.worktreeinclude'))?.split('\n') ?? [];
  const links = matching(from, paths, config.link ?? []);
  const copies = matching(from, paths, [...ALWAYS_COPIED, ...included, ...(config.copy ?? [])]);
  return { from, links, copies: copies.filter((path) => !links.some((link) => `${path}/`.startsWith(`${link}/`))) };
}

/** Copies and links them, never over a file that is there. Returns those that it made. */
export async function addExtras(git: Git, { from, copies, links }: Extras): Promise<string[]> {
  const made = [...copies, ...links].filter((path) => !entryAt(join(git.directory, path)));
  for (const path of made) {
    const [source, target] = [join(from, path), join(git.directory, path)];
    makeDirectory(dirname(target));
    if (links.includes(path)) symlinkSync(source, target);
    else {
      const verbatimSymlinks = entryAt(source)?.isDirectory();
      await cp(source, target, {
        recursive: true,
        preserveTimestamps: true,
        verbatimSymlinks,
        mode: constants.COPYFILE_FICLONE,
      });
    }
  }
  if (!made.length) return made;
  // A rule such as `node_modules/` does not match a link, and an older base may not have the rule at all.
  const input = made.map((path) => `./${path}\0`).join('');
  const ignored = (await git.ask(['check-ignore', '--no-index', '-z', '--stdin'], { input }))?.split('\0') ?? [];
  for (const path of made) if (!ignored.includes(`./${path}`)) excludeLocally(git.directory, path);
  return made;
}
