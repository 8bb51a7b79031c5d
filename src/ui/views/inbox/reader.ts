import { COLORS } from '../../../core/styled.ts';
import type { ListedEntry } from '../../../features/inbox/operations.ts';
import { contentLines, textLines } from './content.ts';
import { Form, type Row } from './form.ts';

/** One request on screen: how far it is scrolled, and what has been chosen so far. */
export class Reader {
  readonly entry: ListedEntry;
  readonly form: Form;
  private top = 0;
  private height = 1;
  private columns = 0;
  private rows: Row[] = [];
  private unread: Iterator<Row> | null = null;

  constructor(entry: ListedEntry) {
    this.entry = entry;
    this.form = new Form(entry.questions);
  }

  get hasMore(): boolean {
    return this.rows.length > this.top + this.height;
  }

  scroll(step: number): void {
    this.top = Math.max(0, this.top + step);
  }

  page(direction: 1 | -1): void {
    this.scroll(direction * Math.max(1, this.height - 1));
  }

  /** Changes the form, and lays the request out anew. */
  edit(change: (form: Form) => void): void {
    const { question } = this.form;
    change(this.form);
    if (question !== this.form.question) this.top = 0;
    this.unread = null;
  }

  window(height: number, columns: number): Row[] {
    if (height <= 0) return [];
    if (!this.unread || columns !== this.columns) [this.rows, this.unread] = [[], this.layOut(columns)];
    [this.height, this.columns] = [height, columns];
    while (!this.hasMore) {
      const { done, value } = this.unread.next();
      if (done) break;
      this.rows.push(value);
    }
    this.top = Math.max(0, Math.min(this.top, this.rows.length - height));
    return this.rows.slice(this.top, this.top + height);
  }

  private *layOut(columns: number): Generator<Row> {
    const { content, always, elsewhere } = this.entry;
    for (const line of contentLines(content, columns)) yield { line };
    yield* this.form.rows(columns);
    const note = elsewhere ? `${elsewhere} Answer it in its pane.` : always && `Not asking again allows ${always}`;
    if (note) for (const line of textLines(`\n${note}`, columns, { fg: COLORS.cyan })) yield { line };
  }
}
