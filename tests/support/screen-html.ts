import xterm, { type IBufferCell, type IUnicodeVersionProvider } from '@xterm/headless';
import { eastAsianWidth } from 'get-east-asian-width';
import type { Size } from './tmux-server.ts';

export type Theme = 'dark' | 'light';

interface Palette {
  foreground: string;
  background: string;
  ansi: string[];
}

const PALETTES: Record<Theme, Palette> = {
  dark: {
    foreground: '#d5d9e0',
    background: '#181b21',
    ansi: `#181b21 #ec7279 #98c379 #e5c07b #61afef #c68aee #56b6c2 #c5cad3
           #6b7385 #ff8b92 #b1dc92 #f5d595 #85c4ff #dba6ff #79d2dd #ffffff`.split(/\s+/),
  },
  light: {
    foreground: '#24292f',
    background: '#fcfcfa',
    ansi: `#24292f #c9303c #2c8440 #9a6700 #1f66cc #8250df #1b7c83 #d0d4da
           #737b86 #e04a55 #379a4e #b57d0a #3b82e6 #9a6cf0 #2a97a0 #ffffff`.split(/\s+/),
  },
};

const WIDTH = 9;
const HEIGHT = 19;
const MARGIN = 14;

/** Fonts leave gaps between cells, so these are drawn: the arms up, right, down and left, 1 light and 2 heavy. */
const LINES: Record<string, string> = Object.fromEntries(
  `─0101 │1010 ┌0110 ┐0011 └1100 ┘1001 ├1110 ┤1011 ┬0111 ┴1101 ┼1111 ╭0110 ╮0011 ╰1100 ╯1001
   ━0202 ┃2020 ┏0220 ┓0022 ┗2200 ┛2002 ┣2220 ┫2022 ┳0222 ┻2202 ╋2222 ╴0001 ╵1000 ╶0100 ╷0010`
    .split(/\s+/)
    .map((entry) => [entry[0], entry.slice(1)]),
);

/** Which quarters are filled: 1 upper left, 2 upper right, 4 lower left, 8 lower right. */
const QUARTERS = ' ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█';

/** xterm's own table predates wide emoji, and would shift the rest of their row. */
const WIDTHS: IUnicodeVersionProvider = {
  version: 'current',
  wcwidth: (code) => (/[\p{Mn}\p{Me}\p{Cf}]/u.test(String.fromCodePoint(code)) ? 0 : eastAsianWidth(code)),
  charProperties(code, preceding) {
    const width = this.wcwidth(code);
    // Bits 1 and 2 hold the width; bit 0 joins the character to the one before.
    return width === 0 && preceding ? preceding | 1 : width << 1;
  },
};

export function pixelSize({ cols, rows }: Size): { width: number; height: number } {
  return { width: cols * WIDTH + 2 * MARGIN, height: rows * HEIGHT + 2 * MARGIN };
}

/** A page that places every cell by itself, so that no fallback font can push its neighbours. */
export async function screenHtml(ansi: string, { cols, rows, theme }: Size & { theme: Theme }): Promise<string> {
  const terminal = new xterm.Terminal({ cols, rows, convertEol: true, allowProposedApi: true });
  terminal.unicode.register(WIDTHS);
  terminal.unicode.activeVersion = WIDTHS.version;
  // tmux shifts to the second character set for line drawing.
  await new Promise<void>((done) => terminal.write(`\x1b)0${ansi.split('\n').slice(0, rows).join('\n')}`, done));

  const palette = PALETTES[theme];
  const backgrounds: string[] = [];
  const glyphs: string[] = [];
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < cols; x++) {
      const cell = terminal.buffer.active.getLine(y)?.getCell(x);
      if (!cell?.getWidth()) continue;
      const ink = cell.isFgDefault() ? palette.foreground : colour(cell.getFgColor(), cell.isFgRGB(), palette);
      const paper = cell.isBgDefault() ? palette.background : colour(cell.getBgColor(), cell.isBgRGB(), palette);
      const [front, back] = cell.isInverse() ? [paper, ink] : [ink, paper];
      const place = `transform="translate(${MARGIN + x * WIDTH} ${MARGIN + y * HEIGHT})"`;
      backgrounds.push(`<g ${place} fill="${back}">${rect(0, 0, cell.getWidth() * WIDTH, HEIGHT)}</g>`);
      glyphs.push(
        `<g ${place} fill="${front}" color="${front}" opacity="${cell.isDim() ? 0.58 : 1}">${draw(cell)}</g>`,
      );
    }
  }
  terminal.dispose();

  const { width, height } = pixelSize({ cols, rows });
  return `<!doctype html><meta charset="utf-8"><style>
    body { margin: 0; background: ${palette.background} }
    svg { display: block; font: 15px 'DejaVu Sans Mono', Menlo, 'Noto Sans Mono CJK SC', monospace; text-anchor: middle }
    rect { shape-rendering: crispEdges }
  </style><svg width="${width}" height="${height}">${backgrounds.join('')}${glyphs.join('')}</svg>`;
}

function colour(value: number, isRgb: boolean, palette: Palette): string {
  if (isRgb) return `#${value.toString(16).padStart(6, '0')}`;
  if (value < 16) return palette.ansi[value] ?? palette.foreground;
  if (value >= 232) return `rgb(${Array(3).fill(8 + (value - 232) * 10)})`;
  const steps = [36, 6, 1].map((unit) => Math.floor((value - 16) / unit) % 6);
  return `rgb(${steps.map((step) => step && 55 + step * 40)})`;
}

function rect(x: number, y: number, width: number, height: number): string {
  return `<rect x="${x}" y="${y}" width="${width}" height="${height}"/>`;
}

function draw(cell: IBufferCell): string {
  const width = cell.getWidth() * WIDTH;
  const rules =
    (cell.isUnderline() ? rect(0, 16, width, 1) : '') + (cell.isStrikethrough() ? rect(0, 9, width, 1) : '');
  const character = cell.getChars().trim();
  if (!character || cell.isInvisible()) return rules;
  const style = `${cell.isBold() ? 'font-weight="bold"' : ''} ${cell.isItalic() ? 'font-style="italic"' : ''}`;
  const escaped = character.replace('&', '&amp;').replace('<', '&lt;');
  return (
    rules +
    (drawLine(character) ?? drawBlock(character) ?? `<text x="${width / 2}" y="14.5" ${style}>${escaped}</text>`)
  );
}

function drawLine(character: string): string | undefined {
  const arms = LINES[character];
  if (!arms) return undefined;
  const [x, y] = [WIDTH / 2, HEIGHT / 2];
  const ends = [`${x} 0`, `${WIDTH} ${y}`, `${x} ${HEIGHT}`, `0 ${y}`].filter((_, side) => arms[side] !== '0');
  const rounded = '╭╮╰╯'.includes(character);
  const path = rounded
    ? `M${ends[0]}Q${x} ${y} ${ends[1]}`
    : `M${ends[0]}${ends.map((end) => `L${x} ${y}L${end}`).join('')}`;
  return `<path d="${path}" fill="none" stroke="currentColor" stroke-width="${arms.includes('2') ? 2 : 1}"/>`;
}

function drawBlock(character: string): string | undefined {
  // Claude Code's footer has it, and often only an emoji font does.
  if (character === '⏸') return rect(1, 5, 2, 9) + rect(5, 5, 2, 9);
  const lower = ('▁▂▃▄▅▆▇'.indexOf(character) + 1) / 8;
  if (lower) return rect(0, HEIGHT * (1 - lower), WIDTH, HEIGHT * lower);
  const left = ('▏▎▍▌▋▊▉'.indexOf(character) + 1) / 8;
  if (left) return rect(0, 0, WIDTH * left, HEIGHT);
  const filled = QUARTERS.indexOf(character);
  if (filled < 0) return undefined;
  return [0, 1, 2, 3]
    .filter((quarter) => filled & (1 << quarter))
    .map((quarter) => rect(((quarter & 1) * WIDTH) / 2, ((quarter >> 1) * HEIGHT) / 2, WIDTH / 2, HEIGHT / 2))
    .join('');
}
