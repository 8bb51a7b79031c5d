import type { IndexedSession } from '../../../core/history.ts';
import { excerpt } from '../../../core/text.ts';
import { type FileLine, linesBefore, linesFrom } from '../../lines.ts';
import {
  blocksOf,
  type Fields,
  fieldsOf,
  mayBe,
  recordOf,
  stringOf,
  textIn,
  timeOf,
  userContentOf,
} from './transcript-record.ts';

export interface Titles {
  given?: string;
  generated?: string;
}

type Facts = 'lastPrompt' | 'cwd' | 'branch' | 'version' | 'startedAt' | 'updatedAt' | 'isSdk' | 'ending';

export interface TranscriptSummary extends Pick<IndexedSession, Facts> {
  firstPrompt: string;
  titles: Titles;
}

const LABEL_LENGTH = 200;
/** Claude repeats the title and the last prompt as it goes, so they are near the end. */
const NEAR_BYTES = 128 * 1024;

export const TITLE_TYPES = ['custom-title', 'ai-title', 'summary'];
const HEAD_TYPES = new Set(['user', 'assistant', 'system', ...TITLE_TYPES]);
const TAIL_TYPES = new Set([...HEAD_TYPES, 'queued_command', 'last-prompt']);

export function titleIn(record: Fields): Titles {
  const given = record.type === 'custom-title' && stringOf(record.customTitle);
  if (given) return { given: excerpt(given, LABEL_LENGTH) };
  const generated = TITLE_TYPES.includes(stringOf(record.type)) && stringOf(record.aiTitle ?? record.summary);
  return generated ? { generated: excerpt(generated, LABEL_LENGTH) } : {};
}

const INTERRUPTION = /^\[Request interrupted by user/;
const COMMAND_ECHO = /^<(local-command-|command-(name|message)>|bash-(input|stdout|stderr)>)/;

/** Empty unless a person typed it. */
function promptIn(record: Fields): string {
  const text = textIn(userContentOf(record));
  const origin = fieldsOf(record.origin ?? fieldsOf(record.attachment).origin).kind ?? 'human';
  const isTyped =
    origin === 'human' && !record.isCompactSummary && !INTERRUPTION.test(text) && !COMMAND_ECHO.test(text);
  return isTyped ? excerpt(text, LABEL_LENGTH) : '';
}

/** How a session ended if this was its last line. Undefined for one that does not tell. */
function endingAt(record: Fields): IndexedSession['ending'] | undefined {
  if (record.interruptedByShutdown) return 'died';
  if (record.subtype === 'turn_duration') return 'clean';
  if (record.type === 'assistant') {
    const message = fieldsOf(record.message);
    const isGoingOn = message.stop_reason === 'tool_use' || blocksOf(message.content).at(-1)?.type !== 'text';
    return isGoingOn && message.stop_reason !== 'end_turn' ? 'died' : 'clean';
  }
  const content = userContentOf(record);
  if (!content || record.isCompactSummary || COMMAND_ECHO.test(textIn(content))) return undefined;
  return INTERRUPTION.test(textIn(content)) ? 'clean' : 'died';
}

function isTurn(record: Fields): boolean {
  return (record.type === 'user' || record.type === 'assistant') && !!record.message;
}

function readHead(file: string): { first?: Fields; prompt: string; titles: Titles } {
  let first: Fields | undefined;
  const titles: Titles = {};
  for (const line of linesFrom(file)) {
    if (first && line.offset > NEAR_BYTES) break;
    if (!mayBe(line, HEAD_TYPES)) continue;
    const record = recordOf(line);
    Object.assign(titles, titleIn(record));
    if (isTurn(record)) first ??= record;
    const prompt = promptIn(record);
    if (prompt) return { first, prompt, titles };
  }
  return { first, prompt: '', titles };
}

interface Tail {
  last?: Fields;
  ending?: IndexedSession['ending'];
  prompt?: string;
  /** From a `last-prompt` line, which in a fork still holds the parent's. */
  notedPrompt?: string;
  titles: Titles;
}

/** Whether a line begins as a reply or a tool's result does, neither of which holds a prompt or a title. */
function isAgentsWork({ bytes }: FileLine): boolean {
  const start = bytes?.toString('latin1', 0, 320) ?? '';
  return /"role":"assistant"|"content":\[\{"(tool_use_id"|type":"tool_result")/.test(start);
}

function readTail(file: string): Tail {
  const tail: Tail = { titles: {} };
  let end: number | undefined;
  for (const line of linesBefore(file)) {
    end ??= line.end;
    if (mayBe(line, TAIL_TYPES) && !(tail.last && tail.ending && isAgentsWork(line))) {
      const record = recordOf(line);
      tail.titles = { ...titleIn(record), ...tail.titles };
      if (record.cwd && !record.isSidechain) tail.last ??= record;
      if (!record.isSidechain) tail.ending ??= endingAt(record);
      tail.prompt ||= record.isSidechain ? '' : promptIn(record);
      tail.notedPrompt ||= excerpt(stringOf(record.lastPrompt), LABEL_LENGTH);
    }
    if (!tail.last || !tail.ending) continue;
    if (tail.prompt && (tail.titles.given || tail.titles.generated)) break;
    if ((tail.prompt || tail.notedPrompt) && end - line.offset > NEAR_BYTES) break;
  }
  return tail;
}

/** Reads the two ends of a transcript. Null for a file that holds no conversation of its own. */
export function summarize(file: string, modifiedAt: number): TranscriptSummary | null {
  const { first, prompt, titles } = readHead(file);
  if (!first || first.isSidechain) return null;
  const tail = readTail(file);
  const last = tail.last ?? first;
  return {
    titles: { ...titles, ...tail.titles },
    firstPrompt: prompt,
    lastPrompt: tail.prompt || tail.notedPrompt || prompt,
    cwd: stringOf(last.cwd),
    branch: excerpt(stringOf(last.gitBranch), LABEL_LENGTH) || null,
    version: excerpt(stringOf(last.version), LABEL_LENGTH) || null,
    startedAt: timeOf(first) || modifiedAt,
    updatedAt: timeOf(last) || modifiedAt,
    isSdk: [first, last].every((record) => stringOf(record.entrypoint).startsWith('sdk')),
    ending: tail.ending ?? 'clean',
  };
}
