import { delay } from '../../../core/async.ts';
import type { Direction } from '../../../core/conversation.ts';
import { BoughError, messageOf } from '../../../core/errors.ts';
import type { SearchHit } from '../../../core/history.ts';
import { COLORS, DIM, type Line, span } from '../../../core/styled.ts';
import { excerpt } from '../../../core/text.ts';
import { textSheet } from '../../kit/sheets.ts';
import { TextField } from '../../kit/text-field.ts';
import type { Host } from '../../kit/view.ts';
import { Reader } from './reader.ts';

const QUICK_MS = 300;
const RETRY_MS = 5000;

/** A session's conversation, and those of the subagents that the person has gone into. */
export class Conversation {
  private readonly host: Host;
  private readonly onMoved: () => void;
  private readers: Reader[] = [];
  private tailing = new AbortController();
  private finding = new AbortController();
  private isDisposed = false;

  constructor(host: Host, onMoved: () => void) {
    this.host = host;
    this.onMoved = onMoved;
  }

  get reader(): Reader | undefined {
    return this.readers.at(-1);
  }

  /** Follows the transcript to wherever it now is. */
  async show(file: string, hit?: SearchHit): Promise<void> {
    if (file === this.readers[0]?.transcript.file) return;
    const own = new Reader(this.host, file);
    const target = hit && hit.file !== file ? new Reader(this.host, hit.file, 'Subagent') : own;
    const [range] = hit?.snippet.ranges ?? [];
    target.query = hit?.snippet.text.slice(...(range ?? [0, 0])).toLowerCase() ?? '';
    if (hit) await target.toOffset(hit.offset);
    if (!hit || target !== own) await own.toEnd();
    this.stack([...new Set([own, target])]);
  }

  async enterSubagent(): Promise<void> {
    const { entry, result } = this.reader?.block ?? {};
    if (!this.reader || !entry?.startsSubagent) throw new BoughError('Move to a call that started a subagent first.');
    const call = { file: this.reader.transcript.file, callId: entry.callId ?? '', agentId: result?.agentId };
    const file = await this.host.client('transcript subagent', call);
    if (!file) throw new BoughError('That subagent has no transcript.');
    const nested = new Reader(this.host, file, entry.label);
    await (result ? nested.toStart() : nested.toEnd());
    this.stack([...this.readers, nested]);
  }

  /** False at the outermost conversation. */
  leaveSubagent(): boolean {
    if (this.readers.length < 2) return false;
    this.stack(this.readers.slice(0, -1));
    return true;
  }

  /** From the end, the search runs backwards. */
  search(): void {
    const { host, reader } = this;
    if (!reader) return;
    const field = new TextField();
    const onSubmit = (): Promise<void> => {
      reader.query = field.text;
      host.showSheet(null);
      return this.find(reader.isFollowing ? 'backward' : 'forward', true);
    };
    host.showSheet(textSheet(host, { title: 'Search this conversation', field, verb: 'find', onSubmit }));
  }

  async find(direction: Direction, mayTurn: boolean = false): Promise<void> {
    const { host, reader } = this;
    if (!reader?.query) throw new BoughError(`Press ${host.keyFor('search')} to search first.`);
    this.finding.abort();
    this.finding = new AbortController();
    const { signal } = this.finding;
    const look = async (): Promise<void> => {
      if (await reader.findNext(direction, signal)) return;
      if (mayTurn && direction === 'forward' && (await reader.findNext('backward', signal))) return;
      const where = mayTurn ? 'in this conversation' : direction === 'forward' ? 'below' : 'above';
      host.flash(`No "${excerpt(reader.query, 40)}" ${where}.`);
    };
    const looking = look().catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
    host.work('Searching…', () => looking);
    // A quick search keeps its place among the keys; a slow one must not hold them up.
    await Promise.race([looking.catch(() => {}), delay(QUICK_MS)]);
  }

  /** Where the reader is: which subagent, and how far through. */
  position(isLive: boolean): Line {
    const { reader } = this;
    if (!reader) return [];
    const path = this.readers.slice(1).map(({ title }) => span(`↳ ${excerpt(title, 24)}  `, { fg: COLORS.cyan }));
    const percent = Math.floor((100 * (reader.block?.entry.offset ?? 0)) / Math.max(1, reader.transcript.size));
    return [...path, span(reader.isFollowing ? (isLive ? 'following' : 'end') : `${percent}%`, DIM)];
  }

  dispose(): void {
    this.isDisposed = true;
    this.tailing.abort();
    this.finding.abort();
  }

  private stack(readers: Reader[]): void {
    this.readers = readers;
    this.tailing.abort();
    this.finding.abort();
    if (this.isDisposed || !this.reader) return;
    this.tailing = new AbortController();
    void this.tail(this.reader, this.tailing.signal);
  }

  private async tail(reader: Reader, signal: AbortSignal): Promise<void> {
    const { host } = this;
    const { transcript } = reader;
    let isGone = false;
    while (!signal.aborted) {
      try {
        const known: number | null = isGone ? null : transcript.size;
        const size: number | null = await host.client(
          'transcript wait',
          { file: transcript.file, size: known },
          { signal },
        );
        if (signal.aborted || size === known) continue;
        isGone = size === null;
        if (size === null) this.onMoved();
        else await reader.catchUp(size);
        host.redraw();
      } catch (error) {
        if (signal.aborted) return;
        host.flash(messageOf(error));
        await delay(RETRY_MS);
      }
    }
  }
}
