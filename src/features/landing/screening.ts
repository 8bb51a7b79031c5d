import { readFile } from 'node:fs/promises';
import { entryAt } from '../../drivers/files.ts';
import { type Git, lineList, onDisk, RAW, type RawPath, rawList, readable, SLOW } from '../../drivers/git/git.ts';
import type { StatusEntry } from '../../drivers/git/status.ts';

/** A file that should not be committed unasked. */
export interface Suspect {
  /** A directory ends in a slash. */
  path: RawPath;
  kind: 'copied' | 'huge' | 'secret' | 'repository';
  /** Completes "<path> …". */
  reason: string;
}

const MB = 1024 * 1024;
const HUGE_BYTES = 10 * MB;
const MAX_READ_BYTES = MB;
/** So many new files in one directory are packages or build output that nobody has ignored. */
const MAX_NEW_FILES = 1000;

const SECRET_NAME =
  /(^|\/)(\.env(\.[^/]+)?|id_(rsa|dsa|ecdsa|ed25519)|[._]netrc|\.pgpass|\.git-credentials|\.aws\/credentials|(credentials|secrets?)\.(json|ya?ml|toml)|[^/]+\.(key|p12|pfx|jks|keystore|tfstate))$/i;
const TEMPLATE_NAME = /\.(example|sample|template|dist|defaults|schema)(\.[^/]+)?$/i;
/** In the syntax that git and JavaScript share. */
const SECRET_TEXT = [
  '-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----',
  '(AKIA|ASIA)[A-Z2-7]{16}',
  'gh[pousr]_[A-Za-z0-9]{36}',
  'github_pat_[A-Za-z0-9_]{50}',
  'glpat-[A-Za-z0-9_-]{20}',
  'npm_[A-Za-z0-9]{36}',
  'sk-(ant|proj)-[A-Za-z0-9_-]{32}',
  '[sr]k_live_[A-Za-z0-9]{20}',
  'xox[abprs]-[0-9]{8}[A-Za-z0-9-]{12}',
].join('|');

export function isWithin(path: string, parts: string[]): boolean {
  return parts.some((part) => `${path}/`.startsWith(`${part.replace(/\/$/, '')}/`));
}

function byName(path: RawPath, copied: string[]): Suspect | null {
  if (isWithin(readable(path), copied)) return { path, kind: 'copied', reason: 'was copied in by bough' };
  if (path.endsWith('/')) return { path, kind: 'repository', reason: 'is a git repository of its own' };
  const isSecret = SECRET_NAME.test(path) && !TEMPLATE_NAME.test(path);
  return isSecret ? { path, kind: 'secret', reason: 'is named like a file of secrets' } : null;
}

/** What the earlier version had already is no news. */
async function byContent(
  git: Git,
  file: { path: RawPath; size: number; text: string; earlier: string | null },
): Promise<Suspect | null> {
  const { path, size, text, earlier } = file;
  const before = async (what: string): Promise<string> =>
    earlier ? (await git.attempt(['cat-file', what, earlier], RAW)).stdout : '';
  if (size > HUGE_BYTES) {
    const filter = await git.run(['check-attr', '-z', '--stdin', 'filter'], rawList([path]));
    const isExpected = filter.endsWith('\0lfs\0') || Number(await before('-s')) > HUGE_BYTES;
    return isExpected ? null : { path, kind: 'huge', reason: `is ${Math.round(size / MB)} MB` };
  }
  const found = text.match(new RegExp(SECRET_TEXT, 'g'));
  const known = found ? await before('blob') : '';
  const isNews = found?.some((secret) => !known.includes(secret));
  return isNews ? { path, kind: 'secret', reason: 'seems to hold a key or a token' } : null;
}

function crowdedDirectories(paths: RawPath[]): Suspect[] {
  const counts = new Map<RawPath, number>();
  for (const path of paths) {
    const top = path.slice(0, path.indexOf('/') + 1);
    if (top) counts.set(top, (counts.get(top) ?? 0) + 1);
  }
  return [...counts]
    .filter(([, count]) => count > MAX_NEW_FILES)
    .map(([path, count]) => ({ path, kind: 'huge', reason: `holds ${count} new files` }));
}

export function isNewFile({ code }: StatusEntry): boolean {
  return code === '??' || code.includes('A');
}

/** Finds the huge, secret-looking and copied-in files among uncommitted ones. `copied` is the task's list. */
export async function screenFiles(git: Git, entries: StatusEntry[], copied: string[]): Promise<Suspect[]> {
  const present = entries.filter(({ code, isSubmodule }) => !isSubmodule && !code.includes('D'));
  const added = present.filter(isNewFile).map(({ path }) => path);
  const suspects = crowdedDirectories(added.filter((path) => !isWithin(readable(path), copied)));
  for (const entry of present) {
    const { path } = entry;
    const inspect = async (): Promise<Suspect | null> => {
      const file = onDisk(git.directory, path);
      const stat = entryAt(file);
      if (!stat?.isFile()) return null;
      // It may be deleted at any moment.
      const text = stat.size <= MAX_READ_BYTES ? await readFile(file, 'latin1').catch(() => '') : '';
      const earlier = isNewFile(entry) ? null : `HEAD:${readable(path)}`;
      return byContent(git, { path, size: stat.size, text, earlier });
    };
    const suspect = (isNewFile(entry) && byName(path, copied)) || (await inspect());
    if (suspect) suspects.push(suspect);
  }
  return suspects;
}

/** The same for what is committed. Each of `changes` is a commit, or `<commit> <earlier commit>`. */
export async function screenCommits(git: Git, changes: string[], copied: string[]): Promise<Suspect[]> {
  const list = async (...options: string[]): Promise<{ path: RawPath; blob: string; earlier: string | null }[]> => {
    const args = ['diff-tree', '--stdin', '-r', '-z', '--no-renames', '--diff-filter=AM', ...options];
    const output = await git.run(args, { ...RAW, ...SLOW, ...lineList(changes) });
    return [...output.matchAll(/:\d+ 1[02]\d+ (\w+) (\w+) (\w)\0([^\0]*)\0/g)].map(
      ([, earlier = '', blob = '', letter, path = '']) => ({ path, blob, earlier: letter === 'A' ? null : earlier }),
    );
  };
  const [files, matching] = await Promise.all([list(), list(`-G${SECRET_TEXT}`)]);
  const blobs = lineList(files.map(({ blob }) => blob));
  const sizes = (await git.run(['cat-file', '--batch-check=%(objectsize)'], blobs)).split('\n');
  const suspects = new Map<RawPath, Suspect>();
  for (const [index, { path, blob, earlier }] of files.entries()) {
    const size = Number(sizes[index]);
    const isWorthReading = size <= HUGE_BYTES && matching.some((other) => other.blob === blob);
    const text = isWorthReading ? await git.run(['cat-file', 'blob', blob], RAW) : '';
    const suspect = (!earlier && byName(path, copied)) || (await byContent(git, { path, size, text, earlier }));
    if (suspect) suspects.set(path, suspect);
  }
  return [...suspects.values()];
}
