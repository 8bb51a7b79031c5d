import blessed from 'blessed';
import { type Line, type Style, span } from '../../core/styled.ts';

/** blessed has no true colour; this finds the nearest of its 256. */
const nearestColor = (blessed as unknown as { colors: { match(rgb: number[]): number } }).colors.match;

const SWITCHES: Record<number, Style> = {
  ...{ 1: { bold: true }, 2: { dim: true }, 4: { underline: true }, 7: { inverse: true } },
  ...{ 22: { bold: false, dim: false }, 24: { underline: false }, 27: { inverse: false } },
  ...{ 39: { fg: undefined }, 49: { bg: undefined } },
};

function applyCodes(style: Style, parameters: string): Style {
  const codes = parameters.split(';').map((code) => Number.parseInt(code, 10) || 0);
  let next = style;
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const layer = Math.floor(code / 10) % 2 ? 'fg' : 'bg';
    if (code === 38 || code === 48 || code === 58) {
      const color = codes.shift() === 5 ? codes.shift() : nearestColor(codes.splice(0, 3));
      if (code !== 58) next = { ...next, [layer]: (color ?? 0) & 0xff };
    } else if (/^(3|4|9|10)[0-7]$/.test(String(code))) next = { ...next, [layer]: (code % 10) + (code >= 90 ? 8 : 0) };
    else next = code ? { ...next, ...SWITCHES[code] } : {};
  }
  return next;
}

/** A captured screen as styled lines. Only colours and emphasis survive. */
export function parseScreen(rows: string[]): Line[] {
  let style: Style = {};
  return rows.map((row) =>
    row.split(/\x1b\[([\d;:]*)m/).flatMap((part, index) => {
      if (index % 2) style = applyCodes(style, part);
      return index % 2 || !part ? [] : [span(part, style)];
    }),
  );
}
