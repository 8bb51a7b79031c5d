import type { Screen } from '../../mux/tmux/panes.ts';

interface Row {
  text: string;
  /** The characters that are not dim, with a space in place of each that is. */
  bright: string;
}

const ESCAPE = /(\x1b\[[\d;:]*m|\x1b\].*?(?:\x1b\\|\x07)|[\x0e\x0f])/;
const COLOUR = /\x1b\[(?:3[0-8]|9[0-7])[;m]/;

// Output is indented, so only the box itself has these in the first column. The space is a no-break one.
const PROMPT = /^[❯!]\u00a0/;
const BOTTOM_RULE = /^─{8,}$/;
// A session's name is set into the top rule, and in a narrow pane takes all but its end.
const TOP_RULE = /^(?:─| \S).*─$/;
// A tall draft scrolls, prompt and all, and its rules count the lines out of sight.
const SCROLLED_RULE = /^─+ [↑↓] \d+ more /;
const TEXT_COLUMN = 2;

/** Shown only while nothing is typed. */
const EMPTY_BOX_HINT = /(?:^ +|· )(?:\? for shortcuts|esc to interrupt)/;

/**
 * Whether a message can be pasted now. Claude Code keeps the terminal's cursor on whatever has the
 * keyboard, so a box without the cursor in it counts as hidden.
 *
 * Two things cannot be seen: spaces to the right of the caret, and that a killed process left its box behind.
 */
export function readInputBox({ lines, cursor }: Screen): 'empty' | 'draft' | 'hidden' {
  const rows = readRows(lines);
  const first = rows.findLastIndex((row, y) => y <= cursor.y && /^\S/.test(row.text));
  const end = rows.findIndex((row, y) => y > cursor.y && /^\S/.test(row.text));
  if ([first, end].some((y) => SCROLLED_RULE.test(rows[y]?.text ?? ''))) return 'draft';

  const prompt = rows[first];
  const framed = TOP_RULE.test(rows[first - 1]?.text ?? '') && BOTTOM_RULE.test(rows[end]?.text ?? '');
  if (!prompt || !PROMPT.test(prompt.text) || !framed || cursor.x < TEXT_COLUMN) return 'hidden';
  if (prompt.text.startsWith('!') || cursor.x > TEXT_COLUMN || end > first + 1) return 'draft';

  const content = prompt.text.slice(TEXT_COLUMN);
  if (!content) return 'empty';
  // While a subagent is on view, the box writes to it.
  if (content.startsWith('Message @')) return 'hidden';
  // A placeholder is dim, except for the character under the caret.
  const [, ...afterCaret] = prompt.bright.slice(TEXT_COLUMN);
  if (afterCaret.length > 0 && afterCaret.every((character) => character === ' ')) return 'empty';
  if (lines.some((line) => COLOUR.test(line))) return 'draft';
  // NO_COLOR turns off dimming too, which leaves only the footer to tell by.
  return rows.slice(end + 1).some((row) => EMPTY_BOX_HINT.test(row.text)) ? 'empty' : 'hidden';
}

/** Which question, if any, holds up a Claude Code that has not yet started its session. */
export function readStartupDialog(lines: string[]): 'trust' | 'other' | null {
  const rows = readRows(lines).map((row) => row.text);
  // Every dialog has an indented pointer at its chosen option; the input box and shell prompts are not indented.
  const chosen = rows.findLastIndex((row) => /^ +❯ \S/.test(row));
  const below = rows.slice(chosen);
  // An answered dialog may stay on the screen, above whatever came next.
  if (chosen < 0 || below.some((row) => /^\S/.test(row))) return null;
  // The options, since a short pane loses the title; joined, since a narrow one wraps them.
  const words = below.join(' ').replace(/\s+/g, ' ');
  if (words.includes('Yes, I trust this')) return 'trust';
  return /\b(?:enter|esc|space) to \w/i.test(words) ? 'other' : null;
}

function readRows(lines: string[]): Row[] {
  // tmux writes only changes of style, so it carries over from line to line.
  let dim = false;
  return lines.map((line) => {
    let text = '';
    let bright = '';
    for (const [index, part] of line.split(ESCAPE).entries()) {
      if (index % 2 === 0) {
        text += part;
        bright += dim ? ' '.repeat(part.length) : part;
      } else if (part.startsWith('\x1b[')) {
        dim = isDimAfter(part, dim);
      }
    }
    text = text.replace(/ +$/, '');
    return { text, bright: bright.slice(0, text.length) };
  });
}

function isDimAfter(sequence: string, wasDim: boolean): boolean {
  // A colour's own numbers are not attributes.
  const codes = sequence.slice(2, -1).replace(/\b[345]8;(?:5;\d+|2;\d+;\d+;\d+)/g, 'colour');
  const last = codes.split(';').findLast((code) => ['', '0', '2', '22'].includes(code));
  return last === undefined ? wasDim : last === '2';
}
