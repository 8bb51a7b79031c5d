import { BoughError, messageOf } from '../../../core/errors.ts';
import { isLive, STAGES, TAGS, type TaskSummary } from '../../../core/model.ts';
import { excerpt, plural } from '../../../core/text.ts';
import type { TaskActionName } from '../../../core/view-keys.ts';
import type { Input } from '../../../features/operations.ts';
import { choiceSheet } from '../../kit/palette.ts';
import { confirmSheet } from '../../kit/sheets.ts';
import type { Handler, Host } from '../../kit/view.ts';
import { offerLanding } from '../landing-actions.ts';
import { startTask } from '../task-actions.ts';
import type { Cards } from './cards.ts';

type Act = (task: TaskSummary, onNotice: (message: string) => void) => Promise<unknown>;
type BulkAction =
  'start' | 'stop' | 'pin' | 'land' | 'remove' | 'archive' | 'wrapUp' | 'tag' | 'moveLeft' | 'moveRight';

const nameOf = ({ id, title }: TaskSummary): string => `#${id} ${excerpt(title, 40)}`;
const listOf = (tasks: TaskSummary[]): string => tasks.map((task) => `- ${nameOf(task)}`).join('\n');

export function requireTask(task: TaskSummary | undefined): TaskSummary {
  if (!task) throw new BoughError('Select a task first.');
  return task;
}

/** The actions that apply to every marked card, or with none marked to the selected one. */
export function bulkHandlers(
  host: Host,
  cards: Cards,
  single: Record<TaskActionName, Handler>,
): Record<BulkAction, Handler> {
  const { client } = host;
  const chosen = (): TaskSummary[] => (cards.marks.size ? cards.marked : [requireTask(cards.current)]);
  const either = (name: TaskActionName, onMarked: (tasks: TaskSummary[]) => unknown): Handler => {
    return () => (cards.marks.size ? onMarked(cards.marked) : single[name]());
  };
  const edit = ({ id }: TaskSummary, edits: Input<'edit'>): Promise<unknown> =>
    client('edit', { task: String(id), ...edits });

  /** One refusal stops none of the others, and those that were refused stay marked. */
  const each = (label: string, tasks: TaskSummary[], act: Act): void =>
    host.work(label, async (onNotice) => {
      const failures: string[] = [];
      for (const task of tasks) {
        await act(task, onNotice).then(
          () => cards.marks.delete(task.id),
          (error) => failures.push(tasks.length > 1 ? `${nameOf(task)}: ${messageOf(error)}` : messageOf(error)),
        );
      }
      if (failures.length) throw new BoughError(failures.join('\n'));
    });
  const confirm = (tasks: TaskSummary[], question: string, onYes: () => unknown): void =>
    host.showSheet(confirmSheet(host, `${listOf(tasks)}\n${question}`, onYes));
  const start: Act = (task, onNotice) => startTask(host, task, onNotice);
  const wrapUp = (action: 'land' | 'pr' | 'done', tasks: TaskSummary[]): void =>
    each('Wrapping up…', tasks, async ({ id }, onNotice) => {
      host.flash((await client('wrap-up', { task: String(id), action }, { onNotice })).message);
    });
  const land = either('land', (tasks) =>
    confirm(tasks, `Land ${plural(tasks.length, 'task')}, one after another?`, () => wrapUp('land', tasks)),
  );

  const move = (step: 1 | -1) => (): void =>
    each('Moving…', chosen(), async (task, onNotice) => {
      const stage = STAGES[STAGES.indexOf(task.stage) + step];
      if (stage && task.archived) throw new BoughError(`It is archived; press ${host.keyFor('start')} to restore it.`);
      return stage && (task.stage === 'backlog' ? start(task, onNotice) : edit(task, { stage }));
    });

  /** Says what the guard found in each before it asks, and forces only those. */
  const putAway = (kind: 'removed' | 'archived') => (tasks: TaskSummary[]) =>
    host.work('Checking…', async () => {
      const checked: { task: TaskSummary; findings: string[] }[] = [];
      for (const task of tasks)
        checked.push({ task, findings: task.archived ? [] : await client('rm check', { task: String(task.id) }) });
      const [verb, doing, done] =
        kind === 'removed' ? ['Remove', 'Removing…', 'Removed'] : ['Archive', 'Archiving…', 'Archived'];
      const lines = checked
        .toSorted((a, b) => b.findings.length - a.findings.length)
        .map(({ task, findings }) => `- ${nameOf(task)}${findings.length ? ` has ${findings.join('; ')}` : ''}`);
      const act = (): void =>
        host.work(doing, async (onNotice) => {
          const targets = checked.map(({ task, findings }) => ({ id: task.id, force: findings.length > 0 }));
          await client('board put away', { tasks: targets, kind }, { onNotice });
          cards.marks.clear();
          host.flash(`${done} ${plural(tasks.length, 'task')}. Press ${host.keyFor('undo')} to undo.`);
        });
      host.showSheet(confirmSheet(host, [...lines, `${verb} ${plural(tasks.length, 'task')}?`].join('\n'), act));
    });

  return {
    start: either('start', (tasks) => each('Starting…', tasks, start)),
    stop: either('stop', (tasks) => {
      const stop = (): void => each('Stopping…', tasks, ({ id }) => client('stop', { task: String(id) }));
      const live = tasks.filter(({ activity }) => isLive(activity));
      return live.length ? confirm(live, `Stop ${plural(live.length, 'agent')}?`, stop) : stop();
    }),
    pin: either('pin', (tasks) =>
      each('Pinning…', tasks, (task) => edit(task, { pin: !tasks.every(({ pinned }) => pinned) })),
    ),
    remove: either('remove', putAway('removed')),
    archive: either('archive', putAway('archived')),
    land,
    moveLeft: move(-1),
    moveRight: move(1),
    wrapUp() {
      const tasks = chosen();
      const [only] = cards.marks.size ? [] : tasks;
      const choices = [
        { label: 'Land it', hint: only?.base ?? '', run: () => (only ? offerLanding(host, only) : land()) },
        { label: 'Have its agent open a draft pull request', name: 'pr', hint: '', run: () => wrapUp('pr', tasks) },
        { label: 'Mark it done, landing nothing', hint: '', run: () => wrapUp('done', tasks) },
      ];
      host.showSheet(
        choiceSheet(host, 'way', choices, `wrap up ${only ? nameOf(only) : plural(tasks.length, 'task')}`),
      );
    },
    tag() {
      const tasks = chosen();
      const choices = [...TAGS, 'none' as const].map((tag) => ({
        label: tag,
        hint: '',
        run: () => each('Tagging…', tasks, (task) => edit(task, { tag })),
      }));
      host.showSheet(choiceSheet(host, 'tag', choices, 'tag'));
    },
  };
}
