import type { Passage } from './requests.ts';

/** One thing that was said or done in a session. */
export interface Entry {
  /** Unique in its transcript. */
  key: string;
  /** The bytes of its line. */
  offset: number;
  end: number;
  /** Zero if unknown. */
  at: number;
  /** A `mark` is what happened to the session itself, such as a compaction or an interruption. */
  kind: 'prompt' | 'reply' | 'thinking' | 'call' | 'result' | 'mark';
  /** Who speaks, the tool and its subject, or what happened. */
  label: string;
  content: Passage[];
  isError?: boolean;
  /** Shared by a call and its result. */
  callId?: string;
  /** On a call. */
  startsSubagent?: boolean;
  /** On the result of such a call. */
  agentId?: string;
  /** Where Remote Control continues the session. */
  remoteUrl?: string;
}

/** A stretch of a transcript, from one byte to another. */
export interface Page {
  entries: Entry[];
  start: number;
  end: number;
  /** Nothing more lies in the direction that was read. */
  isLast: boolean;
  /** Of the file, before it was read. */
  size: number;
}

export type Direction = 'forward' | 'backward';

/** An entry and, for a call, its result. */
export interface Block {
  entry: Entry;
  result?: Entry;
}

/** Folds each result into its call. One whose call is not among the entries stands alone. */
export function pairResults(entries: Entry[]): Block[] {
  const open = new Map<string | undefined, Block>();
  return entries.flatMap((entry) => {
    const block: Block = { entry };
    if (entry.kind === 'call') open.set(entry.callId, block);
    const call = entry.kind === 'result' && open.get(entry.callId);
    if (!call) return [block];
    call.result = entry;
    open.delete(entry.callId);
    return [];
  });
}

export function diffsIn(entry: Entry | undefined): Extract<Passage, { type: 'diff' }>[] {
  return entry?.content.filter((passage) => passage.type === 'diff') ?? [];
}

/** All that a search looks at. */
export function textOf({ kind, label, content }: Entry): string {
  const texts = content.map((passage) => (passage.type === 'diff' ? passage.patch : passage.text));
  return [...(kind === 'call' || kind === 'mark' ? [label] : []), ...texts].join('\n');
}
