import { coalesce } from '../../../core/async.ts';
import { BoughError } from '../../../core/errors.ts';
import type { BoardData } from '../../../features/board/operations.ts';
import type { Host } from '../../kit/view.ts';
import type { Cards } from './cards.ts';

/** The board's side of the split: which task it should show. tmux holds whether there is one. */
export class Split {
  state: BoardData['split'] = null;
  private readonly host: Host;
  private readonly cards: Cards;
  /** Undefined until the first reading, which may find one pinned under an earlier daemon. */
  private pinned: number | null | undefined;
  /** Holding a key down shows only the card where it stops. */
  private readonly send = coalesce(() => this.request(false));

  constructor(host: Host, cards: Cards) {
    this.host = host;
    this.cards = cards;
  }

  update(state: BoardData['split']): void {
    if (this.pinned === undefined) this.pinned = state?.isPinned ? state.task : null;
    this.state = state;
    if (!state || this.cards.get(this.pinned)?.archived !== false) this.pinned = null;
  }

  /** While the agent has the keyboard, no change on the board puts another under the person's fingers. */
  follow(): void {
    const { state } = this;
    const isBehind = state && (state.task !== (this.wanted() ?? null) || state.isPinned !== !!this.pinned);
    // Closed meanwhile, it needs to show nothing.
    if (isBehind && !state.hasFocus) this.send().catch(() => {});
  }

  open(): Promise<void> {
    return this.request(true);
  }

  async close(): Promise<void> {
    if (this.state) await this.host.client('board split close', {});
  }

  /** Pins the selected task; on the one that is pinned, goes back to following. */
  pin(): Promise<void> {
    this.require();
    const { current } = this.cards;
    this.pinned = !current || current.id === this.pinned ? null : current.id;
    return this.send();
  }

  async focus(): Promise<void> {
    this.require();
    await this.send();
    await this.host.client('board split focus', {});
  }

  private require(): void {
    if (!this.state)
      throw new BoughError(`Press ${this.host.keyFor('split')} first, to show the agent beside the board.`);
  }

  private wanted(): number | undefined {
    const { current } = this.cards;
    return this.pinned ?? (current?.archived ? undefined : current?.id);
  }

  private request(opens: boolean): Promise<void> {
    const change = { pid: Number(this.host.id), task: this.wanted(), isPinned: !!this.pinned, opens };
    return this.host.client('board split', change);
  }
}
