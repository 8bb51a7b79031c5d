import type { Change, FileChange, Side } from '../../core/diff.ts';
import { isReadable } from '../../drivers/git/blob-store.ts';
import type { App } from '../app.ts';
import { between, describe, isSame, rebased, recounted, workingSide } from './changes.ts';
import { changeReview, type Mark, reviewOf } from './record.ts';
import type { Subject } from './subject.ts';

function replaceMarks(app: App, subject: Subject, paths: string[], marks: Mark[]): void {
  const gone = new Set(paths);
  changeReview(app, subject, (review) => ({
    marks: [...review.marks.filter(({ path }) => !gone.has(path)), ...marks],
  }));
}

/** `to` is what was on screen. A file that was only listed is marked if it is still as it was then. */
export async function markViewed(
  app: App,
  subject: Subject,
  listed: (Change & Pick<FileChange, 'base' | 'version'>)[],
  isViewed: boolean,
): Promise<void> {
  const files = listed.filter((file) => file.to?.blob || describe(subject, file, 'changes').version === file.version);
  const sides = isViewed ? await subject.blobs.resolve(files) : [];
  const marks = isViewed ? files.map(({ path, base }, index) => ({ path, base, seen: sides[index] ?? null })) : [];
  const paths = files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]);
  replaceMarks(app, subject, paths, marks);
}

/** Files that were viewed and are now as the base has them. Going back is a change too. */
async function reverted(subject: Subject, marks: Mark[]): Promise<FileChange[]> {
  const sides = await subject.blobs.resolve(marks.map(({ path }) => between(path, null, workingSide(subject, path))));
  return marks.map(({ path }, index) => {
    const side = sides[index] ?? null;
    return describe(subject, between(path, side, side), 'changes');
  });
}

/** What was seen, with whatever the base has changed since. Should git have dropped it, nothing counts as seen. */
async function seenOnBase(app: App, subject: Subject, mark: Mark, file: FileChange): Promise<Side | null> {
  if (mark.base === file.base && isSame(mark.seen, file.to)) return file.to;
  if (!(await subject.blobs.canRead(isReadable(mark.seen) ? mark.seen?.blob : null, mark.base))) return file.from;
  const seen = await rebased(subject, mark.seen, mark.base, file.from);
  if (mark.base !== file.base) replaceMarks(app, subject, [mark.path], [{ ...mark, seen, base: file.base }]);
  return seen;
}

/** Says which files have been viewed. With `onlyNew`, one that has changed since starts from what was seen. */
export async function withMarks(
  app: App,
  subject: Subject,
  listed: FileChange[],
  onlyNew: boolean,
): Promise<FileChange[]> {
  const marks = new Map(reviewOf(app, subject).marks.map((mark) => [mark.path, mark]));
  const markOf = ({ path, oldPath }: FileChange): Mark | undefined => marks.get(path) ?? marks.get(oldPath ?? '');
  const inUse = new Set(listed.map(markOf));
  const unlisted = [...marks.values()].filter((mark) => !inUse.has(mark));
  const extra = new Set(onlyNew ? await reverted(subject, unlisted) : []);
  const marked = [...listed.filter(markOf), ...extra];
  const sides = await subject.blobs.resolve(marked);

  const result = listed.filter((file) => !markOf(file));
  for (const [index, unread] of marked.entries()) {
    const [mark, file] = [markOf(unread) as Mark, { ...unread, to: sides[index] ?? null }];
    const seen = await seenOnBase(app, subject, mark, file);
    if (isSame(seen, file.to) && mark.path === file.path) {
      if (extra.has(unread)) replaceMarks(app, subject, [mark.path], []);
      else result.push({ ...file, viewed: 'yes', section: onlyNew ? 'viewed' : 'changes' });
    } else if (onlyNew) {
      const change = await recounted(subject, {
        ...file,
        from: seen,
        oldPath: mark.path === file.path ? null : mark.path,
      });
      result.push({ ...describe(subject, change, 'changes'), base: file.base, viewed: 'changed' });
    } else result.push({ ...file, viewed: 'changed' });
  }
  return result;
}
