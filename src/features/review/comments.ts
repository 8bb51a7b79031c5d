import { type CommentSummary, followRange, parseDiff, placeOfComment, type Range, type Side } from '../../core/diff.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { plural } from '../../core/text.ts';
import { isReadable } from '../../drivers/git/blob-store.ts';
import { diffBlobs } from '../../drivers/git/diff.ts';
import { readable } from '../../drivers/git/git.ts';
import type { App } from '../app.ts';
import { sendMessage } from '../tasks/send.ts';
import { between, workingSide } from './changes.ts';
import { type Comment, changeReview, reviewOf } from './record.ts';
import type { Subject } from './subject.ts';

const MAX_QUOTED_LINES = 60;
const MAX_QUOTED_LENGTH = 400;

function shortened(quote: string[]): string[] {
  const lines = quote.slice(0, MAX_QUOTED_LINES).map((line) => {
    const text = line.replace(/\r$/, '');
    return text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text;
  });
  const rest = quote.length - lines.length;
  return rest ? [...lines, ` … and ${plural(rest, 'more line')}`] : lines;
}

export function addComment(app: App, subject: Subject, draft: Omit<Comment, 'id' | 'isSent'>): Comment {
  const id = reviewOf(app, subject).lastCommentId + 1;
  const comment = { ...draft, id, quote: shortened(draft.quote), isSent: false };
  changeReview(app, subject, ({ comments }) => ({ comments: [...comments, comment], lastCommentId: id }));
  return comment;
}

/** Null deletes it. A sent comment that is edited is unsent again. */
export function editComment(app: App, subject: Subject, id: number, text: string | null): void {
  changeReview(app, subject, ({ comments }) => {
    if (!comments.some((comment) => comment.id === id)) throw new BoughError(`There is no comment ${id}.`);
    const edited = (comment: Comment): Comment[] => (text === null ? [] : [{ ...comment, text, isSent: false }]);
    return { comments: comments.flatMap((comment) => (comment.id === id ? edited(comment) : comment)) };
  });
}

export async function currentSide(subject: Subject, path: string): Promise<Side | null> {
  return (await subject.blobs.resolve([between(path, null, workingSide(subject, path))]))[0] ?? null;
}

async function follow({ blobs }: Subject, comment: Comment, to: Side | null): Promise<Range & { hasChanged: boolean }> {
  const { start, end, blob } = comment;
  if ((to?.blob ?? null) === blob) return { start, end, hasChanged: false };
  const canCompare = blob && to && isReadable(to) && (await blobs.canRead(blob));
  const body = canCompare ? await diffBlobs(blobs.reader, blob, to.blob, ['--ignore-cr-at-eol']) : null;
  return body === null ? { start, end, hasChanged: true } : followRange(parseDiff(body), comment);
}

/** A comment with its lines as they are numbered in one version of its file. */
export async function placeComment(subject: Subject, comment: Comment, to: Side | null): Promise<CommentSummary> {
  const { id, path, text, quote, isSent } = comment;
  return { id, path, file: readable(path), ...(await follow(subject, comment, to)), text, quote, isSent };
}

/** Every comment, placed in the working files. */
export async function listComments(app: App, subject: Subject): Promise<CommentSummary[]> {
  const placed: CommentSummary[] = [];
  for (const comment of reviewOf(app, subject).comments) {
    placed.push(await placeComment(subject, comment, await currentSide(subject, comment.path)));
  }
  return placed.sort((a, b) => a.file.localeCompare(b.file) || a.start - b.start);
}

export function commentsMessage(comments: CommentSummary[]): string {
  const parts = comments.map((comment, index) => {
    const code = comment.quote.join('\n');
    const longest = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
    const fence = '`'.repeat(longest + 1);
    const state = comment.hasChanged ? ' (changed since I read it)' : comment.end < comment.start ? ' (removed)' : '';
    return `${index + 1}. ${placeOfComment(comment)}${state}\n${fence}diff\n${code}\n${fence}\n${comment.text}`;
  });
  const request = comments.length > 1 ? `each of these ${comments.length} comments` : 'this comment';
  return [`I reviewed your changes. Please address ${request}.`, ...parts].join('\n\n');
}

/** Sends those that are unsent as one message, and returns how many they were. */
export function sendComments(app: App, subject: Subject, waitMs: number, call: Call): Promise<number> {
  const { task } = subject;
  if (!task) throw new BoughError('This checkout belongs to no task, so there is no agent to send them to.');
  // One at a time, so that a second press of the key finds them sent.
  return app.projectQueue.run(`comments ${task.uid}`, async () => {
    const unsent = (await listComments(app, subject)).filter(({ isSent }) => !isSent);
    if (!unsent.length) throw new BoughError('There are no unsent comments.');
    await sendMessage(app, task, commentsMessage(unsent), waitMs, call);
    const wasSent = ({ id, text }: Comment): boolean => unsent.some((sent) => sent.id === id && sent.text === text);
    changeReview(app, subject, ({ comments }) => ({
      comments: comments.map((comment) => (wasSent(comment) ? { ...comment, isSent: true } : comment)),
    }));
    return unsent.length;
  });
}
