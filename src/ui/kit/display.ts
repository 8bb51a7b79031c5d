import { PassThrough, Writable } from 'node:stream';
import blessed from 'blessed';
import { fit, hyperlink, type Line, type Style } from '../../core/styled.ts';
import { cellWidth } from '../../core/text.ts';
import type { Picture, Size } from './view.ts';

type Cell = [attributes: number, character: string];

/** The parts of a blessed screen that its typings leave out. */
interface Internals {
  lines: (Cell[] & { dirty: boolean })[];
  /** What it takes the terminal to be showing. */
  olines: Cell[][];
  program: { flush(): void };
  enter(): void;
  leave(): void;
}

// blessed takes emoji for one cell wide, which shifts everything to their right.
(blessed as unknown as { unicode: { charWidth: typeof cellWidth } }).unicode.charWidth = (cell) =>
  cellWidth(cell[0] === '\x1b' ? cell.slice(cell.indexOf('\x1b\\') + 2) : cell);

const DEFAULT_COLOR = 0x1ff;
/** Clicks and the wheel in SGR form, bracketed paste, and modified keys such as Shift+Enter. */
const MODES_ON = '\x1b[?1000h\x1b[?1006h\x1b[?2004h\x1b[>4;1m';
const MODES_OFF = '\x1b[?1000l\x1b[?1006l\x1b[?2004l\x1b[>4m';

function hasLink(cells: Cell[]): boolean {
  return cells.some(([, character]) => character[0] === '\x1b');
}

/** A blessed screen on a stream. Pictures are put straight into its cells, so no text is ever parsed as markup. */
export class Display {
  private readonly screen: blessed.Widgets.Screen & Internals;
  private readonly terminal: Writable & Size;
  private readonly output: Writable;
  private readonly color: boolean;
  private pending = MODES_ON;
  private lastCursor = '';

  constructor(output: Writable, size: Size, color: boolean) {
    this.output = output;
    this.color = color;
    // Each frame leaves in one write, so that it is never seen half drawn.
    const collector = new Writable({
      decodeStrings: false,
      write: (chunk, _encoding, done) => {
        this.pending += chunk;
        done();
      },
    });
    this.terminal = Object.assign(collector, size, { isTTY: true });
    const options = { terminal: 'xterm-256color', fullUnicode: true, forceUnicode: true, useBCE: true };
    // Its typings have input and output the wrong way round.
    const streams = { input: new PassThrough(), output: this.terminal } as object;
    this.screen = blessed.screen({ ...options, ...streams }) as typeof this.screen;
  }

  get size(): Size {
    return { rows: this.terminal.rows, columns: this.terminal.columns };
  }

  resize(size: Size): void {
    Object.assign(this.terminal, size).emit('resize');
  }

  paint({ lines, cursor }: Picture): void {
    for (const [y, cells] of this.screen.lines.entries()) {
      const wanted = this.cellsOf(fit(lines[y] ?? [], cells.length));
      if (cells.every((cell, x) => cell[0] === wanted[x]?.[0] && cell[1] === wanted[x]?.[1])) continue;
      // blessed skips cells that look unchanged, which would leave part of a link pointing where it did before.
      if (hasLink(cells) || hasLink(wanted)) for (const shown of this.screen.olines[y] ?? []) shown[1] = '\0';
      for (const x of cells.keys()) cells[x] = wanted[x] ?? [this.attributesOf(), ' '];
      cells.dirty = true;
    }
    this.screen.render();
    this.screen.program.flush();
    const place = cursor ? `\x1b[${cursor.y + 1};${cursor.x + 1}H\x1b[?25h` : '\x1b[?25l';
    if (this.pending || place !== this.lastCursor) this.pending += place;
    this.lastCursor = place;
    this.flush();
  }

  /** Hands the terminal to another program. */
  suspend(): void {
    this.screen.program.flush();
    this.pending = '';
    this.output.write(`${MODES_OFF}\x1b[H\x1b[2J\x1b[?25h`);
  }

  /** An editor will have left the alternate screen, and changed what it likes. */
  resume(): void {
    this.screen.leave();
    this.screen.enter();
    this.pending += MODES_ON;
  }

  destroy(): void {
    this.screen.destroy();
    this.pending += MODES_OFF;
    this.flush();
  }

  private flush(): void {
    if (this.pending && this.output.writable) this.output.write(this.pending);
    this.pending = '';
  }

  /** A link's sequences ride in the first and last cells of its span. */
  private cellsOf(line: Line): Cell[] {
    const cells: Cell[] = [];
    for (const { text, style } of line) {
      const attributes = this.attributesOf(style);
      const start = cells.length;
      let last: Cell | undefined;
      for (const character of text) {
        const width = cellWidth(character);
        if (!width && last) last[1] += character;
        if (!width) continue;
        last = [attributes, character];
        cells.push(last);
        if (width === 2) cells.push([attributes, ' ']);
      }
      const first = cells[start];
      const link = hyperlink(style?.link);
      if (!link || !first || !last) continue;
      first[1] = link.open + first[1];
      last[1] += link.close;
    }
    return cells;
  }

  private attributesOf(style: Style = {}): number {
    // The bundler turns blessed's blink, 4, into dim.
    const flags = (style.bold ? 1 : 0) | (style.underline ? 2 : 0) | (style.dim ? 4 : 0) | (style.inverse ? 8 : 0);
    const { fg = DEFAULT_COLOR, bg = DEFAULT_COLOR } = this.color ? style : {};
    return (flags << 18) | (fg << 9) | bg;
  }
}
