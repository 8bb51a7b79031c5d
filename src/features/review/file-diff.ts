import { isUtf8 } from 'node:buffer';
import { type Change, LINK_MODE, type Side, SUBMODULE_MODE } from '../../core/diff.ts';
import { isReadable } from '../../drivers/git/blob-store.ts';
import { diffBlobs, MAX_DIFF_BYTES } from '../../drivers/git/diff.ts';
import { readable } from '../../drivers/git/git.ts';
import type { Subject } from './subject.ts';

export interface FileDiff {
  /** The new side with its blob: exactly what `body` shows. */
  to: Side | null;
  /** Every line of both sides, each with its sign. */
  body: string;
  /** What the lines do not say. */
  notes: string[];
}

const MODE_NAMES: Record<string, string> = {
  '100644': 'a plain file',
  '100755': 'executable',
  [LINK_MODE]: 'a symbolic link',
  [SUBMODULE_MODE]: 'a submodule',
};

function sizeText(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

async function describeUnshown({ blobs }: Subject, { path, from }: Change, to: Side | null): Promise<string> {
  const sides = [from, to].filter((side) => !!side);
  if (sides.some(({ mode }) => mode === SUBMODULE_MODE)) {
    const [first, second] = sides.map(({ blob }) => (/^\w+$/.test(blob ?? '') ? blob?.slice(0, 7) : 'no commit'));
    if (first === second) return `A submodule at ${first}, with uncommitted changes.`;
    return second ? `A submodule, moved from ${first} to ${second}.` : `A submodule or nested repository, at ${first}.`;
  }
  const sizeOf = async (side: Side): Promise<number> =>
    isReadable(side)
      ? Number(await blobs.reader.run(['cat-file', '-s', `${side.blob}`]))
      : (blobs.look(path)?.size ?? 0);
  const sizes = await Promise.all(sides.map(sizeOf));
  const isLarge = sizes.some((size) => size > MAX_DIFF_BYTES);
  const kind = isLarge ? 'Too large to show' : isReadable(to) ? 'Binary' : 'It cannot be read';
  return `${kind}: ${sizes.map(sizeText).join(' → ')}.`;
}

/** The body has one character per byte, and is null where there are no lines to show. */
export async function readDiff(
  { blobs }: Subject,
  change: Change,
  flags: string[] = [],
): Promise<{ to: Side | null; body: string | null }> {
  const [to = null] = await blobs.resolve([change]);
  const isText = change.counts && isReadable(change.from) && isReadable(to);
  return {
    to,
    body: isText ? await diffBlobs(blobs.reader, change.from?.blob ?? null, to?.blob ?? null, flags) : null,
  };
}

/** For showing: a byte that is not UTF-8 keeps its place as a replacement character. */
export async function fileDiff(subject: Subject, change: Change, flags: string[]): Promise<FileDiff> {
  const { from, oldPath, isConflicted } = change;
  const { to, body } = await readDiff(subject, change, flags);
  const bytes = Buffer.from(body ?? '', 'latin1');
  const notes = [
    isConflicted && 'It has a merge conflict.',
    oldPath && `Renamed from ${readable(oldPath)}.`,
    from && to && from.mode !== to.mode && `It was ${MODE_NAMES[from.mode]}, and is now ${MODE_NAMES[to.mode]}.`,
    !(from && to) && (to ?? from)?.mode === LINK_MODE && 'A symbolic link.',
    body === null && (from || to) && (await describeUnshown(subject, change, to)),
    body === '' && 'An empty file.',
    !isUtf8(bytes) && 'It is not UTF-8.',
  ];
  return { to, body: bytes.toString(), notes: notes.filter((note) => typeof note === 'string') };
}
