import { BoughError } from '../../core/errors.ts';
import { describePlan } from '../../core/landing-plan.ts';
import { isLanding, STRATEGIES, type TaskSummary } from '../../core/model.ts';
import { BOLD, COLORS, DIM, type Line, lineWidth, type Style, span } from '../../core/styled.ts';
import { excerpt, wrap } from '../../core/text.ts';
import { VIEW_KEYS } from '../../core/view-keys.ts';
import type { Result } from '../../features/operations.ts';
import { hintLine } from '../kit/bindings.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import { confirmSheet, rule, withPrompt } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Host, Sheet } from '../kit/view.ts';

type Hint = [key: string, word: string];

const MAX_MESSAGE_ROWS = 5;
const FILES_SHOWN = 8;
const LOG_LINES = 500;
const SCROLL_STEPS: Record<string, number> = { k: 1, up: 1, j: -1, down: -1, pageup: 10, pagedown: -10 };

/** Offers what fits the task: to land it, to cancel its landing, or to read why that failed. */
export async function offerLanding(host: Host, task: TaskSummary): Promise<void> {
  const { landing } = task;
  const reference = { task: String(task.id) };
  if (landing?.state === 'failed') {
    const report = await host.client('landing log', { ...reference, lines: LOG_LINES });
    return host.showSheet(failureSheet(host, task, report));
  }
  if (!landing || !isLanding(landing)) return showPlan(host, task, false);
  const question = `"${excerpt(task.title, 60)}" is landing.\n${landing.detail}\nCancel that?`;
  const cancel = (): Promise<void> => host.client('landing cancel', reference).then(() => host.flash('Cancelled.'));
  host.showSheet(confirmSheet(host, question, cancel));
}

function paragraph(text: string, columns: number, style?: Style): Line[] {
  return wrap(text, columns - 2).map((part) => [span(` ${part}`, style)]);
}

/** On as many lines as they take, and each of them can be clicked. */
function hintRows(hints: Hint[], columns: number): Hint[][] {
  const rows: Hint[][] = [[]];
  for (const hint of hints) {
    const row = rows.at(-1) as Hint[];
    if (row.length && lineWidth(hintLine([...row, hint])) > columns) rows.push([hint]);
    else row.push(hint);
  }
  return rows;
}

function keyAt(row: Hint[] | undefined, x: number): string {
  return row?.find((_, index) => x < lineWidth(hintLine(row.slice(0, index + 1))))?.[0] ?? '';
}

async function showPlan(host: Host, { id, title }: TaskSummary, withFix: boolean): Promise<void> {
  const task = String(id);
  let plan = await host.client('landing plan', { task });
  const choices = { keep: false, fix: withFix };
  const field = new TextField({ multiline: true });
  const draft = `landing ${id}`;
  await keepDraft(host, draft, { message: field });
  field.text ||= plan.message;
  const hasMessage = (): boolean =>
    plan.strategy !== 'rebase' || plan.isWaiting || plan.added.length + plan.changed.length > 0;

  const enqueue = async (): Promise<void> => {
    // Left as it was, the message is made when the task's turn comes, from the commits that it has by then.
    const message = field.text.trim() && field.text !== plan.message ? field.text : undefined;
    const allow = plan.held.map(({ path }) => path);
    await host.client('landing add', { task, strategy: plan.strategy, message, allow, ...choices });
    host.showSheet(null);
    host.work('Landing…', async (onNotice) => {
      const [report] = await host.client('landing wait', { tasks: [id] }, { onNotice });
      if (report?.state === 'failed')
        throw new BoughError(`Not landed. ${report.detail}\nPress ${host.keyFor('land')} on it for more.`);
      if (report?.state !== 'landed') return;
      host.flash(`${report.detail} Press ${host.keyFor('undo')} to undo.`);
      await dropDraft(host, draft);
    });
  };
  const nextStrategy = async (): Promise<void> => {
    const strategy = STRATEGIES[(STRATEGIES.indexOf(plan.strategy) + 1) % STRATEGIES.length];
    const isUnedited = field.text === plan.message;
    plan = await host.client('landing plan', { task, strategy });
    if (isUnedited) field.text = plan.message;
  };
  const confirmHeld = (): void => {
    const files = plan.held.map(({ path, reason }) => `- ${excerpt(path, 80)} ${reason}`);
    const question = [...files, `Put that in the history of ${plan.base} anyway?`].join('\n');
    host.showSheet(confirmSheet(host, question, enqueue, () => host.showSheet(sheet)));
  };

  let footer = { top: 0, rows: [] as Hint[][] };
  const sheet: Sheet = {
    get field() {
      return hasMessage() ? field : undefined;
    },
    draw({ rows, columns }) {
      const box = (isOn: boolean): string => (isOn ? '[x]' : '[ ]');
      const hints = hintRows(
        [
          ['enter', 'land'],
          ['tab', plan.strategy],
          ['ctrl-o', `${box(choices.keep)} keep it open`],
          ['ctrl-x', `${box(choices.fix)} agent fixes`],
          ['escape', 'cancel'],
        ],
        columns,
      );
      const input = hasMessage() ? field.draw(columns - 3, Math.max(1, Math.min(MAX_MESSAGE_ROWS, rows - 8))) : null;
      const facts = describePlan(plan, FILES_SHOWN)
        .flatMap(({ text, isWarning }) => paragraph(text, columns, isWarning ? { fg: COLORS.yellow } : undefined))
        .slice(0, Math.max(0, rows - 1 - hints.length - (input?.lines.length ?? 0)));
      const message = input && withPrompt('›', input, facts.length + 1);
      const lines = [rule(`Land ${excerpt(title, 60)}`, columns), ...facts, ...(message?.lines ?? [])];
      footer = { top: lines.length, rows: hints };
      return { lines: [...lines, ...hints.map(hintLine)], cursor: message?.cursor };
    },
    handle(event) {
      const clicked = event.type === 'click' ? keyAt(footer.rows[event.y - footer.top], event.x) : '';
      const name = event.type === 'key' ? event.name : clicked;
      if (name === 'enter') return plan.held.length ? confirmHeld() : enqueue();
      if (name === 'tab') return nextStrategy();
      if (name === 'ctrl-o') choices.keep = !choices.keep;
      if (name === 'ctrl-x') choices.fix = !choices.fix;
      if (hasMessage() && VIEW_KEYS.new.newline.keys.includes(name)) field.insert('\n');
      if (name === 'escape' || name === 'ctrl-c') host.showSheet(null);
    },
  };
  host.showSheet(sheet);
}

function failureSheet(host: Host, task: TaskSummary, { detail, output }: Result<'landing log'>): Sheet {
  const hints: Hint[] = [
    ['enter', 'try again'],
    ['f', 'have its agent fix it'],
    ['d', 'dismiss'],
    ['escape', 'close'],
  ];
  let scrolled = 0;
  let footer = { top: 0, rows: [] as Hint[][] };
  return {
    draw({ rows, columns }) {
      const keys = hintRows(hints, columns);
      const reason = paragraph(detail, columns, { ...BOLD, fg: COLORS.red }).slice(0, Math.floor(rows / 2));
      const log = output ? paragraph(output, columns, DIM) : [];
      const room = Math.max(0, rows - 1 - reason.length - keys.length);
      scrolled = Math.max(0, Math.min(scrolled, log.length - room));
      const end = log.length - scrolled;
      const lines = [
        rule(`Not landed: ${excerpt(task.title, 60)}`, columns),
        ...reason,
        ...log.slice(Math.max(0, end - room), end),
      ];
      footer = { top: lines.length, rows: keys };
      return { lines: [...lines, ...keys.map(hintLine)] };
    },
    handle(event) {
      const clicked = event.type === 'click' ? keyAt(footer.rows[event.y - footer.top], event.x) : '';
      const name = event.type === 'key' ? event.name : clicked;
      scrolled += event.type === 'wheel' ? -event.step : (SCROLL_STEPS[name] ?? 0);
      if (name === 'enter' || name === 'f') return showPlan(host, task, name === 'f');
      if (['d', 'escape', 'ctrl-c', 'q'].includes(name)) host.showSheet(null);
      return name === 'd' ? host.client('landing cancel', { task: String(task.id) }) : undefined;
    },
  };
}
