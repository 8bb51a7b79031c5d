import type { Snippet } from '../../../core/history.ts';
import { displayable } from '../../../core/text.ts';
import { folded } from './text.ts';

const LEAD = 30;
const LENGTH = 200;

/** The text around the first match, with every match in it marked. `terms` are folded. */
export function snippetOf(whole: string, terms: string[]): Snippet {
  const lower = folded(whole);
  const asTyped = lower.indexOf(terms.join(' '));
  const first = asTyped >= 0 ? asTyped : Math.min(...terms.map((term) => lower.indexOf(term)));
  const start = Math.max(0, first - LEAD);
  const end = start + Math.max(LENGTH, LEAD + terms.join(' ').length);
  const middle = displayable(whole.slice(start, end)).replace(/ +/g, ' ').trim();
  const text = `${start ? '…' : ''}${middle}${end < whole.length ? '…' : ''}`;

  const shown = folded(text);
  const matches: Snippet['ranges'] = [];
  for (const term of terms.map(displayable).filter(Boolean)) {
    for (let at = shown.indexOf(term); at >= 0; at = shown.indexOf(term, at + term.length))
      matches.push([at, at + term.length]);
  }
  const ranges: Snippet['ranges'] = [];
  for (const match of matches.sort((a, b) => a[0] - b[0])) {
    const last = ranges.at(-1);
    if (last && match[0] <= last[1]) last[1] = Math.max(last[1], match[1]);
    else ranges.push(match);
  }
  return { text, ranges };
}
