import { type DiffLine, parseDiff } from '../../../core/diff.ts';
import type { Passage } from '../../../core/requests.ts';
import { BOLD, COLORS, DIM, type Line, span } from '../../../core/styled.ts';
import { codeLine } from '../../../core/text.ts';
import { highlight } from '../../kit/highlight.ts';
import { renderMarkdown } from '../../kit/markdown.ts';
import { wrapLine } from '../../kit/wrap-line.ts';
import { Colorist, MAX_LINE_LENGTH } from '../review/code.ts';
import { paintRow } from '../review/paint.ts';
import { pairLines } from '../review/rows.ts';

const CHUNK_LINES = 60;
/** A longer plan would hold up the daemon while it is parsed, so it is shown as it was written. */
const MAX_MARKDOWN_LENGTH = 100_000;
/** A very long line is wrapped a piece at a time. */
const PIECE = /[\s\S]{1,8000}/gu;

function* codeLines(language: string, text: string, columns: number): Generator<Line> {
  const lines = text.split('\n').flatMap((line) => line.match(PIECE) ?? ['']);
  for (let start = 0; start < lines.length; start += CHUNK_LINES) {
    for (const line of highlight(language, lines.slice(start, start + CHUNK_LINES).map(codeLine))) {
      // The bar tells a new line from the rest of a wrapped one, which a shell does too.
      yield* wrapLine(line, columns - 2, 'anywhere').map((part, row) => [span(row ? '┆ ' : '│ ', DIM), ...part]);
    }
  }
}

export function* textLines(text: string, columns: number, style?: Line[number]['style']): Generator<Line> {
  for (const line of text.split('\n')) {
    for (const piece of line.match(PIECE) ?? ['']) yield* wrapLine([{ text: codeLine(piece), style }], columns);
  }
}

function hunksOf(patch: string): DiffLine[][] {
  return patch
    .split(/(?<=^|\n)@@ -/)
    .slice(1)
    .map((hunk) => {
      const [old = 1, , next = 1] = hunk.match(/\d+/g)?.slice(0, 3).map(Number) ?? [];
      const lines = parseDiff(hunk.slice(hunk.indexOf('\n')));
      return lines.map((line) => ({ ...line, old: line.old + old - 1, new: line.new + next - 1 }));
    });
}

function* diffLines(path: string, patch: string, columns: number): Generator<Line> {
  yield* textLines(path, columns, BOLD);
  if (!patch) yield [span('No line changes.', DIM)];
  for (const [at, lines] of hunksOf(patch).entries()) {
    if (at) yield [span('   ⋯', { fg: COLORS.cyan, dim: true })];
    const colorist = new Colorist(path, lines, pairLines(lines));
    // The review shortens a long line, but nothing that is being allowed may be left out.
    const code = (index: number): Line => {
      const text = lines[index]?.text ?? '';
      return text.length > MAX_LINE_LENGTH ? [{ text: codeLine(text) }] : colorist.line(index, '', true);
    };
    for (const index of lines.keys()) {
      yield* paintRow({ type: 'code', left: index, right: index }, { lines, code, columns, isSplit: false });
    }
  }
}

function linesOf(passage: Passage, columns: number): Iterable<Line> {
  if (passage.type === 'diff') return diffLines(passage.path, passage.patch, columns);
  if (passage.type === 'code') return codeLines(passage.language, passage.text, columns);
  const isMarkdown = passage.type === 'markdown' && passage.text.length <= MAX_MARKDOWN_LENGTH;
  if (isMarkdown) return renderMarkdown(passage.text, columns);
  return textLines(passage.text, columns, passage.type === 'note' ? DIM : undefined);
}

/** Made as they are read, so that a huge request costs no more than its first screen. */
export function* contentLines(passages: Passage[], columns: number): Generator<Line> {
  for (const [index, passage] of passages.entries()) {
    if (index) yield [];
    yield* linesOf(passage, columns);
  }
}
