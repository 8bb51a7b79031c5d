import { isUtf8 } from 'node:buffer';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Change, Side } from '../../core/diff.ts';
import { withScratch } from '../files.ts';
import { type Git, type GitOptions, RAW, type RawPath } from './git.ts';
import { withScratchObjects } from './objects.ts';
import { setEntries } from './staging.ts';

export const MAX_DIFF_BYTES = 8 * 1024 * 1024;

/** Whatever the user has configured, the output is the same, and the index is left alone. */
const SETTINGS = [
  `core.bigFileThreshold=${MAX_DIFF_BYTES}`,
  'core.quotepath=false',
  'diff.suppressBlankEmpty=false',
  'diff.autoRefreshIndex=false',
  'diff.indentHeuristic=true',
].flatMap((value) => ['-c', value]);
const PLAIN = ['--no-ext-diff', '--no-textconv', '--no-color', '--diff-algorithm=myers', '-O/dev/null'];
const OPTIONS: GitOptions = { ...RAW, isVerbatim: true, env: { GIT_DIFF_OPTS: undefined } };

function sideOf(mode: string = '', blob: string = ''): Side | null {
  return Number(mode) ? { mode, blob: /^0+$/.test(blob) ? null : blob } : null;
}

/** Runs `diff-index`, `diff-files` or `diff-tree`. Files that were only touched are left out. */
export async function listChanges(git: Git, command: string, args: string[]): Promise<Change[]> {
  const format = ['-r', '-z', '--raw', '--numstat', '--no-abbrev', '--find-renames', '-l1000'];
  const words = (await git.run([...SETTINGS, command, ...format, ...args, '--'], OPTIONS)).split('\0').reverse();
  const take = (): string => words.pop() ?? '';
  const listed = new Map<RawPath, Change>();
  while (words.at(-1)?.startsWith(':')) {
    const [fromMode, toMode, fromBlob, toBlob, status = ''] = take().slice(1).split(' ');
    const oldPath = status.startsWith('R') ? take() : null;
    const path = take();
    const sides = { from: sideOf(fromMode, fromBlob), to: sideOf(toMode, toBlob) };
    listed.set(path, { path, oldPath, ...sides, counts: null, isConflicted: status === 'U' || listed.has(path) });
  }
  const changed = new Set<Change>();
  while (words.length > 1) {
    const [, added, removed, name] = /^(\S+)\t(\S+)\t(.*)/s.exec(take()) ?? [];
    const change = listed.get(name || (take() && take()));
    if (!change) continue;
    change.counts = added === '-' ? null : { added: Number(added), removed: Number(removed) };
    changed.add(change);
  }
  return [...changed];
}

/** One character per byte. */
export async function readBlob(git: Git, blob: string): Promise<string> {
  return git.run(['cat-file', 'blob', blob], OPTIONS);
}

export function isBinary(content: string | Buffer): boolean {
  return content.slice(0, 8000).includes('\0');
}

/** The lines of both versions, each with its sign, one character per byte. Null if either is binary. */
export async function diffBlobs(
  git: Git,
  from: string | null,
  to: string | null,
  flags: string[] = [],
): Promise<string | null> {
  const whole = async (sign: string, blob: string | null): Promise<string | null> => {
    const content = blob ? await readBlob(git, blob) : '';
    if (isBinary(content)) return null;
    const signed = content && sign + content.replace(/\n(?!$)/g, `\n${sign}`);
    return !content || content.endsWith('\n') ? signed : `${signed}\n\\\n`;
  };
  if (!from || !to) return from ? whole('-', from) : whole('+', to);
  const args = [...SETTINGS, 'diff', ...PLAIN, '--no-relative', `-U${MAX_DIFF_BYTES}`, ...flags, from, to];
  const patch = from === to ? '' : await git.run(args, OPTIONS);
  const hunk = patch.indexOf('\n@@ ');
  if (hunk !== -1) return patch.slice(patch.indexOf('\n', hunk + 1) + 1);
  return /^Binary files /m.test(patch) ? null : whole(' ', to);
}

/** By pair of blobs, since a live view asks again and again. */
const counted = new Map<string, Change['counts']>();
const MAX_COUNTED = 5000;

export async function countBetween(git: Git, from: string | null, to: string | null): Promise<Change['counts']> {
  const key = `${from} ${to}`;
  if (counted.size > MAX_COUNTED) counted.clear();
  if (!counted.has(key)) {
    const body = await diffBlobs(git, from, to);
    const count = (sign: RegExp): number => body?.match(sign)?.length ?? 0;
    counted.set(key, body === null ? null : { added: count(/(^|\n)\+/g), removed: count(/(^|\n)-/g) });
  }
  return counted.get(key) ?? null;
}

/** `mine`, with the changes from `base` to `newBase` made in it. Those win where the two clash. Null if binary. */
export function carryOver(git: Git, mine: string, base: string | null, newBase: string): Promise<string | null> {
  return withScratch(async (scratch) => {
    const files = await Promise.all(
      [mine, base, newBase].map(async (blob, index) => {
        const file = join(scratch, String(index));
        await writeFile(file, blob ? await readBlob(git, blob) : '', 'latin1');
        return file;
      }),
    );
    const { exitCode, stdout } = await git.attempt(['merge-file', '--stdout', '--theirs', ...files], OPTIONS);
    return exitCode ? null : stdout;
  });
}

/**
 * Changes whose sides all have blobs, as one patch. An `exact` one can be applied: binary files are in it, and so are
 * those that are not UTF-8, in the same form.
 */
export function patchOf(
  reader: Git,
  changes: Change[],
  options: { stores: string[]; flags: string[]; context: number; isExact: boolean },
): Promise<string> {
  return withScratchObjects(reader, options, async (git) => {
    const treeOf = (entries: { path: RawPath; side: Side | null }[]): Promise<string> =>
      withScratch(async (scratch) => {
        const aside = git.with({ GIT_INDEX_FILE: join(scratch, 'index') });
        await setEntries(aside, entries);
        return aside.run(['write-tree']).then((tree) => tree.trim());
      });
    const trees = await Promise.all([
      treeOf(changes.map(({ path, oldPath, from }) => ({ path: oldPath ?? path, side: from }))),
      treeOf(changes.map(({ path, to }) => ({ path, side: to }))),
    ]);
    const format = ['-r', '-p', '--find-renames', `-U${options.context}`, ...(options.isExact ? ['--binary'] : [])];
    const command = ['diff-tree', ...PLAIN, ...format, ...options.flags, ...trees];
    const read = async (from: Git, more: string[] = []): Promise<Buffer[]> =>
      (await from.run([...SETTINGS, ...more, ...command], OPTIONS))
        .split(/(?<=\n)(?=diff --git )/)
        .map((part) => Buffer.from(part, 'latin1'));
    // With no files and no index, no attribute can name another diff driver.
    const allAsBinary = (empty: string): Promise<Buffer[]> =>
      read(git.with({ GIT_WORK_TREE: empty, GIT_INDEX_FILE: join(empty, 'index') }), [
        '-c',
        'diff.default.binary=true',
        '-c',
        'core.quotepath=true',
      ]);
    const parts = await read(git);
    const asBinary = options.isExact && !parts.every(isUtf8) ? await withScratch(allAsBinary) : parts;
    return parts.map((part, index) => (isUtf8(part) ? part : asBinary[index])).join('');
  });
}
