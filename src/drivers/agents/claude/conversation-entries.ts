import { z } from 'zod';
import type { Entry } from '../../../core/conversation.ts';
import type { Passage } from '../../../core/requests.ts';
import { excerpt, printable } from '../../../core/text.ts';
import type { FileLine } from '../../lines.ts';
import { diffFrom, diffOf } from './edits.ts';
import { toolLabel } from './events.ts';
import { asJson } from './request.ts';
import {
  blocksOf,
  type Fields,
  fieldsOf,
  mayBe,
  recordOf,
  SPOKEN_TYPES,
  stringOf,
  textIn,
  timeOf,
  userContentOf,
} from './transcript-record.ts';

type Said = Omit<Entry, 'key' | 'offset' | 'end' | 'at'>;

const SHOWN_TYPES = new Set([...SPOKEN_TYPES, 'system']);
const LABEL_LENGTH = 200;
const REMOTE_URL = /^https:\/\/claude\.ai\/[!-~]{1,200}$/;

const hunksSchema = z
  .array(
    z.object({
      oldStart: z.int(),
      oldLines: z.int(),
      newStart: z.int(),
      newLines: z.int(),
      lines: z.array(z.string()),
    }),
  )
  .min(1);

function plain(text: string, type: 'text' | 'markdown' = 'text'): Passage[] {
  return text.trim() ? [{ type, text: printable(text).trimEnd() }] : [];
}

function mark(label: string, text: string = ''): Said {
  return { kind: 'mark', label: excerpt(label, LABEL_LENGTH), content: plain(text) };
}

function tagIn(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? '' : text.slice(start + tag.length + 2, end).trim();
}

/** Text, with a word in place of each picture or document. */
function withAttachments(content: unknown): string {
  const attached = blocksOf(content).filter(({ type }) => type === 'image' || type === 'document');
  return [textIn(content), ...attached.map(({ type }) => `[${type}]`)].filter(Boolean).join('\n');
}

function inputOf(tool: string, input: Fields, cwd: string): Passage[] {
  const path = stringOf(input.file_path);
  const edit = ({ old_string: old, new_string: next }: Fields): Passage =>
    diffOf(cwd, path, `${stringOf(old)}\n`, `${stringOf(next)}\n`);
  if (tool === 'Edit' && path) return [edit(input)];
  if (tool === 'MultiEdit' && path) return blocksOf(input.edits).map(edit);
  if (tool === 'Write' && path) return [diffOf(cwd, path, '', stringOf(input.content))];
  if (tool === 'Bash' && input.command) return [{ type: 'code', language: 'bash', text: stringOf(input.command) }];
  if (tool === 'ExitPlanMode' && input.plan) return plain(stringOf(input.plan), 'markdown');
  return isSubagentTool(tool) ? plain(stringOf(input.prompt)) : asJson(input);
}

function isSubagentTool(tool: string): boolean {
  return tool === 'Agent' || tool === 'Task';
}

function replyIn(block: Fields, record: Fields): Said[] {
  if (block.type === 'tool_use') {
    const [tool, input, cwd] = [stringOf(block.name), fieldsOf(block.input), stringOf(record.cwd) || '/'];
    const label = toolLabel({ tool_name: tool, tool_input: input, cwd }, ' ');
    const callId = stringOf(block.id);
    return [{ kind: 'call', label, content: inputOf(tool, input, cwd), callId, startsSubagent: isSubagentTool(tool) }];
  }
  const thought = plain(stringOf(block.thinking));
  if (thought.length) return [{ kind: 'thinking', label: 'Thinking', content: thought }];
  const text = stringOf(block.text);
  if (record.isApiErrorMessage) return [{ ...mark(text, text.length > LABEL_LENGTH ? text : ''), isError: true }];
  return text.trim() ? [{ kind: 'reply', label: 'Claude', content: plain(text, 'markdown') }] : [];
}

function resultIn(block: Fields, record: Fields): Said {
  const outcome = fieldsOf(record.toolUseResult);
  // Unlike the call, it knows where in the file the edit was made.
  const hunks = hunksSchema.safeParse(outcome.structuredPatch).data;
  const diff = hunks ? [diffFrom(stringOf(record.cwd) || '/', stringOf(outcome.filePath), hunks)] : [];
  // What the model is told of a subagent is wrapped in instructions.
  const text = (stringOf(outcome.agentId) && textIn(outcome.content)) || withAttachments(block.content);
  return {
    kind: 'result',
    label: 'Result',
    content: [...diff, ...plain(outcome.isAsync ? 'Started in the background.' : text)],
    callId: stringOf(block.tool_use_id),
    isError: block.is_error === true,
    agentId: stringOf(outcome.agentId) || undefined,
  };
}

/** Claude Code's echo of a command that was run in it, or of that command's output. */
function commandIn(text: string): Said[] | undefined {
  const tag = /^<(command-\w+|local-command-\w+|bash-\w+)>/.exec(text)?.[1];
  if (!tag) return undefined;
  if (tag.startsWith('command-')) {
    const command = `${tagIn(text, 'command-name')} ${tagIn(text, 'command-args')}`;
    return [{ kind: 'prompt', label: 'You', content: plain(command) }];
  }
  if (tag === 'bash-input') return [{ kind: 'prompt', label: 'You', content: plain(`!${tagIn(text, tag)}`) }];
  const output = tag.startsWith('bash-') ? tagIn(text, 'bash-stdout') + tagIn(text, 'bash-stderr') : tagIn(text, tag);
  return output ? [mark('Output', output)] : [];
}

function promptIn(text: string, record: Fields): Said[] {
  if (!text.trim()) return [];
  if (record.isCompactSummary) return [mark('Summary of the conversation so far', text)];
  if (text.startsWith('[Request interrupted by user')) return [mark('Interrupted')];
  if (text.startsWith('<task-notification>')) {
    return [mark(tagIn(text, 'summary') || 'A background task ended', tagIn(text, 'result'))];
  }
  const isPeer = fieldsOf(record.origin ?? fieldsOf(record.attachment).origin).kind === 'peer';
  const speaker = isPeer ? 'Another session' : record.isSidechain ? 'Its parent' : 'You';
  const label = record.type === 'attachment' ? `${speaker}, mid-turn` : speaker;
  return commandIn(text) ?? [{ kind: 'prompt', label, content: plain(text) }];
}

function eventIn(record: Fields): Said[] {
  const text = stringOf(record.content);
  if (record.subtype === 'compact_boundary') {
    const { trigger, preTokens } = fieldsOf(record.compactMetadata);
    const size = typeof preTokens === 'number' ? ` from ${preTokens.toLocaleString('en')} tokens` : '';
    return [mark(`Compacted${trigger === 'auto' ? ' automatically' : ''}${size}`)];
  }
  if (record.subtype === 'bridge_status') {
    return [{ ...mark(text || 'Remote Control'), remoteUrl: REMOTE_URL.exec(stringOf(record.url))?.[0] }];
  }
  if (record.subtype === 'local_command') return commandIn(text) ?? [];
  return record.subtype === 'informational' && text ? [mark(text)] : [];
}

function saidIn(record: Fields): Said[] {
  if (record.type === 'system') return eventIn(record);
  if (record.type === 'assistant') {
    return blocksOf(fieldsOf(record.message).content).flatMap((block) => replyIn(block, record));
  }
  // Another session's message is marked as injected context, but it is part of the conversation.
  const content = fieldsOf(record.origin).kind === 'peer' ? fieldsOf(record.message).content : userContentOf(record);
  const results = blocksOf(content).filter(({ type }) => type === 'tool_result');
  return [...results.map((block) => resultIn(block, record)), ...promptIn(withAttachments(content), record)];
}

/** What one line adds to the conversation. Most add nothing, as does one that cannot be understood. */
export function entriesIn(line: FileLine): Entry[] {
  const { offset, end } = line;
  const placed = (said: Said[], at: number): Entry[] =>
    said.map((one, index) => ({ key: `${offset}.${index}`, offset, end, at, ...one }));
  if (!line.bytes) return placed([mark(`A line of ${Math.round((end - offset) / 2 ** 20)} MB is left out`)], 0);
  if (!mayBe(line, SHOWN_TYPES)) return [];
  const record = recordOf(line);
  try {
    return placed(saidIn(record), timeOf(record));
  } catch {
    // Such as a tool's input that is nested too deeply to print.
    return placed([mark('A line that cannot be shown is left out')], timeOf(record));
  }
}
