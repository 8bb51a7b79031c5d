import { setImmediate as nextTurn } from 'node:timers/promises';
import type { IndexStage } from '../../../core/history.ts';
import type { Catalog, Entry } from './catalog.ts';
import type { FromIndexer, Question } from './protocol.ts';
import { search } from './search.ts';
import { sessionsOf } from './sessions.ts';
import { spendingIn } from './spending.ts';
import { indexSomeText } from './text.ts';
import { catchUpUsage } from './usage-reader.ts';

const REPORT_EVERY_MS = 400;
/** A search that would rather not wait does wait for this much, which takes a moment. */
const SMALL_BACKLOG_BYTES = 1024 * 1024;

type Stage = Exclude<IndexStage, 'sessions'>;

export interface Surroundings {
  /** What its threads run. Without one, it starts none. */
  program: string | null;
  send(message: FromIndexer): void;
  /** Called before work that is long, or that nobody waits for. */
  lowerPriority(): void;
}

/** Answers each question as soon as enough has been read, and reads on in between. */
export class Indexer {
  private readonly catalog: Catalog;
  private readonly surroundings: Surroundings;
  private readonly spending: ReturnType<typeof spendingIn>;
  private readonly waiting = new Map<number, Question>();
  /** Someone who only asks for usage never pays for the text. */
  private wantsText = false;
  private working: Promise<void> | null = null;
  private reportedAt = 0;
  private hasReported = false;

  constructor(catalog: Catalog, surroundings: Surroundings) {
    this.catalog = catalog;
    this.surroundings = surroundings;
    this.spending = spendingIn(catalog);
  }

  /** Resolves when nothing is left to read. The answer is sent as early as it can be. */
  ask(question: Question): Promise<void> {
    if (!this.working) this.reportedAt = performance.now();
    this.catalog.refresh(question.sources, (fraction) => this.report('sessions', () => fraction));
    this.wantsText ||= question.topic !== 'usage';
    this.waiting.set(question.id, question);
    this.answer();
    this.working ??= this.work();
    return this.working;
  }

  cancel(id: number): void {
    this.waiting.delete(id);
  }

  private async work(): Promise<void> {
    for (;;) {
      await nextTurn();
      const stage = this.behind('usage').length || !this.wantsText ? 'usage' : 'text';
      const entries = this.behind(stage);
      if (!entries.length) break;
      if (stage === 'text' || !this.waiting.size) this.surroundings.lowerPriority();
      const report = (): void => this.report(stage, () => this.fractionOf(stage));
      if (stage === 'usage') await catchUpUsage(this.catalog, entries, this.surroundings.program, report);
      else indexSomeText(this.catalog, entries);
      report();
      this.answer();
    }
    this.working = null;
    if (this.hasReported) this.surroundings.send({ progress: null });
    this.hasReported = false;
  }

  private behind(stage: Stage): Entry[] {
    return this.catalog.all().filter((entry) => entry[stage].size < entry.size);
  }

  private backlog(stage: Stage): number {
    return this.behind(stage).reduce((sum, entry) => sum + entry.size - entry[stage].offset, 0);
  }

  private fractionOf(stage: Stage): number {
    return 1 - this.backlog(stage) / this.catalog.all().reduce((sum, entry) => sum + entry.size, 1);
  }

  /** Work that is soon over is never reported. */
  private report(stage: IndexStage, fraction: () => number): void {
    if (performance.now() - this.reportedAt < REPORT_EVERY_MS) return;
    this.reportedAt = performance.now();
    this.hasReported = true;
    this.surroundings.send({ progress: { stage, fraction: fraction() } });
  }

  private answer(): void {
    for (const question of this.waiting.values()) {
      const answer = this.answerTo(question);
      if (!answer) continue;
      this.waiting.delete(question.id);
      this.surroundings.send({ id: question.id, answer });
    }
  }

  /** Null while it has to wait. */
  private answerTo({ topic, input }: Question): object | null {
    if (topic === 'sessions') return sessionsOf(this.catalog.all());
    if (topic === 'usage') return this.backlog('usage') ? null : this.spending(input.timeZone);
    const backlog = this.backlog('text');
    const isReady = !backlog || (input.isPartial && backlog > SMALL_BACKLOG_BYTES);
    return isReady ? search(this.catalog, input) : null;
  }
}
