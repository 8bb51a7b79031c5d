import { BoughError } from '../../core/errors.ts';

const START = '# >>> bough >>> (bough setup rewrites this block, and bough setup --undo removes it)';
const END = '# <<< bough <<<';
const MARKERS = /^# (?:>>> bough >>>|<<< bough <<<).*/gm;

/** A file's text, parted around the lines that setup owns. */
export interface Parted {
  before: string;
  /** Null if there is no block, and then `before` is the whole text. */
  lines: string[] | null;
  after: string;
}

export function partText(text: string, file: string): Parted {
  const [start, end, ...more] = text.matchAll(MARKERS);
  if (!start) return { before: text, lines: null, after: '' };
  if (!end || more.length || !start[0].includes('>>>') || !end[0].includes('<<<')) {
    throw new BoughError(`${file} should have one "# >>> bough >>>" line and one "${END}" after it; mend it by hand.`);
  }
  return {
    before: text.slice(0, start.index),
    lines: text.slice(start.index, end.index).split('\n').slice(1, -1),
    after: text.slice(end.index + end[0].length + 1),
  };
}

/**
 * The text with its block set to `lines`, or removed if there are none. Null stands for no file.
 * A block comes after a newline of its own in any file that was there before, which is how removal knows
 * whether to delete the file, and gives back a last line that had no newline.
 */
export function withBlock(text: string | null, lines: string[], file: string): string | null {
  const { before, lines: old, after } = partText(text ?? '', file);
  const block = [START, ...lines, END, ''].join('\n');
  if (!old) return lines.length ? (text === null ? block : `${text}\n${block}`) : text;
  if (lines.length) return before + block + after;
  if (!before && !after) return null;
  const isNewlineSpare = !after || /(^|\n)\n$/.test(before);
  return (isNewlineSpare ? before.slice(0, -1) : before) + after;
}
