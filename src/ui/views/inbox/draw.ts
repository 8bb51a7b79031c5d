import { COLORS, DIM, fit, type Line, span, spread } from '../../../core/styled.ts';
import { age, pad } from '../../../core/text.ts';
import { hintLine } from '../../kit/bindings.ts';
import { cursorBar } from '../../kit/list.ts';
import type { Host } from '../../kit/view.ts';
import type { Item } from './cursor.ts';
import type { Reader } from './reader.ts';

const KIND_WIDTH = 'permission'.length;
const TITLE_SHARE = 0.28;

export const EMPTY_LINES: Line[] = [
  [],
  [span(' Nothing is waiting for you.')],
  [span(' Permission requests, questions and plans appear here as agents ask.', DIM)],
];

export function entryLine({ entry, isGone }: Item, isSelected: boolean, columns: number): Line {
  const { title, kind, summary, since, elsewhere } = entry;
  const mark = isGone ? span('·', DIM) : span(elsewhere ? '→' : '!', { fg: COLORS.yellow, bold: true });
  const left = [
    ...[cursorBar(isSelected), mark, span(' ')],
    ...fit([span(title, { bold: isSelected, dim: isGone })], Math.min(32, Math.floor(columns * TITLE_SHARE))),
    span(`  ${pad(kind, KIND_WIDTH)}  `, DIM),
    span(summary, isGone ? DIM : undefined),
  ];
  return spread(left, [span(`${age(Date.now() - since)} `, DIM)], columns);
}

function answerHints({ entry, form }: Reader, key: Host['keyFor']): [string, string][] {
  if (entry.elsewhere) return [[key('open'), 'jump to it']];
  const { question } = form;
  const isPlan = entry.kind === 'plan';
  const hints: ([string, string] | false)[] = question
    ? [
        [`1-${question.options.length}`, question.multiSelect ? 'tick' : 'choose'],
        form.ticked.size > 0 && [key('confirm'), form.isLast ? 'send' : 'go on'],
        [key('reply'), 'own words'],
        form.replies.length > 0 && [key('back'), 'back'],
        [key('deny'), 'decline'],
      ]
    : [
        [key('allow'), isPlan ? 'approve' : 'allow'],
        !!entry.always && [key('always'), "and don't ask again"],
        [key('deny'), isPlan ? 'reject' : 'deny'],
        [key('reply'), isPlan ? 'ask for changes' : 'deny with a reason'],
      ];
  return hints.filter((hint) => hint !== false);
}

/** The keys that answer the selected request, once they do. */
export function answerLine(host: Host, item: Item, reader: Reader, isReady: boolean, columns: number): Line {
  const gone = [span(` No longer waiting. Press ${host.keyFor('down')} to go on.`, { fg: COLORS.yellow })];
  const hints = isReady ? hintLine(answerHints(reader, (action) => host.keyFor(action))) : [];
  const more = reader.hasMore ? [span('↓ more ', { fg: COLORS.yellow, bold: true })] : [];
  return spread(item.isGone ? gone : hints, more, columns);
}
