import { BoughError } from '../../core/errors.ts';
import { changesLine, markSpan } from '../../core/marks.ts';
import type { TaskSummary } from '../../core/model.ts';
import { BOLD, COLORS, DIM, fit, joined, type Line, lineWidth, span, spread } from '../../core/styled.ts';
import { excerpt } from '../../core/text.ts';
import type { Place } from '../../features/projects/place.ts';
import { choiceSheet } from '../kit/palette.ts';
import type { Host, View } from '../kit/view.ts';
import { filesView } from './files.ts';
import { graphView } from './graph.ts';
import { projectView } from './project.ts';
import { reviewView } from './review.ts';

const TABS = { review: 'Changes', files: 'Files', graph: 'Graph', project: 'Project' } as const;
type Tab = keyof typeof TABS;
const TAB_ACTIONS = { review: 'changesTab', files: 'filesTab', graph: 'graphTab', project: 'projectTab' } as const;
const TAB_NAMES = Object.keys(TABS) as Tab[];

const hasFiles = (task: TaskSummary): boolean => task.stage !== 'backlog' && !task.missing;

/** The review popup: four views of one task or checkout, under a row of tabs. Each keeps its place while it is hidden. */
class Workbench {
  private readonly host: Host;
  private readonly views = new Map<Tab, View>();
  private place: Place;
  private isResolved = false;
  private tasks: TaskSummary[] = [];
  private task: TaskSummary | undefined;

  constructor(host: Host, place: Place) {
    this.host = host;
    this.place = place;
  }

  /** `own` is a view that stands in for the tab's usual one. */
  tabbed(tab: Tab, own?: View): View {
    const { host } = this;
    // Made late, once it is known which task the place stands for.
    const inner = (): View => own ?? this.viewOf(tab);
    const switches = Object.fromEntries(
      TAB_NAMES.map((name) => [TAB_ACTIONS[name], () => host.show(this.tabbed(name))]),
    );
    const otherTask = (): void => this.chooseTask();
    return {
      name: own?.name ?? tab,
      get handlers() {
        return { ...inner().handlers, ...switches, otherTask };
      },
      refresh: async () => {
        const wasThere = this.task;
        await this.locate();
        // Once its task has landed or been removed, the project is what is left to look at.
        if (wasThere && !this.task) return void setImmediate(() => this.leave(wasThere.project));
        await inner().refresh();
      },
      draw: ({ rows, columns }) => {
        const { lines, cursor } = inner().draw({ rows: rows - 1, columns });
        return { lines: [this.header(tab, columns), ...lines], cursor: cursor && { ...cursor, y: cursor.y + 1 } };
      },
      handle: (event) => {
        if (!('y' in event)) return inner().handle?.(event);
        if (event.y) return inner().handle?.({ ...event, y: event.y - 1 });
        if (event.type !== 'click') return;
        const clicked = TAB_NAMES.find(
          (_, index) =>
            event.x <
            lineWidth(
              this.tabs(tab)
                .slice(0, index + 1)
                .flat(),
            ),
        );
        return clicked ? host.show(this.tabbed(clicked)) : otherTask();
      },
      field: () => inner().field?.() ?? null,
      wantsCharacters: () => inner().wantsCharacters?.() ?? false,
      onInput: () => inner().onInput?.(),
      dispose: () => (own ?? this.views.get(tab))?.dispose?.(),
    };
  }

  private async locate(): Promise<void> {
    const { client } = this.host;
    const { tasks, current } = await client('overview', {});
    this.tasks = tasks;
    if (!this.isResolved && !this.place.project) {
      const named = this.place.task && (await client('review task', { task: this.place.task }));
      this.place = named || current ? { task: String(named || current) } : {};
    }
    this.isResolved = true;
    this.task = tasks.find(({ id }) => String(id) === this.place.task);
  }

  private viewOf(tab: Tab): View {
    const { host, place } = this;
    const task = (): TaskSummary | undefined => this.task;
    const openCommit = (commit: string): Promise<void> => {
      const onClose = (): Promise<void> => host.show(this.tabbed('graph'));
      return host.show(this.tabbed('graph', reviewView(host, place, { scope: { commit }, task, onClose })));
    };
    const create = {
      review: () => reviewView(host, place, { task, onClose: () => host.close() }),
      files: () => filesView(host, place),
      graph: () => graphView(host, place, openCommit),
      project: () => projectView(host, place),
    };
    const view: View = this.views.get(tab) ?? create[tab]();
    this.views.set(tab, view);
    return view;
  }

  private leave(project: string): void {
    this.host.work('', () => this.host.show(workbench(this.host, 'project', { project })));
  }

  private chooseTask(): void {
    const { host } = this;
    const others = this.tasks.filter((task) => task !== this.task && hasFiles(task));
    if (!others.length) throw new BoughError('There is no other task to review.');
    const choices = others
      .sort((a, b) => +(b.stage === 'review') - +(a.stage === 'review'))
      .map((task) => ({
        label: `${markSpan(task).text} ${excerpt(task.title, 200)}`,
        name: task.project,
        hint: changesLine(task.changes)
          .map(({ text }) => text)
          .join(''),
        run: () => host.show(workbench(host, 'review', { task: String(task.id) })),
      }));
    host.showSheet(choiceSheet(host, 'task', choices, 'review'));
  }

  private tabs(active: Tab): Line[] {
    return TAB_NAMES.map((name) => [
      span(` ${this.host.keyFor(TAB_ACTIONS[name])} `, DIM),
      span(TABS[name], name === active ? { fg: COLORS.magenta, bold: true, underline: true } : DIM),
      span(' '),
    ]);
  }

  private header(active: Tab, columns: number): Line {
    const { task } = this;
    const tabs = this.tabs(active).flat();
    const title = task ? joined([[markSpan(task)], [span(`${excerpt(task.title, 200)} `, BOLD)]]) : [];
    const room = columns - lineWidth(tabs) - 2;
    return spread(tabs, lineWidth(title) > room ? fit(title, room) : title, columns);
  }
}

export function workbench(host: Host, tab: Tab, place: Place): View {
  return new Workbench(host, place).tabbed(tab);
}
