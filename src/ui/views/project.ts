import type { TaskSummary } from '../../core/model.ts';
import { DIM, type Line, span, spread } from '../../core/styled.ts';
import { checkoutLine, projectLine } from '../../features/projects/format.ts';
import type { Place } from '../../features/projects/place.ts';
import type { ProjectState } from '../../features/projects/state.ts';
import { Selection } from '../kit/list.ts';
import { Rereader } from '../kit/rereader.ts';
import type { Host, View } from '../kit/view.ts';
import { tallyLine, taskItem } from './agents.ts';
import { newTaskView } from './new-task.ts';
import { detailsOf, layOut, type ProjectRow } from './project-rows.ts';
import { reopenReply, taskHandlers } from './task-actions.ts';

const DETAIL_ROWS = 6;
/** Any fewer, and the list needs them all. */
const MIN_ROWS_FOR_DETAILS = 16;

export function projectView(host: Host, place: Place): View<'project'> {
  const { client } = host;
  const selection = new Selection<ProjectRow>();
  let state: ProjectState | undefined;
  let tasks: TaskSummary[] = [];
  let rowAt: (ProjectRow | undefined)[] = [];

  const list = (): void => {
    const standings = new Map(state?.tasks.map((task) => [task.id, task]));
    const own = tasks.filter(({ project }) => project === state?.name);
    selection.update(own.map((task) => ({ ...taskItem(task), task, standing: standings.get(task.id) })));
  };
  const git = new Rereader(host, async () => {
    // The task that it was opened from may have gone since.
    state = await client('project show', state ? { project: state.name } : place);
    list();
  });
  const close = (): void => host.close();
  const shared = taskHandlers(host, () => selection.current, close);
  const step = (by: number) => (): void => selection.move(by);

  return {
    name: 'project',
    handlers: {
      ...shared,
      close,
      new: () => host.show(newTaskView(host, { project: state?.name })),
      down: step(1),
      up: step(-1),
      first: step(-Infinity),
      last: step(Infinity),
      reload: () => host.work('Reading…', () => client('conflicts', { project: state?.name }).then(git.now)),
    },

    async refresh() {
      const isFirst = !state;
      [{ tasks }] = await Promise.all([client('overview', {}), git.refresh()]);
      list();
      if (!isFirst) return;
      selection.select(`task ${state?.current}`);
      await reopenReply(host, tasks);
    },

    draw({ rows, columns }) {
      if (!state) return { lines: [] };
      const { items, current } = selection;
      const top: Line[] = [
        spread([span(' '), ...projectLine(state)], tallyLine(items.map(({ task }) => task)), columns - 1),
        [span(' '), ...checkoutLine(state.checkout)],
        [],
      ];
      rowAt = [];
      if (!current) return { lines: [...top, [span(` No tasks yet. Press ${host.keyFor('new')} to start one.`, DIM)]] };
      const { head, draw } = layOut(items, columns);
      const details = rows >= MIN_ROWS_FOR_DETAILS ? detailsOf(current, state, columns) : [];
      if (details.length > DETAIL_ROWS) {
        const more = ` ${details.length - DETAIL_ROWS + 1} more conflicts; ${host.keyFor('conflicts')} shows them all.`;
        details[DETAIL_ROWS - 1] = [span(more, DIM)];
      }
      const height = rows - top.length - 1 - (details.length && DETAIL_ROWS);
      const shown = selection.window(
        height,
        () => 1,
        (row) => [draw(row, row === current)],
      );
      rowAt = [...[...top, head].map(() => undefined), ...shown.map(({ item }) => item)];
      const table = Array.from({ length: height }, (_, y) => shown[y]?.line ?? []);
      return { lines: [...top, head, ...table, ...details] };
    },

    handle(event) {
      if (event.type === 'wheel') selection.move(event.step);
      const row = event.type === 'click' ? rowAt[event.y] : undefined;
      // The first click selects, the second jumps.
      if (row) return row.key === selection.current?.key ? shared.open() : selection.select(row.key);
    },

    dispose: () => git.stop(),
  };
}
