import { joinChoices, type Question } from '../../../core/requests.ts';
import { BOLD, COLORS, DIM, type Line, span } from '../../../core/styled.ts';
import { textLines } from './content.ts';

/** A line of a request, and the option that a click on it picks. */
export interface Row {
  line: Line;
  option?: number;
}

/** The person's way through a request's questions, one at a time. */
export class Form {
  readonly replies: string[] = [];
  readonly ticked = new Set<number>();
  private readonly questions: Question[];

  constructor(questions: Question[]) {
    this.questions = questions;
  }

  get question(): Question | undefined {
    return this.questions[this.replies.length];
  }

  get isLast(): boolean {
    return this.replies.length === this.questions.length - 1;
  }

  tick(option: number): void {
    if (!this.ticked.delete(option)) this.ticked.add(option);
  }

  /** The ticked options, and any words of the person's own. */
  reply(words?: string): string {
    const labels = this.question?.options.filter((_, at) => this.ticked.has(at)).map(({ label }) => label) ?? [];
    return joinChoices(words ? [...labels, words] : labels);
  }

  advance(reply: string): void {
    this.replies.push(reply);
    this.ticked.clear();
  }

  back(): void {
    this.replies.pop();
    this.ticked.clear();
  }

  *rows(columns: number): Generator<Row> {
    const { question, questions, replies } = this;
    if (!question) return;
    for (const [at, reply] of replies.entries()) {
      yield { line: [span(`${questions[at]?.header || questions[at]?.question}: `, DIM), span(reply)] };
    }
    if (questions.length > 1) {
      yield { line: [span(`Question ${replies.length + 1} of ${questions.length}  ${question.header}`, DIM)] };
    }
    for (const line of textLines(question.question, columns, BOLD)) yield { line };
    yield { line: [] };
    for (const [option, { label, description, preview }] of question.options.entries()) {
      const box = question.multiSelect ? (this.ticked.has(option) ? '[x] ' : '[ ] ') : '';
      const lead = `${option + 1}  ${box}`;
      const room = columns - lead.length;
      const details = [description, preview].flatMap((text) => (text ? [...textLines(text, room, DIM)] : []));
      for (const [at, line] of [...textLines(label, room), ...details].entries()) {
        yield { line: [span(at ? ' '.repeat(lead.length) : lead, { fg: COLORS.cyan }), ...line], option };
      }
    }
  }
}
