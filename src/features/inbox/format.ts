import type { Terminal } from '../../core/operation.ts';
import type { Answer, Passage, Question } from '../../core/requests.ts';
import { DIM, span, table } from '../../core/styled.ts';
import { age, codeLine, excerpt } from '../../core/text.ts';
import type { ListedEntry } from './operations.ts';

export function formatEntries(entries: ListedEntry[], terminal: Terminal): string {
  const rows = entries.map(({ id, task, title, kind, since, summary, elsewhere }) => [
    [span(id)],
    [span(`${task ?? '-'} ${excerpt(title, 40)}`)],
    [span(kind)],
    [span(age(Date.now() - since), DIM)],
    [span(summary), span(elsewhere ? ' (answer in its pane)' : '', DIM)],
  ]);
  return table(rows, terminal);
}

function passageText(passage: Passage): string {
  return passage.type === 'diff' ? `${passage.path}\n${passage.patch}` : passage.text;
}

function questionText({ question, options, multiSelect }: Question): string {
  const lines = options.map(
    ({ label, description }, at) => `  ${at + 1}. ${label}${description && `: ${description}`}`,
  );
  return [`${question}${multiSelect ? ' (any number)' : ''}`, ...lines].join('\n');
}

/** One request in full. */
export function formatEntry({ content, questions, always, elsewhere }: ListedEntry): string {
  const parts = [...content.map(passageText), ...questions.map(questionText), always && `--always allows ${always}`];
  const text = [...parts, elsewhere].flatMap((part) => (part ? [part.trimEnd()] : [])).join('\n\n');
  return text.split('\n').map(codeLine).join('\n');
}

export function describeAnswer(answer: Answer): string {
  if (answer.type === 'reply') return `Answered: ${excerpt(answer.replies.join('; '), 200)}`;
  if (answer.type === 'deny') return answer.reason ? `Denied: ${excerpt(answer.reason, 200)}` : 'Denied.';
  return answer.always ? 'Allowed for the rest of the session.' : 'Allowed.';
}
