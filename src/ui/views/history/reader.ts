import { KeyedQueue } from '../../../core/async.ts';
import { type Block, type Direction, textOf } from '../../../core/conversation.ts';
import { literalPattern } from '../../../core/search.ts';
import type { Line } from '../../../core/styled.ts';
import { codeLine } from '../../../core/text.ts';
import { cursorBar } from '../../kit/list.ts';
import { withMatches } from '../../kit/marking.ts';
import type { Host } from '../../kit/view.ts';
import { isFoldable } from './blocks.ts';
import { compareSpots, Layout, type Spot } from './layout.ts';
import { Transcript } from './transcript.ts';

/** Unlike a spot, it stays true while the window slides. */
interface Anchor {
  key: string;
  row: number;
}

const LEAST_MARGIN = 40;

/** One conversation on screen: the cursor, what is unfolded, and what is searched for. */
export class Reader {
  readonly title: string;
  readonly transcript: Transcript;
  query = '';
  private readonly layout: Layout;
  private readonly queue = new KeyedQueue();
  /** Null while it follows the end. */
  private cursor: Anchor | null = null;
  private top: Anchor | null = null;
  private height = LEAST_MARGIN;
  private shown: Anchor[] = [];
  /** Rows can be looked for only once the width is known. */
  private onDraw: (() => void) | null = null;

  constructor(host: Host, file: string, title: string = '') {
    this.title = title;
    this.transcript = new Transcript(host.client, file);
    this.layout = new Layout(this.transcript, () => host.keyFor('subagent'));
  }

  get isFollowing(): boolean {
    return !this.cursor;
  }

  get block(): Block | undefined {
    return this.transcript.blocks[this.spot.index];
  }

  toEnd(): Promise<void> {
    return this.inTurn(async () => {
      await this.transcript.load();
      [this.cursor, this.top] = [null, null];
    });
  }

  toStart(): Promise<void> {
    return this.inTurn(() => this.loadAt(0));
  }

  /** Opens at a line, and at the first match in it. */
  toOffset(offset: number, direction: Direction = 'forward'): Promise<void> {
    return this.inTurn(async () => {
      const { layout } = this;
      await this.loadAt(offset);
      await this.fill();
      this.onDraw = () => {
        const { index } = this.spot;
        const rows = this.matchingRows(index);
        this.place({ index, row: (direction === 'forward' ? rows[0] : rows.at(-1)) ?? 0 });
        this.top = this.anchorAt(layout.step(this.spot, -Math.floor(this.height / 3)));
      };
    });
  }

  /** Takes in what has been written since. A file that has shrunk is read anew. */
  catchUp(size: number): Promise<void> {
    if (size < this.transcript.size) return this.toEnd();
    return this.inTurn(async () => {
      this.transcript.size = size;
      this.transcript.reachesEnd = false;
    });
  }

  move(rows: number, scrolls: boolean = false): Promise<void> {
    return this.inTurn(async () => {
      const { layout } = this;
      if (scrolls && this.top) this.top = this.anchorAt(layout.step(this.spotOf(this.top), rows));
      const spot = layout.step(this.spot, rows);
      this.place(spot);
      if (rows > 0 && this.transcript.reachesEnd && compareSpots(spot, layout.last) >= 0) this.cursor = null;
    });
  }

  page(direction: 1 | -1): Promise<void> {
    return this.move(direction * Math.max(1, this.height - 2), true);
  }

  /** To the nearest such block, however far away. */
  seek(direction: Direction, isWanted: (block: Block) => boolean): Promise<void> {
    return this.inTurn(async () => {
      const { transcript, layout } = this;
      const from = this.block?.entry.offset ?? 0;
      const isForward = direction === 'forward';
      const fits = (block: Block): boolean =>
        (isForward ? block.entry.offset > from : block.entry.offset < from) && isWanted(block);
      const find = (): number => transcript.blocks[isForward ? 'findIndex' : 'findLastIndex'](fits);
      while (find() < 0 && transcript.hasMore(direction)) {
        await transcript.extend(direction);
        if (find() < 0) transcript.keepAround(transcript.blocks.at(isForward ? -1 : 0)?.entry.offset ?? 0);
      }
      const index = find();
      if (index >= 0) this.place({ index, row: layout.lines(index)[0]?.length ? 0 : 1 });
      else if (!transcript.blocks.some(({ entry }) => entry.offset === from)) await this.loadAt(from);
      if (index >= 0) this.reveal();
    });
  }

  /** False if there is no further match that way. */
  async findNext(direction: Direction, signal: AbortSignal): Promise<boolean> {
    const { index, row } = this.spot;
    const isForward = direction === 'forward';
    const { query, transcript } = this;
    const rows = this.matchingRows(index);
    const near = isForward ? rows.find((at) => at > row) : rows.findLast((at) => at < row || !this.cursor);
    if (near !== undefined) {
      this.place({ index, row: near });
      return true;
    }
    // What is in memory goes by the order on screen, which for parallel calls is not that of the file.
    const nearest = (isAhead: (block: Block, at: number) => boolean): number | undefined =>
      transcript.blocks[isForward ? 'find' : 'findLast']((block, at) => isAhead(block, at) && this.holdsMatch(block))
        ?.entry.offset;
    let offset = nearest((_, at) => (isForward ? at > index : at < index));
    if (offset === undefined) {
      const from = this.block?.entry.offset ?? 0;
      const far = await transcript.findBeyond(query, direction, signal);
      if (far === null || signal.aborted) return false;
      await this.toOffset(far, direction);
      const found = this.spot.index;
      const isBetween = ({ entry }: Block, at: number): boolean =>
        isForward ? entry.offset > from && at < found : entry.offset < from && at > found;
      offset = nearest(isBetween) ?? far;
    }
    await this.toOffset(offset, direction);
    return true;
  }

  toggle(): void {
    const { block, layout } = this;
    if (!block || !isFoldable(block)) return;
    this.place({ index: this.spot.index, row: 0 });
    layout.setOpen(block, !layout.isOpen(block));
    this.reveal();
  }

  toggleAll(): void {
    this.layout.toggleAll();
  }

  /** A click on a block's first row folds it. */
  click(y: number): void {
    const anchor = this.shown[y];
    if (!anchor) return;
    this.cursor = anchor;
    if (!anchor.row) this.toggle();
  }

  draw(height: number, columns: number): Line[] {
    const { layout } = this;
    if (height <= 0) return [];
    [this.height, layout.columns] = [height, Math.max(20, columns - 3)];
    this.onDraw?.();
    this.onDraw = null;
    const cursor = this.spot;
    const [lowest, highest] = [layout.step(cursor, 1 - height), layout.step(layout.last, 1 - height)];
    const wanted = [this.top ? this.spotOf(this.top) : cursor, cursor, highest].sort(compareSpots)[0] ?? cursor;
    const top = compareSpots(wanted, lowest) < 0 ? lowest : wanted;
    this.top = this.anchorAt(top);
    const rows: Line[] = [];
    this.shown = [];
    for (let { index } = top; rows.length < height && index < this.transcript.blocks.length; index++) {
      const first = index === top.index ? top.row : 0;
      for (const [at, line] of layout
        .lines(index)
        .slice(first, first + height - rows.length)
        .entries()) {
        const spot = { index, row: first + at };
        rows.push([cursorBar(!compareSpots(spot, cursor)), { text: ' ' }, ...withMatches(line, this.query)]);
        this.shown.push(this.anchorAt(spot));
      }
    }
    return rows;
  }

  private get spot(): Spot {
    return this.cursor ? this.spotOf(this.cursor) : this.layout.last;
  }

  /** Brings as much of the cursor's block into view as fits. */
  private reveal(): void {
    const { layout } = this;
    const { index } = this.spot;
    const top = layout.step({ index, row: Math.min(layout.lines(index).length, this.height) - 1 }, 1 - this.height);
    if (!this.top || compareSpots(top, this.spotOf(this.top)) > 0) this.top = this.anchorAt(top);
  }

  private async loadAt(offset: number): Promise<void> {
    await this.transcript.load(offset);
    const key = this.transcript.blocks[0]?.entry.key;
    [this.cursor, this.top] = [key ? { key, row: 0 } : null, null];
  }

  private indexOf({ key }: Anchor): number {
    return this.transcript.blocks.findIndex(({ entry, result }) => entry.key === key || result?.key === key);
  }

  private spotOf(anchor: Anchor): Spot {
    const index = Math.max(0, this.indexOf(anchor));
    return { index, row: Math.max(0, Math.min(anchor.row, this.layout.lines(index).length - 1)) };
  }

  private anchorAt({ index, row }: Spot): Anchor {
    return { key: this.transcript.blocks[index]?.entry.key ?? '', row };
  }

  private place(spot: Spot): void {
    this.cursor = this.anchorAt(spot);
  }

  private holdsMatch({ entry, result }: Block): boolean {
    return [entry, result].some((one) => one && literalPattern(this.query).test(textOf(one)));
  }

  /** It unfolds a block that hides a match. */
  private matchingRows(index: number): number[] {
    const block = this.transcript.blocks[index];
    if (!block || !this.query) return [];
    if (this.holdsMatch(block)) this.layout.setOpen(block, true);
    const pattern = literalPattern(codeLine(this.query));
    const holds = (line: Line): boolean =>
      line
        .map(({ text }) => text)
        .join('')
        .search(pattern) >= 0;
    return this.layout.lines(index).flatMap((line, row) => (holds(line) ? row : []));
  }

  /** Keys and the file's growth both slide the window, so they take turns. */
  private inTurn(job: () => Promise<void>): Promise<void> {
    return this.queue.run('', () => job().then(() => this.fill()));
  }

  /** Keeps more than a screen in memory on either side of the cursor. */
  private async fill(): Promise<void> {
    const { transcript } = this;
    const margin = Math.max(LEAST_MARGIN, this.height);
    const at = (): number => (this.cursor ? Math.max(0, this.indexOf(this.cursor)) : transcript.blocks.length - 1);
    const trim = (): void => transcript.keepAround(transcript.blocks[at()]?.entry.offset ?? 0);
    while (transcript.hasMore('forward') && transcript.blocks.length - at() <= margin) {
      await transcript.extend('forward');
      if (!this.cursor) trim();
    }
    while (transcript.hasMore('backward') && at() < margin) await transcript.extend('backward');
    trim();
  }
}
