import { encode } from 'uqr';
import type { Line, Style } from './styled.ts';

/** A camera needs dark on light, whatever the terminal's theme. */
const WHITE_ON_BLACK: Style = { fg: 231, bg: 16 };

/** A QR code, two modules to a cell. */
export function qrLines(text: string): Line[] {
  const { data } = encode(text, { ecc: 'L', border: 2 });
  return data.flatMap((upper, y) => {
    if (y % 2) return [];
    const cells = upper.map((isDark, x) => '█▄▀ '[Number(isDark) + 2 * Number(data[y + 1]?.[x] ?? false)]);
    return [[{ text: cells.join(''), style: WHITE_ON_BLACK }]];
  });
}
