import { BoughError } from '../../core/errors.ts';
import { STAGES, type Tag } from '../../core/model.ts';
import { DIM, type Line, span } from '../../core/styled.ts';
import { wrap } from '../../core/text.ts';
import type { BoardData } from '../../features/board/operations.ts';
import { choiceSheet } from '../kit/palette.ts';
import { rule } from '../kit/sheets.ts';
import type { Host, View } from '../kit/view.ts';
import { taskItem } from './agents.ts';
import { bulkHandlers, requireTask } from './board/bulk.ts';
import { Cards } from './board/cards.ts';
import { showDetails } from './board/details.ts';
import { type Drawn, drawColumns, drawHeading, drawSelected } from './board/draw.ts';
import { editInEditor } from './board/editing.ts';
import { offerFilters, offerSearch } from './board/filters.ts';
import { Memory } from './board/memory.ts';
import { returningTo } from './board/returning.ts';
import { Split } from './board/split.ts';
import { editTaskView } from './edit-task.ts';
import { inboxView } from './inbox.ts';
import { newTaskView } from './new-task.ts';
import { reopenReply, taskHandlers } from './task-actions.ts';
import { workbench } from './workbench.ts';

const PAGE = 5;
/** With fewer rows, they all go to the cards. */
const SELECTED_SHOWN_FROM = 14;

/** `argument` is a project to show alone, or what `Memory` hands over. */
export function boardView(host: Host, argument?: string): View<'board'> {
  const { client } = host;
  const cards = new Cards();
  const split = new Split(host, cards);
  const memory = new Memory(host, cards, argument);
  let data: BoardData | undefined;
  let drawn: Drawn | undefined;
  /** A task that was just made, to be selected once it has a card. */
  let awaited: number | undefined;

  const selected = () => requireTask(cards.current);
  const close = (): Promise<void> => split.close().finally(() => host.close());
  // In a pane, the board waits for the person to come back.
  const onJump = (): void => void (data?.home === 'pane' || host.close());
  const inner = returningTo(host, (hasJumped) => {
    if (hasJumped) onJump();
    host.show(view).catch(() => host.close());
  });
  const review = (id: number): unknown =>
    split.state
      ? client('open popup', { action: 'review', argument: String(id) })
      : host.show(workbench(inner, 'review', { task: String(id) }));
  const shared = taskHandlers(host, () => cards.current && taskItem(cards.current), onJump, review);
  const projectAtHand = (): string | undefined => cards.epic?.project ?? cards.filter.project;

  const create = (tag?: Tag): Promise<void> => {
    const onCard = ({ id }: { id: number }): void => {
      awaited = id;
    };
    return host.show(newTaskView(inner, { project: projectAtHand(), tag, parent: cards.epic, onCard }));
  };
  const quickStart = (project: string | undefined): void =>
    host.work('Starting…', async (onNotice) => {
      const { id } = await client('new', { project, focus: !split.state }, { onNotice });
      if (!split.state) return onJump();
      awaited = id;
      await view.refresh();
      await split.focus();
    });
  const quick = (): unknown => {
    const projects = data?.projects ?? [];
    if (projectAtHand() || projects.length < 2) return quickStart(projectAtHand() ?? projects[0]);
    const choices = projects.map((name) => ({ label: name, hint: '', run: () => quickStart(name) }));
    host.showSheet(choiceSheet(host, 'project', choices, 'start'));
  };
  const enter = (): unknown => {
    const task = selected();
    if (task.epic) return cards.enter(task);
    return task.stage === 'backlog' || task.archived ? showDetails(host, cards, task) : shared.open();
  };
  const back = (): unknown => {
    if (cards.marks.size) return cards.marks.clear();
    if (cards.isSearching) return cards.setFilter({ project: cards.filter.project });
    return cards.epic ? cards.enter(cards.get(cards.epic.parent)) : close();
  };
  const toggleSplit = async (): Promise<void> => {
    if (data?.home !== 'popup') return (split.state ? split.close() : split.open()).then(view.refresh);
    // A popup cannot hold a pane.
    await client('board window', { argument: await memory.handOver() });
    host.close();
  };
  const reorder = (move: 'up' | 'down') => (): unknown => {
    const { id, stage } = selected();
    if (stage === 'done') throw new BoughError('Done is in the order that tasks finished.');
    return client('edit', { task: String(id), move, among: 'column' });
  };
  const toggleMarks = (ids: number[]): void => {
    const isOn = ids.every((id) => cards.marks.has(id));
    for (const id of ids) cards.marks[isOn ? 'delete' : 'add'](id);
  };
  const step = (by: number) => (): void => cards.list.move(by);
  const sideways = (by: number) => (): void => {
    cards.column = Math.max(0, Math.min(STAGES.length - 1, cards.column + by));
  };

  const emptyText = (): string => {
    const key = (action: string): string => host.keyFor(action);
    if (cards.isSearching) return `Nothing matches. Press ${key('back')} to see everything.`;
    return cards.epic
      ? `No subtasks yet. Press ${key('new')} to write one, or go back with ${key('back')} and dispatch the epic to have them planned.`
      : `No tasks yet. Press ${key('new')} to write one, ${key('newEpic')} for an epic, or ${key('quick')} to start an agent at once.`;
  };

  const view: View<'board'> = {
    name: 'board',
    handlers: {
      ...shared,
      ...bulkHandlers(host, cards, shared),
      ...{ enter, quick, back, close },
      new: () => create(),
      newEpic: () => create('epic'),
      edit: () => host.show(editTaskView(inner, String(selected().id))),
      editInEditor: () => editInEditor(inner, selected()),
      inbox: () => host.show(inboxView(inner, cards.current?.id.toString())),
      details: () => showDetails(host, cards, selected()),
      split: toggleSplit,
      pinSplit: () => split.pin(),
      focusSplit: () => split.focus(),
      search: () => offerSearch(host, cards),
      filter: () => offerFilters(host, cards, data?.projects ?? []),
      needsMe: () => cards.setFilter({ ...cards.filter, needsMe: !cards.filter.needsMe }),
      mark() {
        toggleMarks([selected().id]);
        cards.list.move(1);
      },
      markColumn: () => toggleMarks(cards.list.items.map(({ task }) => task.id)),
      ...{ left: sideways(-1), right: sideways(1), down: step(1), up: step(-1) },
      ...{ pageDown: step(PAGE), pageUp: step(-PAGE), first: step(-Infinity), last: step(Infinity) },
      ...{ moveDown: reorder('down'), moveUp: reorder('up') },
    },

    async refresh() {
      const isFirst = !data;
      data = await client('board cards', {});
      cards.update(data.tasks);
      split.update(data.split);
      if (awaited && cards.get(awaited)) {
        cards.reveal(awaited);
        awaited = undefined;
      }
      if (!isFirst) return;
      const [hasMoved] = await Promise.all([memory.restore(data.current), reopenReply(host, data.tasks)]);
      if (hasMoved) await split.open();
    },

    draw({ rows, columns }) {
      if (!data) return { lines: [] };
      // Every way of moving the cursor, a sheet's included, ends in a drawing.
      split.follow();
      memory.save();
      const below = rows < SELECTED_SHOWN_FROM ? [] : [rule('', columns), ...drawSelected(cards, columns)];
      const showsProject = data.projects.length > 1 && !projectAtHand();
      drawn = drawColumns(cards, { rows: rows - 1 - below.length, columns }, showsProject);
      const heading = drawHeading(cards, columns, split.state ? !split.state.hasFocus : undefined);
      if (cards.columns.some(({ items }) => items.length)) return { lines: [heading, ...drawn.lines, ...below] };
      const advice = wrap(emptyText(), columns - 2).map((text): Line => [span(` ${text}`, DIM)]);
      return { lines: [heading, drawn.lines[0] ?? [], [], ...advice] };
    },

    handle(event) {
      if (event.type !== 'click' && event.type !== 'wheel') return;
      const hit = drawn?.at(event.x, event.y - 1);
      if (!hit) return;
      // The first click selects, the second opens.
      if (event.type === 'click' && hit.task && hit.task.id === cards.current?.id) return enter();
      cards.column = hit.column;
      return event.type === 'wheel' ? cards.list.move(event.step) : cards.select(hit.task?.id);
    },

    dispose: () => memory.forget(),
  };
  return view;
}
