import { BoughError } from '../../core/errors.ts';
import { columnise, DIM, type Line, span } from '../../core/styled.ts';
import { excerpt, wrap } from '../../core/text.ts';
import {
  AUTOMATION_HEADS,
  automationCells,
  describeCause,
  describeNext,
  headCells,
  RUN_HEADS,
  runCells,
} from '../../features/automations/format.ts';
import type { AutomationSummary, RunSummary } from '../../features/automations/summary.ts';
import { cursorBar, Selection } from '../kit/list.ts';
import { confirmSheet, rule } from '../kit/sheets.ts';
import type { Handler, Host, View } from '../kit/view.ts';
import { offerUndo } from './safety-actions.ts';

type Keyed<T> = T & { key: string };
/** What a click on a line of the screen selects. */
interface Target {
  key: string;
  isRun: boolean;
}

const HISTORY_LINES = 200;
const PROMPT_ROWS = 2;
const OVERLAPS = { skip: 'Overlaps are skipped', queue: 'Overlaps are queued', parallel: 'Overlaps run in parallel' };

function keyed<T extends { id: number }>(items: T[]): Keyed<T>[] {
  return items.map((item) => ({ ...item, key: String(item.id) }));
}

/** The prompt, or all that fits of a run's detail. Its height is fixed, so that the history stays in place. */
function detailsOf(automation: AutomationSummary, run: RunSummary | undefined, columns: number): Line[] {
  const { name, prompt, agent, model, permissionMode, base, overlap } = automation;
  const facts = [OVERLAPS[overlap], agent, model, permissionMode, base && `from ${base}`].filter(Boolean).join(' · ');
  const paragraph = (text: string, rows: number): Line[] => {
    const lines = wrap(excerpt(text, (columns - 12) * rows), columns - 2);
    return Array.from({ length: rows }, (_, y) => [span(` ${lines[y] ?? ''}`)]);
  };
  if (run)
    return [
      rule(`${name}, ${describeCause(run) || 'on schedule'}`, columns),
      ...paragraph(run.detail, PROMPT_ROWS + 1),
      [],
    ];
  return [
    rule(name, columns),
    ...paragraph(prompt, PROMPT_ROWS),
    [span(` ${describeNext(automation)} ${facts}`, DIM)],
    [],
  ];
}

/** `wanted` is the id of the automation to start on. */
export function autoView(host: Host, wanted?: string): View<'auto'> {
  const { client } = host;
  const automations = new Selection<Keyed<AutomationSummary>>();
  const runs = new Selection<Keyed<RunSummary>>();
  let isInHistory = false;
  let isLoaded = false;
  let targets: (Target | undefined)[] = [];

  const loadRuns = async (): Promise<void> => {
    const key = automations.current?.key;
    // It may have been removed since the list was read.
    const found = key ? await client('auto history', { automation: key, lines: HISTORY_LINES }).catch(() => []) : [];
    if (key !== automations.current?.key) return;
    runs.update(keyed(found));
    isInHistory &&= found.length > 0;
    if (!isInHistory) runs.moveTo(0);
  };
  const step = (by: number) => (): unknown => {
    if (isInHistory) return runs.move(by);
    automations.move(by);
    return loadRuns();
  };
  const onAutomation = (act: (automation: Keyed<AutomationSummary>) => unknown): Handler => {
    return () => {
      if (!automations.current) throw new BoughError(`There is no automation yet; press ${host.keyFor('new')}.`);
      return act(automations.current);
    };
  };
  const onTask = (act: (task: string) => unknown): Handler =>
    onAutomation(({ lastRun }) => {
      const run = isInHistory ? runs.current : lastRun;
      if (!run) throw new BoughError(`It has not run yet; press ${host.keyFor('run')} to run it.`);
      if (!run.task) throw new BoughError('That run has no task.');
      if (!run.activity) throw new BoughError(`Task ${run.task} has been removed; see bough trash ls.`);
      return act(String(run.task));
    });
  const open = onTask((task) => client('open', { task }).then(() => host.close()));

  const drawTable = <T extends { key: string }>(
    selection: Selection<T>,
    [heads, cellsOf]: [string[], (item: T) => Line[]],
    { height, columns, isRun }: { height: number; columns: number; isRun: boolean },
  ): { line: Line; target?: Target }[] => {
    const [head = [], ...lines] = columnise([headCells(heads), ...selection.items.map(cellsOf)], columns - 2);
    const bar = (item: T): Line => {
      const isCurrent = item === selection.current;
      return [isCurrent && isInHistory && !isRun ? span('▌', DIM) : cursorBar(isCurrent && isRun === isInHistory)];
    };
    const draw = (item: T): Line[] => [[...bar(item), ...(lines[selection.items.indexOf(item)] ?? [])]];
    const shown = selection.window(height - 1, () => 1, draw);
    return [
      { line: [span(' '), ...head] },
      ...shown.map(({ item, line }) => ({ line, target: { key: item.key, isRun } })),
    ];
  };

  return {
    name: 'auto',
    handlers: {
      open,
      review: onTask((task) => host.open('review', task)),
      run: onAutomation(({ key }) =>
        host.work('Starting…', async () => {
          const { task } = await client('auto run', { automation: key });
          host.flash(task ? `It runs as task ${task}.` : 'Queued behind the run before it.');
        }),
      ),
      new: () => host.open('auto-form'),
      edit: onAutomation(({ key }) => host.open('auto-form', key)),
      pause: onAutomation(({ key, paused }) => client(paused ? 'auto resume' : 'auto pause', { automation: key })),
      remove: onAutomation(({ key, name }) => {
        const remove = async (): Promise<void> => {
          await client('auto rm', { automation: key });
          host.flash(`Removed. Press ${host.keyFor('undo')} to undo.`);
        };
        host.showSheet(confirmSheet(host, `Remove "${name}" and its history? Its tasks stay.`, remove));
      }),
      undo: () => offerUndo(host),
      focus() {
        isInHistory = !isInHistory && runs.items.length > 0;
        runs.moveTo(0);
      },
      down: step(1),
      up: step(-1),
      first: step(-Infinity),
      last: step(Infinity),
      close: () => host.close(),
    },

    async refresh() {
      automations.update(keyed(await client('auto ls', {})));
      if (!isLoaded && wanted) automations.select(wanted);
      await loadRuns();
      isLoaded = true;
    },

    draw({ rows, columns }) {
      const { current, items } = automations;
      targets = [];
      if (!current) {
        const text = `An automation runs a saved prompt as a new task, on demand or on a schedule.\nThere are none yet. Press ${host.keyFor('new')} to make one.`;
        return { lines: isLoaded ? [[], ...wrap(text, columns - 2).map((line) => [span(` ${line}`, DIM)])] : [] };
      }
      const height = 1 + Math.min(items.length, Math.max(2, Math.floor(rows / 3)));
      const top = [
        ...drawTable(automations, [AUTOMATION_HEADS, automationCells], { height, columns, isRun: false }),
        ...[[], ...detailsOf(current, isInHistory ? runs.current : undefined, columns)].map((line) => ({
          line,
          target: undefined,
        })),
      ];
      const history = runs.items.length
        ? drawTable(runs, [RUN_HEADS, runCells], { height: rows - top.length, columns, isRun: true })
        : [{ line: [span(` No runs yet. Press ${host.keyFor('run')} to run it now.`, DIM)], target: undefined }];
      targets = [...top, ...history].map(({ target }) => target);
      return { lines: [...top, ...history].map(({ line }) => line) };
    },

    handle(event) {
      if (event.type === 'wheel') return step(event.step)();
      const target = event.type === 'click' ? targets[event.y] : undefined;
      if (!target) return;
      const selection = target.isRun ? runs : automations;
      // The first click selects, the second jumps.
      if (target.isRun === isInHistory && target.key === selection.current?.key) return open();
      isInHistory = target.isRun;
      selection.select(target.key);
      return loadRuns();
    },
  };
}
