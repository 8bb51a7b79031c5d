import { applySome, type Change, type DiffLine, parseDiff, type Side } from '../../core/diff.ts';
import { BoughError } from '../../core/errors.ts';
import { readable } from '../../drivers/git/git.ts';
import { setEntries, stagePaths, writeBlob } from '../../drivers/git/staging.ts';
import { isWithin } from '../landing/screening.ts';
import { isSame } from './changes.ts';
import { readDiff } from './file-diff.ts';
import { uncommittedFiles } from './scopes.ts';
import type { Subject } from './subject.ts';

/** A file as it was on screen, and maybe some lines of its diff, by index. */
export interface Chosen {
  change: Change;
  lines?: number[];
}

export function changedMeanwhile(path: string): BoughError {
  return new BoughError(`${readable(path)} has changed since it was shown; look again.`);
}

/** The chosen lines, unless they are all that changed: then the file goes as a whole, with its mode or deletion. */
export async function partOf(
  subject: Subject,
  { change, lines }: Chosen,
): Promise<{ all: DiffLine[]; isChosen: (index: number) => boolean } | null> {
  if (!lines) return null;
  const chosen = new Set(lines);
  const all = parseDiff((await readDiff(subject, change)).body ?? '');
  const isWhole = all.every(({ sign }, index) => sign === ' ' || chosen.has(index));
  return isWhole && !change.oldPath ? null : { all, isChosen: (index) => chosen.has(index) };
}

/** Refuses unless the index and the file are still what the person saw. */
async function confirmUnchanged(subject: Subject, seen: Change, isStaged: boolean): Promise<void> {
  const files = await uncommittedFiles(subject);
  const now = files.find(({ path, section }) => path === seen.path && (section === 'staged') === isStaged);
  const [to = null] = now ? await subject.blobs.resolve([now]) : [];
  if (!now || !isSame(now.from, seen.from) || !isSame(to, seen.to)) throw changedMeanwhile(seen.path);
}

async function stageContent({ git }: Subject, path: string, like: Side | null, content: string): Promise<void> {
  await setEntries(git, [{ path, side: { mode: like?.mode ?? '100644', blob: await writeBlob(git, content) } }]);
}

export async function stage(subject: Subject, chosen: Chosen): Promise<void> {
  const { path, from, to, isConflicted } = chosen.change;
  await confirmUnchanged(subject, chosen.change, false);
  const part = await partOf(subject, chosen);
  if (!part) return stagePaths(subject.git, [path]);
  if (isConflicted) throw new BoughError('A file with a merge conflict can be staged only as a whole.');
  await stageContent(subject, path, from ?? to, applySome(part.all, part.isChosen));
}

function unstageWhole({ git }: Subject, changes: Change[]): Promise<void> {
  const entries = changes.flatMap(({ path, oldPath, from }) => [
    ...(oldPath ? [{ path, side: null }] : []),
    { path: oldPath ?? path, side: from },
  ]);
  return setEntries(git, entries);
}

export async function unstage(subject: Subject, chosen: Chosen): Promise<void> {
  const { path, from, to } = chosen.change;
  await confirmUnchanged(subject, chosen.change, true);
  const part = await partOf(subject, chosen);
  if (!part) return unstageWhole(subject, [chosen.change]);
  const content = applySome(part.all, (index) => !part.isChosen(index));
  await stageContent(subject, path, to ?? from, content);
}

/** Files that bough copied in stay out, and so do those with a merge conflict. */
export async function stageAll(subject: Subject): Promise<void> {
  const isCopied = (name: string): boolean => isWithin(name, subject.task?.copied ?? []);
  const paths = (await uncommittedFiles(subject))
    .filter(({ section, isConflicted }) => section !== 'staged' && !isConflicted)
    .filter(({ section, name }) => section !== 'untracked' || !isCopied(name))
    .map(({ path }) => path);
  await stagePaths(subject.git, paths);
}

export async function unstageAll(subject: Subject): Promise<void> {
  const staged = (await uncommittedFiles(subject)).filter(({ section }) => section === 'staged');
  await unstageWhole(subject, staged);
}
