import { createWriteStream } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { diffsIn, type Entry } from '../../core/conversation.ts';
import { BoughError, hasCode } from '../../core/errors.ts';
import { abbreviateHome } from '../../core/paths.ts';
import type { Passage } from '../../core/requests.ts';
import { type HistorySession, placeOf, stateWords } from '../../core/sessions.ts';
import { printable } from '../../core/text.ts';
import { subagentFile, walk } from '../../drivers/agents/claude/conversation.ts';

/** Between more backticks than the text has in a row. */
function fenced(text: string, least: number, around: (fence: string) => string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return around('`'.repeat(Math.max(least, longest + 1)));
}

function codeSpan(text: string): string {
  return fenced(text, 1, (fence) => (text.includes('`') ? `${fence} ${text} ${fence}` : fence + text + fence));
}

function passageText(passage: Passage, isProse: boolean): string {
  if (passage.type === 'note') return `_${passage.text}_`;
  if (passage.type === 'markdown' || (isProse && passage.type === 'text')) return passage.text;
  const text = (passage.type === 'diff' ? passage.patch : passage.text).trimEnd();
  const language = passage.type === 'code' ? passage.language : passage.type;
  return fenced(text, 3, (fence) => `${fence}${language}\n${text}\n${fence}`);
}

/** Writes entries one after another, in the order of the transcript. */
export class MarkdownWriter {
  /** The labels of the calls that have had no result yet. */
  private readonly calls = new Map<string | undefined, string>();
  private isClaudesTurn = false;

  write(entry: Entry): string {
    const content = diffsIn(entry).length && entry.kind === 'result' ? diffsIn(entry) : entry.content;
    const body = content.map((passage) => passageText(passage, entry.kind === 'prompt'));
    return printable([...this.headings(entry), ...body].map((part) => `${part}\n\n`).join(''));
  }

  private headings({ kind, label, callId, isError }: Entry): string[] {
    if (kind === 'mark') return [`**${label}**`];
    const speaker = kind === 'prompt' ? [`## ${label}`] : this.isClaudesTurn ? [] : ['## Claude'];
    this.isClaudesTurn = kind !== 'prompt';
    if (kind === 'thinking') return [...speaker, '**Thinking**'];
    if (kind === 'call') this.calls.set(callId, label);
    if (kind !== 'result') return kind === 'call' ? [...speaker, `**Tool:** ${codeSpan(label)}`] : speaker;
    const call = this.calls.get(callId);
    this.calls.delete(callId);
    return [...speaker, `**${isError ? 'Error' : 'Result'}**${call ? ` of ${codeSpan(call)}` : ''}`];
  }
}

export function markdownHead(session: HistorySession): string {
  const { title, id, cwd, branch, version, note } = session;
  const facts = [
    `Session: ${codeSpan(id)}, ${stateWords(session)}`,
    `Place: ${placeOf(session)}, ${codeSpan(abbreviateHome(cwd))}${branch ? `, on ${codeSpan(branch)}` : ''}`,
    version && `Claude Code: ${version}`,
    note.status && `Status: ${note.status}`,
    note.text && `Note: ${note.text.trim().replaceAll('\n', '\n  ')}`,
  ];
  return printable(`# ${title}\n\n${facts.flatMap((fact) => (fact ? `- ${fact}\n` : [])).join('')}\n`);
}

/** A subagent's conversation is quoted under the call that started it. */
async function* markdownOf(file: string, signal: AbortSignal, seen: Set<string>): AsyncGenerator<string> {
  const writer = new MarkdownWriter();
  seen.add(file);
  for await (const { entries } of walk({ file, direction: 'forward', signal })) {
    for (const entry of entries) {
      yield writer.write(entry);
      const nested =
        (entry.startsSubagent || entry.agentId) && (await subagentFile(file, entry.callId ?? '', entry.agentId));
      if (!nested || seen.has(nested)) continue;
      for await (const part of markdownOf(nested, signal, seen)) yield part.replace(/[^\n]*\n/g, (line) => `> ${line}`);
      yield '\n';
    }
  }
}

/** Streams a whole conversation to a new file that only its owner can read, as transcripts are. */
export async function exportMarkdown(
  session: HistorySession,
  transcript: string,
  target: string,
  signal: AbortSignal,
): Promise<void> {
  const fd = await open(target, 'wx', 0o600).catch((error) => {
    const shown = abbreviateHome(target);
    if (hasCode(error, 'EEXIST')) throw new BoughError(`${shown} exists already; choose another name.`);
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) throw new BoughError(`The directory of ${shown} does not exist.`);
    throw error;
  });
  async function* parts(): AsyncGenerator<string> {
    yield markdownHead(session);
    yield* markdownOf(transcript, signal, new Set());
  }
  await pipeline(parts, createWriteStream(target, { fd })).catch(async (error) => {
    await rm(target, { force: true });
    throw error;
  });
}
