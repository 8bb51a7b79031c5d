import { literalPattern } from '../../core/search.ts';
import { COLORS, type Line, type Style } from '../../core/styled.ts';
import { codeLine } from '../../core/text.ts';

const MATCH: Style = { fg: COLORS.yellow, inverse: true };

/** Gives stretches of a line another style, across its spans. `edges` are their starts and ends, in order. */
export function restyled(line: Line, edges: number[], marked: Style): Line {
  if (!edges.length) return line;
  let [offset, passed] = [0, 0];
  return line.flatMap(({ text, style }) => {
    const parts: Line = [];
    for (const start = offset; offset < start + text.length; ) {
      while ((edges[passed] ?? Infinity) <= offset) passed++;
      const stop = Math.min(start + text.length, edges[passed] ?? Infinity);
      parts.push({ text: text.slice(offset - start, stop - start), style: passed % 2 ? marked : style });
      offset = stop;
    }
    return parts;
  });
}

/** Picks out what was searched for. */
export function withMatches(line: Line, query: string): Line {
  if (!query) return line;
  const whole = line.map(({ text }) => text).join('');
  const hits = [...whole.matchAll(literalPattern(codeLine(query)))];
  const edges = hits.flatMap(({ 0: hit, index }) => [index, index + hit.length]);
  return restyled(line, edges, MATCH);
}
