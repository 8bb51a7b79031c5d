import { existsSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { type Direction, type Entry, type Page, textOf } from '../../../core/conversation.ts';
import { BoughError } from '../../../core/errors.ts';
import { abbreviateHome } from '../../../core/paths.ts';
import type { Passage } from '../../../core/requests.ts';
import { literalPattern } from '../../../core/search.ts';
import { linesBefore, linesFrom, parseLine } from '../../lines.ts';
import { entriesIn } from './conversation-entries.ts';
import { foldersIn } from './transcript-files.ts';
import { fieldsOf } from './transcript-record.ts';

const TURN_MS = 4;
const PAGE_ENTRIES = 60;
const MAX_PASSAGE_LENGTH = 32_000;

export interface Walk {
  file: string;
  /** A byte offset at which a line starts. By default, the end of the file that the walk leads away from. */
  from?: number;
  direction: Direction;
  signal?: AbortSignal;
}

/** Null if the file is gone. */
export function sizeOf(file: string): number | null {
  return statSync(file, { throwIfNoEntry: false })?.size ?? null;
}

function requireSize(file: string): number {
  const size = sizeOf(file);
  if (size === null) throw new BoughError(`The transcript is gone: ${abbreviateHome(file)}`);
  return size;
}

/** Each line's entries, with pauses in which the daemon does its other work. */
export async function* walk({
  file,
  from,
  direction,
  signal,
}: Walk): AsyncGenerator<{ offset: number; end: number; entries: Entry[] }> {
  requireSize(file);
  let pausedAt = performance.now();
  for (const line of direction === 'forward' ? linesFrom(file, from) : linesBefore(file, from)) {
    yield { offset: line.offset, end: line.end, entries: entriesIn(line) };
    if (performance.now() - pausedAt < TURN_MS) continue;
    await yieldTurn();
    if (signal?.aborted) throw new BoughError('The request was cancelled.');
    pausedAt = performance.now();
  }
}

function clipped(passage: Passage): Passage[] {
  const text = passage.type === 'diff' ? passage.patch : passage.text;
  if (text.length <= MAX_PASSAGE_LENGTH) return [passage];
  // A slice would keep the whole string in memory.
  const kept = Buffer.from(text.slice(0, MAX_PASSAGE_LENGTH)).toString();
  const rest = (text.length - MAX_PASSAGE_LENGTH).toLocaleString('en');
  return [
    passage.type === 'diff' ? { ...passage, patch: kept } : { ...passage, text: kept },
    { type: 'note', text: `${rest} more characters are only in the export.` },
  ];
}

/** About `count` entries, oldest first. Its cost does not depend on the size of the file. */
export async function readPage(from: Walk, count: number = PAGE_ENTRIES): Promise<Page> {
  const size = requireSize(from.file);
  const isForward = from.direction === 'forward';
  const lines: Entry[][] = [];
  let [start, end, taken] = [from.from, from.from, 0];
  for await (const line of walk(from)) {
    [start, end] = isForward ? [start, line.end] : [line.offset, end ?? line.end];
    if (!line.entries.length) continue;
    lines.push(line.entries.map((entry) => ({ ...entry, content: entry.content.flatMap(clipped) })));
    taken += line.entries.length;
    if (taken >= count) break;
  }
  const isLast = taken < count;
  const entries = (isForward ? lines : lines.reverse()).flat();
  return { entries, start: isLast && !isForward ? 0 : (start ?? 0), end: end ?? 0, isLast, size };
}

/** The offset of the nearest line that holds the text. */
export async function findText(from: Walk, query: string): Promise<number | null> {
  const pattern = literalPattern(query);
  for await (const { offset, entries } of walk(from)) {
    if (entries.some((entry) => textOf(entry).search(pattern) >= 0)) return offset;
  }
  return null;
}

/** The transcript of the subagent that a call started. Until the call returns, only the subagent's own record names it. */
export async function subagentFile(parent: string, callId: string, agentId?: string): Promise<string | null> {
  const directory = basename(parent).startsWith('agent-') ? dirname(parent) : parent.replace(/\.jsonl$/, '/subagents');
  const files = foldersIn(directory);
  const named = files.find((file) => basename(file) === `agent-${agentId}.jsonl`);
  if (named) return named;
  for (const record of files.filter((file) => file.endsWith('.meta.json'))) {
    const bytes = await readFile(record).catch(() => null);
    const file = record.replace(/\.meta\.json$/, '.jsonl');
    if (fieldsOf(parseLine({ bytes })).toolUseId === callId && existsSync(file)) return file;
  }
  return null;
}
