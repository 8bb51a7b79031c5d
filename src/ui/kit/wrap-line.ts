import { type Line, lineWidth, type Style } from '../../core/styled.ts';
import { cellWidth } from '../../core/text.ts';

interface Cell {
  character: string;
  style: Style | undefined;
}

function spansOf(cells: Cell[]): Line {
  const line: Line = [];
  for (const { character, style } of cells) {
    const last = line.at(-1);
    if (last && last.style === style) last.text += character;
    else line.push({ text: character, style });
  }
  return line;
}

/** Breaks a styled line into rows of at most `width` cells: at spaces and wide characters, or for code anywhere. */
export function wrapLine(line: Line, width: number, breaks: 'words' | 'anywhere' = 'words'): Line[] {
  if (lineWidth(line) <= width) return [line];
  const rows: Line[] = [];
  let row: Cell[] = [];
  let [used, wordStart, wordWidth] = [0, 0, 0];
  for (const { text, style } of line) {
    for (const character of text) {
      const size = cellWidth(character);
      const isGap = breaks === 'words' && character === ' ';
      if (isGap || size === 2 || breaks === 'anywhere') [wordStart, wordWidth] = [row.length, 0];
      if (used && size && used + size > width) {
        const word = wordWidth < used ? row.splice(wordStart) : [];
        while (breaks === 'words' && row.at(-1)?.character === ' ') row.pop();
        rows.push(spansOf(row));
        used = word.length ? wordWidth : 0;
        [row, wordStart, wordWidth] = [word, 0, used];
      }
      if (isGap && !row.length && rows.length) continue;
      row.push({ character, style });
      used += size;
      wordWidth += size;
      if (isGap) [wordStart, wordWidth] = [row.length, 0];
    }
  }
  return row.length || !rows.length ? [...rows, spansOf(row)] : rows;
}
