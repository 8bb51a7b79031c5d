import { coalesce, delay } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';
import { describeProgress, type IndexProgress, type SearchHit } from '../../core/history.ts';
import type { HistorySession } from '../../core/sessions.ts';
import { BOLD, COLORS, DIM, type Line, span, spread } from '../../core/styled.ts';
import { plural } from '../../core/text.ts';
import { Selection } from '../kit/list.ts';
import { choiceSheet } from '../kit/palette.ts';
import { Rereader } from '../kit/rereader.ts';
import { withPrompt } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Host, View } from '../kit/view.ts';
import { returningTo } from './board/returning.ts';
import { sessionHandlers } from './history/actions.ts';
import { foundItems, groupedItems, heightOf, type Item, itemLines } from './history/rows.ts';
import { sessionView } from './history/session.ts';
import { usageView } from './usage.ts';

const FILTERS = {
  all: () => true,
  live: ({ state }) => state === 'live',
  died: ({ state }) => state === 'died',
  background: ({ background }) => !!background,
  'with notes': ({ note }) => !!(note.text || note.status),
  'all, with SDK runs': () => true,
} satisfies Record<string, (session: HistorySession) => boolean>;
type Filter = keyof typeof FILTERS;

/** If the index takes longer, its progress is painted first. */
const FIRST_PAINT_MS = 60;

/** Every session on the machine, and the search through them all. */
function historyView(host: Host): View<'history'> {
  const { client } = host;
  const selection = new Selection<Item>();
  const field = new TextField();
  let sessions: HistorySession[] | undefined;
  let found = { query: '', hits: [] as SearchHit[] };
  let progress: IndexProgress | null = null;
  let filter: Filter = 'all';
  let isSearching = false;
  let keyAt: (string | undefined)[] = [];
  let pageItems = 1;
  /** Enter must act on the results of what was typed, not on those before them. */
  let settled: Promise<unknown> = Promise.resolve();

  const wantsSdk = (): boolean => filter === 'all, with SDK runs';
  const report = (error: unknown): void => host.flash(messageOf(error));
  const arrange = (): void => {
    const listed = sessions?.filter(FILTERS[filter]) ?? [];
    selection.update(found.query ? foundItems(listed, found.query, found.hits) : groupedItems(listed));
    host.redraw();
  };
  const search = coalesce(async () => {
    const query = field.text.trim();
    const isNew = query !== found.query;
    found = { query, hits: query ? await client('sessions hits', { query, sdk: wantsSdk() }) : [] };
    arrange();
    if (isNew && query) selection.moveTo(0);
  });
  const rereader = new Rereader(host, async () => {
    sessions = await client('sessions ls', { sdk: wantsSdk() });
    await search();
  });
  field.onChange = () => {
    settled = search().catch(report);
  };

  async function open(): Promise<void> {
    await settled;
    const item = selection.current;
    if (item) await host.show(sessionView(host, { ...item, onBack: () => host.show(view) }));
  }

  function emptyLines(): Line[] {
    if (!sessions) return [];
    if (found.query) return [[], [span(progress ? ' No match yet.' : ' No session holds that.')]];
    const isFiltered = sessions.length > 0;
    const advice = isFiltered
      ? `Press ${host.keyFor('filter')} to list others.`
      : 'Every conversation with Claude Code appears here, whether or not bough started it.';
    return [[], [span(isFiltered ? ' No such sessions.' : ' No sessions yet.')], [span(` ${advice}`, DIM)]];
  }

  function summary(): Line {
    if (progress || !sessions) {
      return [span(`${progress ? describeProgress(progress) : 'Finding sessions…'} `, { fg: COLORS.blue })];
    }
    const count = (state: string): number => selection.items.filter(({ session }) => session.state === state).length;
    const { length } = selection.items;
    const counts = found.query
      ? [plural(length, 'match', 'matches')]
      : [plural(length, 'session'), count('live') && `${count('live')} live`, count('died') && `${count('died')} died`];
    return [span(`${[filter !== 'all' && filter, ...counts].filter(Boolean).join(' · ')} `, DIM)];
  }

  const view: View<'history'> = {
    name: 'history',
    handlers: {
      ...sessionHandlers(host, () => selection.current?.session, rereader.now),
      open,
      search() {
        isSearching = true;
      },
      filter() {
        const choose = (name: Filter): void => {
          filter = name;
          arrange();
          rereader.now().catch(report);
        };
        const choices = (Object.keys(FILTERS) as Filter[]).map((name) => ({
          label: name,
          hint: '',
          run: () => choose(name),
        }));
        host.showSheet(choiceSheet(host, 'filter', choices, 'list'));
      },
      usage: () => host.show(usageView(returningTo(host, () => host.work('', () => host.show(view))))),
      down: () => selection.move(1),
      up: () => selection.move(-1),
      pageDown: () => selection.move(pageItems),
      pageUp: () => selection.move(-pageItems),
      first: () => selection.moveTo(0),
      last: () => selection.moveTo(Infinity),
      back() {
        if (!isSearching) return host.close();
        [isSearching, field.text] = [false, ''];
        return search();
      },
      close: () => host.close(),
    },

    async refresh() {
      progress = await client('sessions progress', {});
      const reading = rereader.refresh().catch(report);
      if (sessions) return;
      settled = reading;
      await Promise.race([reading, delay(FIRST_PAINT_MS)]);
    },

    draw({ rows, columns }) {
      const input =
        isSearching && withPrompt('/', field.draw(Math.max(10, columns - 30), 1, 'Search every session'), 0);
      const head = spread(input ? (input.lines[0] ?? []) : [span(' Sessions', BOLD)], summary(), columns);
      const list = selection.window(rows - 1, heightOf, (item) => itemLines(item, item === selection.current, columns));
      keyAt = [undefined, ...list.map(({ item }) => item.key)];
      pageItems = Math.max(1, Math.floor(rows / 3));
      const lines = selection.items.length ? list.map(({ line }) => line) : emptyLines();
      return { lines: [head, ...lines], cursor: input ? input.cursor : undefined };
    },

    field: () => (isSearching ? field : null),
    wantsCharacters: () => isSearching,

    handle(event) {
      if (event.type === 'wheel') return selection.move(event.step);
      const key = event.type === 'click' ? keyAt[event.y] : undefined;
      return key && (key === selection.current?.key ? open() : selection.select(key));
    },

    dispose: () => rereader.stop(),
  };
  return view;
}

/** Opens at a session, if one is named and can be found. Going back from it leads to the list. */
export function historyAt(host: Host, reference?: string): View {
  const list = historyView(host);
  if (!reference) return list;
  let inner: View = list;
  let isResolved = false;
  return {
    get name() {
      return inner.name;
    },
    get handlers() {
      return inner.handlers;
    },
    async refresh() {
      if (!isResolved) {
        isResolved = true;
        const session = await host
          .client('sessions get', { session: reference })
          .catch((error) => host.flash(messageOf(error)));
        if (session) inner = sessionView(host, { session, onBack: () => host.show(list) });
      }
      await inner.refresh();
    },
    draw: (size) => inner.draw(size),
    field: () => inner.field?.() ?? null,
    wantsCharacters: () => inner.wantsCharacters?.() ?? false,
    handle: (event) => inner.handle?.(event),
    dispose: () => inner.dispose?.(),
  };
}
