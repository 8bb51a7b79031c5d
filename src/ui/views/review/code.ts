import { diffArrays } from 'diff';
import type { DiffLine } from '../../../core/diff.ts';
import { literalPattern } from '../../../core/search.ts';
import { COLORS, DIM, type Line, type Style } from '../../../core/styled.ts';
import { codeLine } from '../../../core/text.ts';
import { highlight } from '../../kit/highlight.ts';
import { restyled, withMatches } from '../../kit/marking.ts';

type Stretch = [start: number, end: number];

/** A longer line is generated. It is shown from just before its first change. */
export const MAX_LINE_LENGTH = 800;
const LEAD_LENGTH = 40;
const MAX_WORD_EDITS = 40;
/** Lines that share less than this are different lines, and marking their words would be noise. */
const MIN_SHARED = 0.35;
const CHUNK_LINES = 24;
const MAX_LEAD_IN = 24;

const SIGN_STYLES: Record<string, Style> = { '+': { fg: COLORS.green }, '-': { fg: COLORS.red } };

export function signStyle({ sign }: DiffLine): Style {
  return SIGN_STYLES[sign] ?? DIM;
}

/** Where `text` differs from `other`, word by word. */
export function changedWords(text: string, other: string): Stretch[] {
  const words = (line: string): string[] => line.match(/[\p{sc=Latin}\w]+|\s+|./gu) ?? [];
  const parts = diffArrays(words(other), words(text), { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const stretches: Stretch[] = [];
  let [offset, shared] = [0, 0];
  for (const { value, added, removed } of parts) {
    if (removed) continue;
    const part = value.join('');
    const last = stretches.at(-1);
    // Changed words with only a space between them read as one change.
    if (added && last && !text.slice(last[1], offset).trim()) last[1] = offset + part.length;
    else if (added) stretches.push([offset, offset + part.length]);
    else shared += part.trim().length;
    offset += part.length;
  }
  return shared >= MIN_SHARED * Math.min(text.trim().length, other.trim().length) ? stretches : [];
}

/** Colours a diff's lines as they come into view. */
export class Colorist {
  private readonly name: string;
  private readonly lines: DiffLine[];
  private readonly partners: Int32Array;
  private readonly hidesReturns: boolean;
  private readonly syntax = new Map<number, Line>();

  constructor(name: string, lines: DiffLine[], partners: Int32Array) {
    this.name = name;
    this.lines = lines;
    this.partners = partners;
    this.hidesReturns = lines.every(({ text, lacksNewline }) => lacksNewline || text.endsWith('\r'));
  }

  line(index: number, query: string, hasSyntax: boolean): Line {
    const line = this.lines[index] as DiffLine;
    const partner = this.partners[index] ?? -1;
    const start = this.startOf(index, query);
    const text = this.text(index, start);
    const colored = hasSyntax && line.sign !== '-' && !start ? this.colored(index) : [{ text }];
    const tint = (style?: Style): Style | undefined =>
      line.sign === '-' ? signStyle(line) : line.sign === ' ' ? { ...style, dim: true } : style;
    const base = colored.map((part) => ({ text: part.text, style: tint(part.style) }));
    const words = partner < 0 ? [] : changedWords(text, this.text(partner, start));
    const marked = withMatches(restyled(base, words.flat(), { ...signStyle(line), inverse: true }), query);
    const hidden = line.text.length - start - MAX_LINE_LENGTH;
    const aside = (words: string): Line => [{ text: words, style: { fg: COLORS.blue } }];
    return [
      ...(start ? aside(`(${start} characters)… `) : []),
      ...marked,
      ...(hidden > 0 ? aside(` …(${hidden} more)`) : []),
      ...(line.lacksNewline && line.sign !== ' ' ? aside(' (no newline)') : []),
    ];
  }

  private startOf(index: number, query: string): number {
    const [text = '', other = ''] = [this.lines[index]?.text, this.lines[this.partners[index] ?? -1]?.text];
    if (Math.min(text.length, other.length || Infinity) <= MAX_LINE_LENGTH) return 0;
    let same = 0;
    while (same < other.length && text.charCodeAt(same) === other.charCodeAt(same)) same++;
    const found = query ? text.search(literalPattern(query)) : -1;
    const wanted = found < 0 ? same : found;
    return wanted < MAX_LINE_LENGTH / 2 ? 0 : wanted - LEAD_LENGTH;
  }

  private text(index: number, start: number = 0): string {
    const text = this.lines[index]?.text.slice(start, start + MAX_LINE_LENGTH) ?? '';
    return codeLine(this.hidesReturns ? text.replace(/\r$/, '') : text);
  }

  /** A few lines at a time, from the last that starts at the margin, which is seldom inside a string or comment. */
  private colored(index: number): Line {
    if (!this.syntax.has(index)) {
      const start = index - (index % CHUNK_LINES);
      let first = start;
      while (first > Math.max(0, start - MAX_LEAD_IN) && !/^[\w/#<@]/.test(this.lines[first]?.text ?? '')) first--;
      const run = Array.from({ length: start + CHUNK_LINES - first }, (_, offset) => first + offset).filter(
        (at) => (this.lines[at]?.sign ?? '-') !== '-',
      );
      const result = highlight(
        this.name,
        run.map((at) => this.text(at)),
      );
      if (this.syntax.size > 2000) this.syntax.clear();
      for (const [offset, at] of run.entries()) if (at >= start) this.syntax.set(at, result[offset] ?? []);
    }
    return this.syntax.get(index) ?? [];
  }
}
