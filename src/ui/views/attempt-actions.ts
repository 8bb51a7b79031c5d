import { changesLine, markSpan } from '../../core/marks.ts';
import type { TaskSummary } from '../../core/model.ts';
import { BOLD, COLORS, DIM, joined, type Line, span, spread } from '../../core/styled.ts';
import { excerpt, plural } from '../../core/text.ts';
import type { Result } from '../../features/operations.ts';
import { hintLine } from '../kit/bindings.ts';
import { cursorBar, Selection } from '../kit/list.ts';
import { confirmSheet, rule } from '../kit/sheets.ts';
import type { Host, Sheet } from '../kit/view.ts';
import { detailSpan, taskItem } from './agents.ts';

type Attempt = Result<'compare'>[number] & { key: string };

const STEPS: Record<string, number> = { j: 1, down: 1, k: -1, up: -1 };
const MAX_COLUMNS = 100;

function drawAttempt(attempt: Attempt, isSelected: boolean, width: number): Line[] {
  const { id, agent, model, changes, passed } = attempt;
  const bar = cursorBar(isSelected);
  const name = span(` ${id} ${excerpt([agent, model].filter(Boolean).join(' '), 60)}`, isSelected ? BOLD : undefined);
  const verdict =
    passed === null ? [] : [span(passed ? 'passed' : 'failed', { fg: passed ? COLORS.green : COLORS.red })];
  const files = [span(plural(changes?.files ?? 0, 'file'), DIM)];
  return [
    spread([bar, markSpan(attempt), name], joined([changesLine(changes), verdict]), width),
    spread([bar, span('  '), detailSpan(taskItem(attempt))], files, width),
  ];
}

/** Lists the attempts at once, and fills in each one's `verify` when that has run. */
export async function offerComparison(host: Host, { id }: TaskSummary, review: (id: number) => unknown): Promise<void> {
  const selection = new Selection<Attempt>();
  const read = async (verify: boolean, onNotice?: (message: string) => void): Promise<void> => {
    const attempts = await host.client('compare', { task: String(id), verify }, { onNotice });
    selection.update(attempts.map((attempt) => ({ ...attempt, key: String(attempt.id) })));
  };
  const confirmKeep = (kept: Attempt): void => {
    const keep = (): void =>
      host.work('Keeping…', async (onNotice) => {
        await host.client('keep', { task: kept.key }, { onNotice });
        host.flash(`Kept task ${kept.id}. Press ${host.keyFor('undo')} to bring the others back.`);
      });
    const question = `Keep task ${kept.id}, and move ${plural(selection.items.length - 1, 'other attempt')} to the trash?`;
    host.showSheet(confirmSheet(host, question, keep, () => host.showSheet(sheet)));
  };

  let keyAt: string[] = [];
  const sheet: Sheet = {
    draw({ rows, columns }) {
      const width = Math.min(columns - 1, MAX_COLUMNS);
      const shown = selection.window(
        rows - 2,
        () => 2,
        (one) => drawAttempt(one, one === selection.current, width),
      );
      keyAt = shown.map(({ item }) => item.key);
      const hints = hintLine([
        ['enter', 'review'],
        ['K', 'keep'],
        ['escape', 'close'],
      ]);
      return {
        lines: [rule(plural(selection.items.length, 'attempt'), columns), ...shown.map(({ line }) => line), hints],
      };
    },
    handle(event) {
      const name = event.type === 'key' ? event.name : '';
      if (event.type === 'click') selection.select(keyAt[event.y - 1] ?? '');
      selection.move(event.type === 'wheel' ? event.step : (STEPS[name] ?? 0));
      const { current } = selection;
      if (current && name === 'K') return confirmKeep(current);
      if (['enter', 'v', 'escape', 'ctrl-c', 'q'].includes(name)) host.showSheet(null);
      return current && (name === 'enter' || name === 'v') ? review(current.id) : undefined;
    },
  };
  await read(false);
  selection.select(String(id));
  host.showSheet(sheet);
  if (selection.items.some(({ passed }) => passed === null))
    host.work('Verifying…', (onNotice) => read(true, onNotice));
}
