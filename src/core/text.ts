import { eastAsianWidth } from 'get-east-asian-width';

const PLAIN_ASCII = /^[\x20-\x7e]*$/;
const ESCAPE_SEQUENCES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^X][^\x07\x1b]*(?:\x07|\x1b\\)/g;
// Terminals disagree on how wide a joined or modified emoji is, so only its first picture is drawn.
const EMOJI_TAILS = /\u200d\p{Extended_Pictographic}|\p{Emoji_Modifier}|\p{Variation_Selector}|\u20e3/gu;
// Marks, and the vowels and finals of Hangul that is spelled letter by letter, as macOS does in file names.
const ZERO_WIDTH = /^[\p{Mn}\p{Me}\u1160-\u11ff]/u;

/** Makes outside text safe to print: no escape sequences or control characters, save newline and tab. */
export function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCES, '').replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '');
}

/** Printable text on one line, made of characters whose width every terminal agrees on. */
export function displayable(text: string): string {
  if (PLAIN_ASCII.test(text)) return text;
  return printable(text)
    .replace(/[\n\t\u2028\u2029]/g, ' ')
    .replace(EMOJI_TAILS, '')
    .replace(/\p{Cf}|\p{Cs}/gu, '');
}

const TAB_STOP = 4;
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}\u2028\u2029]|\u20e3/gu;

function standIn(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x20) return String.fromCharCode(0x2400 + code);
  return code === 0x7f ? '␡' : `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
}

/** A line of a file as displayable text. What a terminal would obey or hide is spelled out, for a reviewer to see. */
export function codeLine(raw: string): string {
  if (PLAIN_ASCII.test(raw)) return raw;
  const parts = raw.split('\t').map((part) => part.replace(UNSEEN, standIn));
  const last = parts.pop() ?? '';
  return parts.map((part) => part + ' '.repeat(TAB_STOP - (widthOf(part) % TAB_STOP))).join('') + last;
}

/** The start of some text as a tidy one-line label of at most `limit` characters. */
export function excerpt(text: string, limit: number): string {
  const line = printable(text.trimStart().slice(0, limit * 8))
    .replace(/\s+/g, ' ')
    .trim();
  const characters = [...line];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join('')}…` : line;
}

/** Cells taken by the first code point of `character`. */
export function cellWidth(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x300) return 1;
  return ZERO_WIDTH.test(character) ? 0 : eastAsianWidth(code);
}

/** Cells taken by displayable text. */
export function widthOf(text: string): number {
  if (PLAIN_ASCII.test(text)) return text.length;
  let width = 0;
  for (const character of text) width += cellWidth(character);
  return width;
}

/** Displayable text of at most `width` cells, ending in an ellipsis if it was cut. */
export function truncate(raw: string, width: number): string {
  const text = displayable(raw.slice(0, Math.max(width, 0) * 16));
  if (widthOf(text) <= width) return text;
  let kept = '';
  let used = 1;
  for (const character of text) {
    used += cellWidth(character);
    if (used > width) break;
    kept += character;
  }
  return `${kept}…`;
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)));
}

/** Breaks text at spaces into displayable lines of at most `width` cells. */
export function wrap(text: string, width: number): string[] {
  return text.split('\n').flatMap((paragraph) => {
    const lines: string[] = [];
    let line = '';
    for (const character of displayable(paragraph)) {
      if (line && widthOf(line + character) > width) {
        const space = character === ' ' ? line.length : line.lastIndexOf(' ');
        lines.push(space > 0 ? line.slice(0, space) : line);
        line = space > 0 ? line.slice(space + 1) : '';
        if (character === ' ') continue;
      }
      line += character;
    }
    return [...lines, line];
  });
}

export function plural(count: number, noun: string, nouns: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** Names the first few items and counts the rest. */
export function someOf(items: string[], shown: number = 3): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** Whole minutes at the finest, so that a screen showing it is seldom redrawn. */
export function age(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

export function ago(time: number): string {
  const since = age(Date.now() - time);
  return since === 'now' ? 'just now' : `${since} ago`;
}
