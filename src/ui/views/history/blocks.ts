import { type Block, diffsIn, type Entry } from '../../../core/conversation.ts';
import { changesLine } from '../../../core/marks.ts';
import type { Passage } from '../../../core/requests.ts';
import { BOLD, COLORS, DIM, fit, joined, type Line, span, spread } from '../../../core/styled.ts';
import { ago, plural } from '../../../core/text.ts';
import { contentLines, textLines } from '../inbox/content.ts';

const SHORT_EDIT_LINES = 30;
const SHORT_PROMPT_LINES = 20;

function linesIn(passages: Passage[]): string[] {
  return passages.flatMap((passage) => (passage.type === 'diff' ? passage.patch : passage.text).split('\n'));
}

/** The result's diff has the file's own line numbers, so it stands in for the call's. */
function editOf({ entry, result }: Block): Passage[] {
  if (result?.isError) return [];
  const source = diffsIn(result).length ? result : entry;
  return diffsIn(source).length ? (source?.content.filter(({ type }) => type !== 'text') ?? []) : [];
}

export function isFoldable({ entry }: Block): boolean {
  if (entry.kind === 'prompt') return linesIn(entry.content).length > SHORT_PROMPT_LINES;
  return entry.kind === 'call' || (entry.kind !== 'reply' && entry.content.length > 0);
}

/** Short edits are what a reader is most likely after. */
export function startsOpen(block: Block): boolean {
  const { length } = linesIn(editOf(block));
  return length > 0 && length <= SHORT_EDIT_LINES;
}

function indented(lines: Iterable<Line>, margin: Line): Line[] {
  return [...lines].map((line) => [...margin, ...line]);
}

function outcomeOf(block: Block): Line {
  const result = block.entry.kind === 'result' ? block.entry : block.result;
  if (!result) return [span('no result yet', DIM)];
  if (result.isError) return [span('✗ failed', { fg: COLORS.red })];
  const edit = linesIn(editOf(block));
  const count = (sign: string): number => edit.filter((line) => line.startsWith(sign)).length;
  if (edit.length) return changesLine({ files: 1, added: count('+'), removed: count('-') });
  return [span(plural(linesIn(result.content).length, 'line'), DIM)];
}

function* toolBody(block: Block, columns: number): Generator<Line> {
  const { entry, result } = block;
  const edit = editOf(block);
  const [first] = edit;
  if (first?.type === 'diff') {
    // The call's own line names the file already.
    yield* [...contentLines(edit, columns)].slice([...textLines(first.path, columns)].length);
    return;
  }
  yield* contentLines(entry.content, columns);
  if (!result?.content.length) return;
  const margin = span('└ ', result.isError ? { fg: COLORS.red } : DIM);
  yield* [...contentLines(result.content, columns - 2)].map((line, row) => [row ? span('  ') : margin, ...line]);
}

function promptLines(block: Block, isOpen: boolean, columns: number): Line[] {
  const { label, at, content } = block.entry;
  const style = { fg: COLORS.blue };
  const head = spread([span(label, { ...style, bold: true })], at ? [span(ago(at), DIM)] : [], columns);
  const lines = linesIn(content);
  const hidden = isOpen ? 0 : Math.max(0, lines.length - SHORT_PROMPT_LINES);
  const body = [...textLines(lines.slice(0, lines.length - hidden).join('\n'), columns - 2, BOLD)];
  if (hidden) body.push([span(`▸ ${plural(hidden, 'more line')}`, DIM)]);
  return [head, ...indented(body, [span('│ ', style)]), []];
}

function titleOf({ kind, label, isError }: Entry): Line {
  if (kind !== 'call') return [span(label, isError ? { fg: COLORS.red } : kind === 'mark' ? { fg: COLORS.cyan } : DIM)];
  const [tool = '', ...subject] = label.split(' ');
  return joined([[span(tool, BOLD)], [span(subject.join(' '), DIM)]]);
}

export interface Look {
  columns: number;
  isOpen: boolean;
  /** It follows a tool call or a mark, which leave no gap after them. */
  needsGap: boolean;
  subagentKey: string;
}

/** At least one line. */
export function blockLines(block: Block, { columns, isOpen, needsGap, subagentKey }: Look): Line[] {
  const { entry } = block;
  const gap: Line[] = needsGap ? [[]] : [];
  if (entry.kind === 'prompt') return [...gap, ...promptLines(block, isOpen, columns)];
  if (entry.kind === 'reply') return [...gap, ...contentLines(entry.content, columns), []];
  const title = [span(isFoldable(block) ? (isOpen ? '▾ ' : '▸ ') : '─ ', DIM), ...titleOf(entry)];
  const isTool = entry.kind === 'call' || entry.kind === 'result';
  const head = isTool ? spread(title, outcomeOf(block), columns) : fit(title, columns);
  const door = entry.startsSubagent ? [[span(`  ↳ ${subagentKey} reads its conversation`, { fg: COLORS.cyan })]] : [];
  return [head, ...door, ...(isOpen ? indented(toolBody(block, columns - 2), [span('  ')]) : [])];
}
