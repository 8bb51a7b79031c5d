/** One part of what an agent asks about. */
export type Passage =
  | { type: 'text' | 'note' | 'markdown'; text: string }
  | { type: 'code'; language: string; text: string }
  | { type: 'diff'; path: string; patch: string };

export interface Question {
  question: string;
  header: string;
  options: { label: string; description: string; preview?: string }[];
  multiSelect: boolean;
}

/** A standing permission that comes with a request, in a person's words. */
export type Offer = string;

export type Answer =
  | { type: 'allow'; always: boolean }
  | { type: 'deny'; reason: string }
  /** One for each question. */
  | { type: 'reply'; replies: string[] };

/** Several options as one reply. */
export function joinChoices(labels: string[]): string {
  return labels.join(', ');
}
