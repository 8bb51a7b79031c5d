import { dropDraft } from '../../kit/draft.ts';
import type { Host } from '../../kit/view.ts';
import type { Cards, Filter } from './cards.ts';

/** An argument that starts with this names the popup that the board has moved out of. No project's name does. */
const MOVED = '/';

interface Place {
  filter: Filter;
  epic?: number;
  selected?: number;
  marks: number[];
}

/** Where the person is on the board, kept so that it outlasts a daemon and the move into a window. */
export class Memory {
  private readonly host: Host;
  private readonly cards: Cards;
  private readonly argument: string | undefined;
  private saved = '';

  constructor(host: Host, cards: Cards, argument: string | undefined) {
    this.host = host;
    this.cards = cards;
    this.argument = argument;
  }

  /** Returns whether the board has just moved out of a popup. `current` is the task to begin on otherwise. */
  async restore(current: number | null): Promise<boolean> {
    const { host, cards, argument } = this;
    const isMoved = !!argument?.startsWith(MOVED);
    const read = async (name: string): Promise<string | undefined> => (await host.client('draft get', { name })).place;
    const own = await read(`board ${host.id}`);
    const handed = isMoved ? await read(`board ${argument}`) : undefined;
    const text = own ?? handed;
    if (handed) await dropDraft(host, `board ${argument}`);
    const place: Place = text ? JSON.parse(text) : { filter: { project: isMoved ? undefined : argument }, marks: [] };
    cards.enter(cards.get(place.epic));
    cards.setFilter(place.filter);
    for (const id of place.marks) cards.marks.add(id);
    const wanted = text ? [place.selected] : cards.pathTo(cards.get(current)).map(({ id }) => id);
    wanted.some((id) => cards.select(id));
    // Nothing is written until the person has moved, so that no write holds up the first paint.
    if (!handed) this.saved = this.place();
    return !!handed;
  }

  save(): void {
    const place = this.place();
    if (place === this.saved) return;
    this.saved = place;
    // A place that cannot be stored is still on screen.
    this.host.client('draft set', { name: `board ${this.host.id}`, fields: { place } }).catch(() => {});
  }

  /** Returns the argument with which another board takes over from this one. */
  async handOver(): Promise<string> {
    const argument = MOVED + this.host.id;
    await this.host.client('draft set', { name: `board ${argument}`, fields: { place: this.place() } });
    return argument;
  }

  forget(): void {
    if (this.saved) dropDraft(this.host, `board ${this.host.id}`).catch(() => {});
    this.saved = '';
  }

  private place(): string {
    const { filter, epic, current, marks } = this.cards;
    return JSON.stringify({ filter, epic: epic?.id, selected: current?.id, marks: [...marks] } satisfies Place);
  }
}
