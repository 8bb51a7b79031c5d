import { BoughError } from '../../core/errors.ts';
import { type Answer, joinChoices, type Question } from '../../core/requests.ts';
import { plural } from '../../core/text.ts';
import type { Entry } from './entries.ts';

function optionNamed({ options }: Question, word: string): string | undefined {
  const labels = options.map(({ label }) => label);
  const byName = labels.find((label) => label.toLowerCase() === word.trim().toLowerCase());
  // Among options such as "1", "5" and "10", a 2 is not the second.
  const isPosition = /^\s*\d+\s*$/.test(word) && !labels.some((label) => /^\d/.test(label));
  return byName ?? (isPosition ? labels[Number(word) - 1] : undefined);
}

/** Options go by their label or number. Anything else is the person's own words. */
function replyTo(question: Question, text: string): string {
  const several = question.multiSelect ? text.split(',').map((word) => optionNamed(question, word)) : [undefined];
  const chosen = several.every((label) => label !== undefined) ? joinChoices([...new Set(several)]) : undefined;
  return optionNamed(question, text) ?? chosen ?? text;
}

/** What the words after `bough answer <request>` mean for this request. */
export function answerFrom({ questions }: Entry, words: string[], always: boolean): Answer {
  const [first = '', ...rest] = words;
  const verb = questions[0] && optionNamed(questions[0], first) ? '' : first.toLowerCase();
  if (always && verb !== 'allow') throw new BoughError('--always goes only with allow.', 'usage');
  if (verb === 'allow' && rest.length) {
    throw new BoughError('Nothing can follow allow; put a reason for denying in quotes.', 'usage');
  }
  if (verb === 'allow') return { type: 'allow', always };
  if (verb === 'deny') return { type: 'deny', reason: rest.join(' ') };
  if (!questions.length) return { type: 'deny', reason: words.join(' ') };
  const texts = questions.length === 1 ? [words.join(' ')] : words;
  return { type: 'reply', replies: texts.map((text, at) => (questions[at] ? replyTo(questions[at], text) : text)) };
}

/** Throws unless the answer fits the request. */
export function checkAnswer({ questions, always }: Entry, answer: Answer): void {
  if (answer.type === 'deny') return;
  const replies = answer.type === 'reply' ? answer.replies : [];
  if (answer.type === 'reply' && !questions.length) throw new BoughError('That is not a question; allow or deny it.');
  if (replies.length !== questions.length || replies.some((reply) => !reply.trim())) {
    const each = questions.length > 1 ? ' for each' : '';
    throw new BoughError(`It asks ${plural(questions.length, 'question')}; give an option or your own words${each}.`);
  }
  if (answer.type === 'allow' && answer.always && !always) {
    throw new BoughError('The agent offers no rule that would stop it asking again; allow it once.');
  }
}
