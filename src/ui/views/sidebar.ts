import { changesLine } from '../../core/marks.ts';
import { isBlocked, type ProjectSummary, type TaskSummary } from '../../core/model.ts';
import { BOLD, COLORS, DIM, joined, type Line, span, spread } from '../../core/styled.ts';
import { excerpt, plural, wrap } from '../../core/text.ts';
import type { Overview } from '../../features/tasks/view-operations.ts';
import { cursorBar, Selection } from '../kit/list.ts';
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
import { conversationOf, reopenReply, taskHandlers } from './task-actions.ts';

interface Heading {
  key: string;
  name: string;
  project?: ProjectSummary;
  tasks: TaskSummary[];
}

type Row = Heading | AgentItem;

const isHeading = (row: Row): row is Heading => 'name' in row;

function rowsOf({ projects, tasks, sessions, terminals }: Overview): Row[] {
  const ofProject = (project: ProjectSummary): Row[] => {
    const own = tasks.filter((task) => task.project === project.name);
    const heading = { key: `project ${project.name}`, name: project.name, project, tasks: own };
    return own.length ? [heading, ...(project.folded ? [] : taskItems(own))] : [];
  };
  const group = (name: string, items: AgentItem[]): Row[] =>
    items.length ? [{ key: name, name, tasks: [] }, ...items] : [];
  return [
    ...projects.flatMap(ofProject),
    ...group('Terminals', terminals.map(terminalItem)),
    ...group('Other sessions', sessions.map(sessionItem)),
  ];
}

function heightOf(row: Row): number {
  return isHeading(row) || row.task || isBlocked(row.agent.activity) ? 2 : 1;
}

/** A subtask hangs from its epic where the two are together, and otherwise names it. */
function placeLine({ epic, isUnderEpic }: AgentItem): Line {
  return epic ? [span(isUnderEpic ? '└ ' : `${excerpt(epic.title, 8)} › `, DIM)] : [];
}

function drawRow(row: Row, isSelected: boolean, isCurrent: boolean, width: number): Line[] {
  const bar = cursorBar(isSelected);
  if (isHeading(row)) {
    const { name, project, tasks } = row;
    const title = [bar, span(project?.folded ? `▸ ${name}` : name, project ? { fg: COLORS.cyan, bold: true } : DIM)];
    const counts = project?.folded ? joined([tallyLine(tasks), [span(`(${tasks.length})`, DIM)]], '  ') : [];
    return [[], spread(title, counts, width)];
  }
  const { agent, task } = row;
  const pin = task?.pinned ? [span('▲ ', DIM)] : [];
  const name = span(excerpt(agent.title, 100), isCurrent ? BOLD : undefined);
  const title = [bar, glyphSpan(row), span(' '), ...pin, ...placeLine(row), name];
  const first = spread(
    title,
    joined([progressLine(task), changesLine(task?.changes ?? null), [ageSpan(agent)]]),
    width,
  );
  const second = spread([bar, span('  '), detailSpan(row)], needsWholeLine(row) ? [] : gaugesLine(task), width);
  return [first, second].slice(0, heightOf(row));
}

export function sidebarView(host: Host): View<'sidebar'> {
  const { client } = host;
  const selection = new Selection<Row>();
  let overview: Overview | undefined;
  let rowAt: (Row | undefined)[] = [];
  let newTaskKey = '';
  /** The cursor rests on this window's task, except from a key press until the focus leaves. */
  let isResting = true;

  const selectedAgent = (): AgentItem | undefined => {
    const row = selection.current;
    return row && !isHeading(row) ? row : undefined;
  };
  const selectedProject = (): ProjectSummary | undefined => {
    const row = selection.current;
    return row && isHeading(row) ? row.project : overview?.projects.find(({ name }) => name === row?.task?.project);
  };
  const rest = (): void => {
    isResting = true;
    selection.moveTo(1);
    selection.select(`task ${overview?.current}`);
  };
  const step = (by: number) => (): void => selection.move(by);
  const fold = async (): Promise<void> => {
    const project = selectedProject();
    if (!project) return;
    selection.select(`project ${project.name}`);
    await client('project fold', { project: project.name, folded: !project.folded });
    await view.refresh();
  };
  const move = (direction: 'up' | 'down') => (): unknown => {
    const [task, project] = [selectedAgent()?.task, selectedProject()];
    if (task) return client('edit', { task: String(task.id), move: direction });
    return project && client('project move', { project: project.name, direction });
  };
  // A sidebar is too narrow to become the review, so that gets a popup.
  const review = (id: number): unknown => client('open popup', { action: 'review', argument: String(id) });
  const shared = taskHandlers(host, selectedAgent, rest, review);
  const open = (): unknown => (selectedAgent() ? shared.open() : fold());

  const view: View<'sidebar'> = {
    name: 'sidebar',
    handlers: {
      ...shared,
      open,
      fold,
      new: () => client('open popup', { action: 'new', argument: selectedProject()?.name }),
      inbox: () => client('open popup', { action: 'inbox', argument: selectedAgent()?.task?.id.toString() }),
      conversation: () => client('open popup', { action: 'history', argument: conversationOf(selectedAgent()) }),
      next: () => client('next', {}, { onNotice: (message) => host.flash(message) }),
      down: step(1),
      up: step(-1),
      first: step(-Infinity),
      last: step(Infinity),
      moveDown: move('down'),
      moveUp: move('up'),
      close: () => client('sidebar', { show: false }).finally(() => host.close()),
    },

    async refresh() {
      const isFirst = !overview;
      const hadFocus = overview?.hasFocus;
      overview = await client('overview', {});
      if (hadFocus && !overview.hasFocus) isResting = true;
      selection.update(rowsOf(overview));
      if (isResting) rest();
      if (isFirst) await reopenReply(host, overview.tasks);
      if (overview.tasks.length || newTaskKey) return;
      const { prefix, keys } = await client('tmux keys', {}).catch(() => ({ prefix: '', keys: [] }));
      const bound = keys.find(({ action, state }) => action === 'new' && state === 'bound');
      newTaskKey = bound ? `${prefix} then ${bound.key}` : 'n here';
    },

    draw({ rows, columns }) {
      if (!overview) return { lines: [] };
      const { tasks, sessions, problems, current } = overview;
      const paragraph = (text: string, style = DIM): Line[] => [
        [],
        ...wrap(text, columns - 2).map((part) => [span(` ${part}`, style)]),
      ];
      const lost = tasks.filter((task) => task.lost).length;
      const offer = `${plural(lost, 'agent')} stopped with tmux. Press ${host.keyFor('resume')} to resume.`;
      const top = [
        spread([span(' bough', BOLD)], tallyLine([...tasks, ...sessions]), columns - 1),
        ...problems.slice(0, 1).flatMap((problem) => paragraph(problem, { fg: COLORS.red })),
        ...(lost ? paragraph(offer, { fg: COLORS.yellow }) : []),
        ...(tasks.length ? [] : paragraph(`No tasks yet.\n\nPress ${newTaskKey} to give an agent its first one.`, {})),
      ];
      const shown = selection.window(rows - top.length, heightOf, (row) =>
        drawRow(row, row === selection.current, row.key === `task ${current}`, columns - 1),
      );
      rowAt = [...top.map(() => undefined), ...shown.map(({ item, line }) => (line.length ? item : undefined))];
      return { lines: [...top, ...shown.map(({ line }) => line)] };
    },

    onInput() {
      isResting = false;
    },

    handle(event) {
      if (event.type === 'wheel') step(event.step)();
      const row = event.type === 'click' ? rowAt[event.y] : undefined;
      if (!row) return;
      selection.select(row.key);
      return open();
    },
  };
  return view;
}
