import type { Range, Side } from '../../core/diff.ts';
import type { App } from '../app.ts';
import type { Subject } from './subject.ts';

/** A file as the person last saw it. */
export interface Mark {
  path: string;
  seen: Side | null;
  /** The base's blob at the time, to tell what the base has changed since from what the agent has. */
  base: string | null;
}

export interface Comment extends Range {
  id: number;
  path: string;
  /** The version whose lines `start` and `end` count. Null for a deleted file. */
  blob: string | null;
  quote: string[];
  text: string;
  isSent: boolean;
}

export interface Review {
  marks: Mark[];
  comments: Comment[];
  lastCommentId: number;
}

export function reviewOf(app: App, { key }: Subject): Review {
  return app.reviews.get(key) ?? { marks: [], comments: [], lastCommentId: 0 };
}

/** Reads and writes in one step, so that two open views never overwrite each other. */
export function changeReview(app: App, subject: Subject, change: (review: Review) => Partial<Review>): void {
  const review = reviewOf(app, subject);
  app.reviews.set(subject.key, { ...review, ...change(review) });
}

export function pruneBlobs(app: App, subject: Subject): void {
  const { marks, comments } = reviewOf(app, subject);
  subject.blobs.prune(new Set([...marks.map(({ seen }) => seen?.blob), ...comments.map(({ blob }) => blob)]));
}
