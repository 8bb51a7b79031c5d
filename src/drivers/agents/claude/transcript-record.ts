import type { SearchHit } from '../../../core/history.ts';
import { type FileLine, parseLine } from '../../lines.ts';

/** Any field may be missing or of another type. The index reads too many lines to validate each against a schema. */
export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

export function stringOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function recordOf(line: FileLine): Fields {
  return fieldsOf(parseLine(line));
}

/** Zero if it has none. */
export function timeOf(record: Fields): number {
  return Date.parse(stringOf(record.timestamp)) || 0;
}

const PEEK_BYTES = 240;
const LEADING_TYPE = /^\{(?:"\w+":(?:null|true|false|"[^"\\]*"),)*?(?:"attachment":\{)?"type":"([\w-]+)"/;

/**
 * False if a line's first bytes show that it is of none of these types, which spares parsing most of a file.
 * An attachment goes by its own type, such as `queued_command`.
 */
export function mayBe(line: FileLine, types: ReadonlySet<string>): boolean {
  if (!line.bytes) return false;
  const type = LEADING_TYPE.exec(line.bytes.toString('latin1', 0, PEEK_BYTES))?.[1];
  return !type || types.has(type);
}

export function blocksOf(content: unknown): Fields[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content.map(fieldsOf) : [];
}

export function textIn(content: unknown): string {
  return blocksOf(content)
    .flatMap((block) => stringOf(block.text) || [])
    .join('\n');
}

/** What a user line or a message sent mid-turn holds. */
export function userContentOf(record: Fields): unknown {
  const attachment = fieldsOf(record.attachment);
  if (attachment.type === 'queued_command') return attachment.prompt;
  return record.type === 'user' && !record.isMeta ? fieldsOf(record.message).content : undefined;
}

const MAX_INPUT_DEPTH = 8;

function stringsIn(value: unknown, depth: number = 0): string[] {
  if (typeof value === 'string') return [value];
  return depth < MAX_INPUT_DEPTH ? Object.values(fieldsOf(value)).flatMap((item) => stringsIn(item, depth + 1)) : [];
}

export const SPOKEN_TYPES: ReadonlySet<string> = new Set(['user', 'assistant', 'attachment', 'queued_command']);

/** What was said or done in a line: no injected context, and none of the request records that repeat it. */
export function spokenIn(record: Fields): { role: SearchHit['role']; text: string } {
  const isReply = record.type === 'assistant';
  const blocks = blocksOf(isReply ? fieldsOf(record.message).content : userContentOf(record));
  const parts = blocks.flatMap((block) => {
    if (block.type === 'tool_use') return [stringOf(block.name), ...stringsIn(block.input)];
    return block.type === 'tool_result' ? textIn(block.content) : stringOf(block.text) || stringOf(block.thinking);
  });
  const isTool = blocks.every((block) => block.type === 'tool_use' || block.type === 'tool_result');
  return { role: isTool ? 'tool' : isReply ? 'assistant' : 'user', text: parts.filter(Boolean).join('\n') };
}
