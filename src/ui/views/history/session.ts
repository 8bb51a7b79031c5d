import type { SearchHit } from '../../../core/history.ts';
import { type HistorySession, placeOf, stateMark, stateWords, statusBadge } from '../../../core/sessions.ts';
import { BOLD, COLORS, DIM, joined, type Line, lineWidth, span, spread } from '../../../core/styled.ts';
import { truncate } from '../../../core/text.ts';
import type { Result } from '../../../features/operations.ts';
import { Rereader } from '../../kit/rereader.ts';
import type { Host, View } from '../../kit/view.ts';
import { sessionHandlers } from './actions.ts';
import { isFoldable } from './blocks.ts';
import { Conversation } from './conversation.ts';
import { gitLines, notesLines } from './facts.ts';
import type { Reader } from './reader.ts';

const TABS = { conversationTab: 'Conversation', gitTab: 'Git', notesTab: 'Notes' };
type Tab = keyof typeof TABS;
const TAB_NAMES = Object.keys(TABS) as Tab[];
const HEAD_ROWS = 2;
const WHEEL_ROWS = 3;

export interface Opening {
  session: HistorySession;
  hit?: SearchHit;
  onBack(): unknown;
}

/** One session: its conversation, the state of its checkout, and the notes about it. */
export function sessionView(host: Host, { session: opened, hit, onBack }: Opening): View<'session'> {
  let session = opened;
  let tab: Tab = 'conversationTab';
  let checkout: Result<'sessions git'> | undefined;
  let [top, height] = [0, 1];
  let isOpen = false;

  const rereader = new Rereader(host, async () => {
    const reference = { session: session.id };
    // The first paint waits for the end of one file, and not for the index.
    if (isOpen) session = await host.client('sessions get', reference);
    if (session.file) await conversation.show(session.file, isOpen ? undefined : hit);
    isOpen = true;
    if (tab === 'gitTab') checkout = await host.client('sessions git', reference);
  });
  const conversation = new Conversation(host, () => void rereader.refresh());
  const reader = (): Reader | undefined => (tab === 'conversationTab' ? conversation.reader : undefined);

  const show = (next: Tab): void => {
    [tab, top] = [next, 0];
    if (tab === 'gitTab') host.work('Asking git…', rereader.now);
  };
  const scroll = (rows: number): void => {
    top = Math.max(0, top + rows);
  };
  const tabs = (): Line[] =>
    TAB_NAMES.map((name) => [
      span(` ${host.keyFor(name)} `, DIM),
      span(TABS[name], name === tab ? { fg: COLORS.magenta, bold: true, underline: true } : DIM),
      span(' '),
    ]);

  function body(columns: number): Line[] {
    if (tab === 'conversationTab') {
      const lines = conversation.reader?.draw(height, columns) ?? [];
      const isGone = !session.file && session.state !== 'live';
      const reason = isGone ? 'Its transcript is gone; its notes are kept.' : 'Nothing has been said yet.';
      return lines.length ? lines : [[], [span(`  ${reason}`)]];
    }
    const lines = tab === 'gitTab' ? gitLines(host, session, checkout) : notesLines(host, session, columns);
    top = Math.max(0, Math.min(top, lines.length - height));
    return lines.slice(top, top + height);
  }

  return {
    name: 'session',
    handlers: {
      ...sessionHandlers(host, () => session, rereader.now),
      fold: () => reader()?.toggle(),
      foldAll: () => reader()?.toggleAll(),
      subagent: () => reader() && conversation.enterSubagent(),
      search: () => reader() && conversation.search(),
      nextMatch: () => reader() && conversation.find('forward'),
      previousMatch: () => reader() && conversation.find('backward'),
      down: () => reader()?.move(1) ?? scroll(1),
      up: () => reader()?.move(-1) ?? scroll(-1),
      pageDown: () => reader()?.page(1) ?? scroll(height),
      pageUp: () => reader()?.page(-1) ?? scroll(-height),
      first: () => reader()?.toStart() ?? scroll(-top),
      last: () => reader()?.toEnd() ?? scroll(Number.MAX_SAFE_INTEGER),
      nextFold: () => reader()?.seek('forward', isFoldable),
      previousFold: () => reader()?.seek('backward', isFoldable),
      nextPrompt: () => reader()?.seek('forward', ({ entry }) => entry.kind === 'prompt'),
      previousPrompt: () => reader()?.seek('backward', ({ entry }) => entry.kind === 'prompt'),
      conversationTab: () => show('conversationTab'),
      gitTab: () => show('gitTab'),
      notesTab: () => show('notesTab'),
      back: () => (reader() && conversation.leaveSubagent()) || onBack(),
      close: () => host.close(),
    },

    refresh: () => rereader.refresh(),

    draw({ rows, columns }) {
      height = rows - HEAD_ROWS;
      const lines = body(columns);
      const title = [span(' '), ...joined([[stateMark(session)], [span(session.title, BOLD)], statusBadge(session)])];
      const facts = truncate(`${placeOf(session)} · ${stateWords(session)}`, Math.floor(columns * 0.55));
      const position = reader() ? [...conversation.position(session.state === 'live'), span(' ')] : [];
      return {
        lines: [spread(title, [span(`${facts} `, DIM)], columns), spread(tabs().flat(), position, columns), ...lines],
      };
    },

    handle(event) {
      if (event.type === 'wheel')
        return reader()?.move(event.step * WHEEL_ROWS, true) ?? scroll(event.step * WHEEL_ROWS);
      if (event.type !== 'click') return;
      if (event.y >= HEAD_ROWS) return reader()?.click(event.y - HEAD_ROWS);
      const clicked = TAB_NAMES.find(
        (_, index) =>
          event.x <
          lineWidth(
            tabs()
              .slice(0, index + 1)
              .flat(),
          ),
      );
      return event.y && clicked && show(clicked);
    },

    dispose() {
      rereader.stop();
      conversation.dispose();
    },
  };
}
