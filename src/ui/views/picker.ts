import { changesLine } from '../../core/marks.ts';
import { needsYou } from '../../core/model.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { BOLD, COLORS, DIM, fit, joined, type Line, span, spread } from '../../core/styled.ts';
import { displayable, excerpt } from '../../core/text.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import { cursorBar, fuzzyFilter, highlighted, Selection } from '../kit/list.ts';
import { rule, withPrompt } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Host, View } from '../kit/view.ts';
import {
  type AgentItem,
  ageSpan,
  detailSpan,
  gaugesLine,
  glyphSpan,
  needsWholeLine,
  progressLine,
  sessionItem,
  tallyLine,
  taskItems,
  terminalItem,
} from './agents.ts';
import { newTaskView } from './new-task.ts';
import { Preview } from './preview.ts';
import { reopenReply, taskHandlers } from './task-actions.ts';

type Match = AgentItem & { hits: number[] };

const LIST_SHARE = 0.4;
const PREVIEW_STEP = 3;

const titleOf = ({ agent }: AgentItem): string => displayable(excerpt(agent.title, 200));
const groupOf = ({ task, terminal }: AgentItem): string => task?.project ?? (terminal ? 'terminal' : 'other');
const placeOf = ({ task, session }: AgentItem): string => task?.branch ?? (session ? abbreviateHome(session.cwd) : '');

/** Those who need the person come first, the longest-waiting at the top. */
function byUrgency(a: AgentItem, b: AgentItem): number {
  const waitingSince = ({ agent }: AgentItem): number => (needsYou(agent) ? agent.since : Number.MAX_SAFE_INTEGER);
  return waitingSince(a) - waitingSince(b);
}

function drawRow(match: Match, isSelected: boolean, columns: number): Line {
  const title = highlighted(span(titleOf(match), isSelected ? BOLD : undefined), match.hits);
  const epic = match.epic ? [span(`in ${excerpt(match.epic.title, 40)}`, DIM)] : [];
  const left = joined([
    [cursorBar(isSelected), glyphSpan(match)],
    fit(joined([title, progressLine(match.task), epic]), Math.min(48, Math.floor(columns * 0.36))),
    fit([span(groupOf(match), { fg: COLORS.cyan })], Math.min(14, Math.floor(columns * 0.12))),
    [detailSpan(match)],
  ]);
  const { text, style } = ageSpan(match.agent);
  const figures = needsWholeLine(match) ? [] : [changesLine(match.task?.changes ?? null), gaugesLine(match.task)];
  const right = joined([...figures, [span(text.padStart(3), style)]]);
  return spread(left, right, columns - 1);
}

export function pickerView(host: Host): View<'picker'> {
  const query = new TextField();
  const selection = new Selection<Match>();
  const preview = new Preview(host);
  const draft = `picker ${host.id}`;
  let items: AgentItem[] | undefined;
  let listed: Match[] = [];

  const filter = (): void => {
    const matches = fuzzyFilter(query.text, items ?? [], [
      titleOf,
      groupOf,
      placeOf,
      ({ epic }) => epic?.title ?? '',
      ({ task }) => String(task?.id ?? ''),
    ]);
    selection.update(matches.map(({ item, hits }) => ({ ...item, hits })));
  };
  query.onChange = () => {
    filter();
    selection.moveTo(0);
  };
  const close = (): void => host.close();
  const shared = taskHandlers(host, () => selection.current, close);

  return {
    name: 'picker',
    handlers: {
      ...shared,
      close,
      new: () => host.show(newTaskView(host, { prompt: query.text })),
      down: () => selection.move(1),
      up: () => selection.move(-1),
      previewUp: () => preview.scroll(PREVIEW_STEP),
      previewDown: () => preview.scroll(-PREVIEW_STEP),
    },
    field: () => query,
    wantsCharacters: () => query.text !== '',

    async refresh() {
      const { tasks, sessions, terminals } = await host.client('overview', {});
      if (!items) await Promise.all([keepDraft(host, draft, { query }), reopenReply(host, tasks)]);
      items = [...taskItems(tasks), ...terminals.map(terminalItem), ...sessions.map(sessionItem)].sort(byUrgency);
      filter();
    },

    draw({ rows, columns }) {
      const all = items ?? [];
      const counts = [
        ...tallyLine(all.map(({ agent }) => agent)),
        span(`  ${selection.items.length}/${all.length} `, DIM),
      ];
      const input = withPrompt('›', query.draw(Math.floor(columns / 2), 1, 'Type to filter'), 0);
      const height = Math.max(1, Math.min(all.length, Math.max(4, Math.floor(rows * LIST_SHARE))));
      const shown = selection.window(
        height,
        () => 1,
        (match) => [drawRow(match, match === selection.current, columns)],
      );
      listed = shown.map(({ item }) => item);
      const nothing = [
        span(all.length ? ' Nothing matches.' : ' No tasks yet. Type one here and press ^t to start it.', DIM),
      ];
      const list = Array.from({ length: height }, (_, y) => shown[y]?.line ?? (y || shown.length ? [] : nothing));
      const { current } = selection;
      preview.follow(current);
      const lines = [
        spread(input.lines[0] ?? [], counts, columns),
        ...list,
        rule(current ? placeOf(current) : '', columns),
      ];
      return { lines: [...lines, ...preview.draw({ rows: rows - lines.length, columns })], cursor: input.cursor };
    },

    handle(event) {
      if (event.type !== 'click' && event.type !== 'wheel') return;
      const match = listed[event.y - 1];
      if (event.type === 'wheel')
        return match ? selection.move(event.step) : preview.scroll(-event.step * PREVIEW_STEP);
      // The first click previews, the second jumps.
      if (match) return match.key === selection.current?.key ? shared.open() : selection.select(match.key);
    },

    dispose() {
      preview.stop();
      if (query.text) dropDraft(host, draft).catch(() => {});
    },
  };
}
