import { changesLine, markSpan } from '../../../core/marks.ts';
import type { TaskSummary } from '../../../core/model.ts';
import { abbreviateHome } from '../../../core/paths.ts';
import { BOLD, DIM, joined, type Line, span } from '../../../core/styled.ts';
import { ago, excerpt, pad, wrap } from '../../../core/text.ts';
import { hintLine } from '../../kit/bindings.ts';
import { rule } from '../../kit/sheets.ts';
import type { Host } from '../../kit/view.ts';
import { detailSpan, progressLine, taskItem } from '../agents.ts';
import type { Cards } from './cards.ts';

const LABEL_WIDTH = 11;
const PROMPT_SHOWN = 20_000;
const STEPS: Record<string, number> = { j: 1, down: 1, k: -1, up: -1, space: 10, pagedown: 10, pageup: -10 };

function taskRow(task: TaskSummary, indent: string = ''): Line {
  const name = [span(` ${indent}`), markSpan(task), span(` #${task.id} `, DIM), span(excerpt(task.title, 50))];
  return joined(
    [name, progressLine(task), [task.stage === 'done' ? span('Done', DIM) : detailSpan(taskItem(task))]],
    '  ',
  );
}

function factRows(cards: Cards, task: TaskSummary, columns: number): Line[] {
  const facts = {
    State: `${task.stage}${task.archived ? ', archived' : ''}${task.stage === 'backlog' ? '' : `, ${task.activity}`}`,
    Latest: excerpt(task.detail, 600),
    Project: task.project,
    Epic: cards
      .pathTo(cards.get(task.parent))
      .map(({ title }) => excerpt(title, 40))
      .join(' › '),
    Tag: [task.tag, task.epic?.unattended && 'unattended'].filter(Boolean).join(', '),
    Plan: task.plan && abbreviateHome(task.plan),
    Branch: task.branch && `${task.branch}${task.base ? `, from ${task.base}` : ''}`,
    Changes: changesLine(task.changes)
      .map(({ text }) => text)
      .join(''),
    Worktree: task.worktree && abbreviateHome(task.worktree),
    Agent: [excerpt(task.agent, 200), task.model, task.permissionMode].filter(Boolean).join(', '),
    Made: ago(task.createdAt),
  };
  return Object.entries(facts).flatMap(([label, text]) =>
    (text ? wrap(text, columns - LABEL_WIDTH - 1) : []).map((part, index) => [
      span(pad(index ? '' : ` ${label}`, LABEL_WIDTH), DIM),
      span(part),
    ]),
  );
}

export async function showDetails(host: Host, cards: Cards, opened: TaskSummary): Promise<void> {
  const { prompt, awaited } = await host.client('board card', { task: String(opened.id) });
  const section = (title: string, lines: Line[]): Line[] =>
    lines.length ? [[], [span(` ${title}`, BOLD)], ...lines] : [];
  const tree = (epic: TaskSummary, indent: string): Line[] =>
    cards
      .childrenOf(epic)
      .toSorted((a, b) => +(b.stage === 'done') - +(a.stage === 'done'))
      .flatMap((task) => [taskRow(task, indent), ...tree(task, `${indent}  `)]);
  const text = prompt.length > PROMPT_SHOWN ? `${prompt.slice(0, PROMPT_SHOWN)}…` : prompt.trim();
  let top = 0;
  host.showSheet({
    draw({ rows, columns }) {
      const task = cards.get(opened.id) ?? opened;
      const waitsFor = awaited.map((other) => cards.get(other.id) ?? other).filter(({ stage }) => stage !== 'done');
      const lines = [
        ...factRows(cards, task, columns),
        ...section(
          'Waits for',
          waitsFor.map((other) => taskRow(other)),
        ),
        ...section('Subtasks', tree(task, '')),
        ...section(
          'Prompt',
          (text ? wrap(text, columns - 2) : []).map((part) => [span(` ${part}`)]),
        ),
      ];
      const room = Math.max(1, rows - 2);
      top = Math.max(0, Math.min(top, lines.length - room));
      const scroll: [string, string][] = lines.length > room ? [['↑↓', 'scroll']] : [];
      const title = rule(`#${task.id} ${excerpt(task.title, 200)}`, columns);
      return { lines: [title, ...lines.slice(top, top + room), hintLine([...scroll, ['escape', 'close']])] };
    },
    handle(event) {
      const step = event.type === 'wheel' ? event.step * 3 : event.type === 'key' ? STEPS[event.name] : undefined;
      if (step) top += step;
      else host.showSheet(null);
    },
  });
}
