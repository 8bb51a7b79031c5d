import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../core/errors.ts';
import type { Place } from '../../../features/projects/place.ts';
import { TextField } from '../../kit/text-field.ts';
import type { Host } from '../../kit/view.ts';
import { type Found, findByName } from './find-name.ts';
import type { FileTree } from './tree.ts';

export type SearchKind = 'name' | 'text';

/** Keys closer together than this start one git between them. */
const TYPING_MS = 40;
const MAX_QUERY_LENGTH = 500;

/** A search that follows what is typed. Each change cancels the one before. */
export class Search {
  readonly field = new TextField();
  kind: SearchKind | null = null;
  isTyping = false;
  isRunning = false;
  /** Null until something has been looked for. */
  found: (Found & { query: string; problem?: string }) | null = null;
  /** Resolves when the results are those of what has been typed. */
  settled: Promise<void> = Promise.resolve();
  private running = new AbortController();
  private readonly host: Host;
  private readonly tree: FileTree;
  private readonly place: () => Place;
  private readonly onResults: (isNewQuery: boolean) => void;

  constructor(host: Host, tree: FileTree, place: () => Place, onResults: (isNewQuery: boolean) => void) {
    this.host = host;
    this.tree = tree;
    this.place = place;
    this.onResults = onResults;
    this.field.onChange = () => this.run();
  }

  /** What has been typed carries over from one kind to the other. */
  begin(kind: SearchKind): void {
    this.isTyping = true;
    if (kind === this.kind) return;
    this.kind = kind;
    this.run();
  }

  end(): void {
    this.running.abort();
    this.field.text = '';
    this.kind = this.found = null;
    this.isTyping = this.isRunning = false;
  }

  run(isNewQuery: boolean = true): void {
    this.running.abort();
    this.running = new AbortController();
    const { signal } = this.running;
    const query = this.field.text.slice(0, MAX_QUERY_LENGTH);
    // The same query, asked again, leaves results that are good enough to act on.
    this.isRunning = isNewQuery;
    this.settled = this.find(query, signal)
      .catch((error) => ({ entries: [], isComplete: true, problem: messageOf(error) }))
      .then((found) => {
        if (signal.aborted) return;
        this.found = found && { ...found, query };
        this.isRunning = false;
        this.onResults(isNewQuery);
        this.host.redraw();
      });
  }

  private async find(query: string, signal: AbortSignal): Promise<Found | null> {
    if (!query.trim()) return null;
    if (this.kind === 'name') return findByName(this.tree.paths, query, signal);
    await delay(TYPING_MS, null, { signal });
    const { matches, isComplete } = await this.host.client('files search', { ...this.place(), query }, { signal });
    return { entries: matches.map((match) => ({ path: match.path, match })), isComplete };
  }
}
