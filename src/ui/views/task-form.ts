import { BoughError } from '../../core/errors.ts';
import { type PermissionMode, TAGS, type Tag, type TaskSummary } from '../../core/model.ts';
import { fit, type Line } from '../../core/styled.ts';
import { excerpt } from '../../core/text.ts';
import type { Result } from '../../features/operations.ts';
import type { InputEvent } from '../kit/input.ts';
import { cycleStep, Option } from '../kit/option.ts';
import { rule, withPrompt } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Handler, Host, Picture, Size, View } from '../kit/view.ts';
import { startOptions } from './start-options.ts';

type Choices = Result<'new choices'> & { tasks: TaskSummary[] };
type Field = Option<Choices>;

const TWO_COLUMNS_FROM = 64;
const MAX_COLUMN_WIDTH = 60;

/** How the form writes another task. It begins with the id, which is all that is read back. */
export function taskLabel({ id, title }: TaskSummary): string {
  return `${id} ${excerpt(title.replaceAll(',', ''), 30)}`;
}

function option(label: string, offers: (choices: Choices) => readonly string[], fallback: Field['fallback']): Field {
  return new Option<Choices>(label, offers, fallback);
}

function makeOptions() {
  const plain = (label: string, fallback: string, offers: readonly string[] = []): Field =>
    option(
      label,
      () => offers,
      () => fallback,
    );
  return {
    ...startOptions<Choices>(),
    attempts: plain('Attempts', '1', ['1', '2', '3', '4']),
    title: plain('Title', 'from the prompt'),
    tag: plain('Tag', 'none', ['none', ...TAGS]),
    plan: plain('Plan file', 'none'),
    parent: option(
      'Epic',
      ({ tasks }) => ['none', ...tasks.filter(({ epic }) => epic).map(taskLabel)],
      () => 'none',
    ),
    after: option(
      'After',
      ({ tasks }) => ['none', ...tasks.map(taskLabel)],
      () => 'earlier subtasks',
    ),
    unattended: plain('Unattended', 'no', ['no', 'yes']),
  };
}

export type OptionName = keyof ReturnType<typeof makeOptions>;

/** What the task is and where it belongs, as opposed to how its agent runs. */
export const PLANNING: OptionName[] = ['title', 'tag', 'plan', 'parent', 'after', 'unattended'];

/** A prompt over two columns of options, for making a task and for editing one. */
export class TaskForm {
  readonly prompt = new TextField({ multiline: true });
  readonly options = makeOptions();
  choices: Choices | undefined;
  /** The project, unless its option names another. */
  project: string | undefined;
  private readonly host: Host;
  private readonly columns: Field[][];
  private focused: Field | undefined;
  private loading: Promise<void> | undefined;
  private optionAt: (x: number, y: number) => Field | undefined = () => undefined;

  constructor(host: Host, columns: OptionName[][], project?: string) {
    this.host = host;
    this.project = project;
    this.columns = columns.map((names) => names.map((name) => this.options[name]));
  }

  /** git is not waited for: the prompt can be typed at once. */
  load(): void {
    this.loading = new Promise((resolve) => setTimeout(resolve, 5)).then(() => this.loadChoices()).catch(() => {});
  }

  /** Finishes the word in hand, and returns the options as `new` and `edit` take them. */
  async read() {
    await this.focus(this.focused);
    const { title, tag, plan, parent, after, unattended, model, mode } = this.options;
    const reference = (text: string): string => /^#?(\d+)( |$)/.exec(text)?.[1] ?? text;
    const named = after.value?.split(',').map((part) => part.trim());
    if (unattended.value && !/^(yes|no)$/.test(unattended.value)) throw new BoughError('Unattended is yes or no.');
    return {
      ...{ title: title.value, prompt: this.prompt.text, tag: tag.value as Tag | undefined, plan: plan.value },
      parent: parent.value && reference(parent.value),
      after: named
        ?.filter(Boolean)
        .flatMap((part) => (/^[#\d ]+$/.test(part) ? (part.match(/\d+/g) ?? []) : reference(part))),
      unattended: unattended.value === 'yes',
      ...{ model: model.value, permissionMode: mode.value as PermissionMode | undefined },
    };
  }

  keys(): Record<'newline' | 'nextField' | 'previousField', Handler> {
    const order = [undefined, ...this.columns.flat()];
    const tab = (step: number) => (): Promise<void> =>
      this.focus(order.at((order.indexOf(this.focused) + step) % order.length));
    return { newline: () => this.focused || this.prompt.insert('\n'), nextField: tab(1), previousField: tab(-1) };
  }

  parts(): Pick<View, 'field' | 'wantsCharacters' | 'draw' | 'handle'> {
    return {
      field: () => this.focused?.field ?? this.prompt,
      wantsCharacters: () => this.focused?.field.text !== '',
      draw: (size) => this.draw(size),
      handle: (event) => this.handle(event),
    };
  }

  private async loadChoices(): Promise<void> {
    const { client } = this.host;
    const project = this.options.project.value ?? this.project;
    const [choices, { tasks }] = await Promise.all([client('new choices', { project }), client('overview', {})]);
    this.choices = {
      ...choices,
      tasks: tasks.filter((task) => task.project === choices.project && task.stage !== 'done'),
    };
    this.host.redraw();
  }

  private async focus(next: Field | undefined): Promise<void> {
    await this.loading;
    const { focused, choices, options } = this;
    // "1" is task 1, not the start of task 12.
    const isId = (focused === options.parent || focused === options.after) && /^\d+$/.test(focused.value ?? '');
    if (choices && !isId) focused?.complete(choices);
    if (focused === options.project) await this.loadChoices();
    this.focused = next;
  }

  private draw({ rows, columns }: Size): Picture {
    const { focused, choices } = this;
    const grid = columns < TWO_COLUMNS_FROM ? [this.columns.flat()] : this.columns;
    const width = Math.min(MAX_COLUMN_WIDTH, Math.floor(columns / grid.length));
    const count = Math.max(1, Math.min(rows - 3, Math.max(...grid.map(({ length }) => length))));
    const from = Math.max(0, ...grid.map((column) => column.indexOf(focused as Field) + 1 - count));
    const height = Math.max(1, rows - count - 2);
    const text = withPrompt('›', this.prompt.draw(columns - 4, height, 'What should the agent do?'), 0);
    this.optionAt = (x, y) => (y > height ? grid[Math.floor(x / width)]?.[y - height - 1 + from] : undefined);
    let { cursor } = text;
    const drawRow = (y: number): Line =>
      grid.flatMap((column, index) => {
        const one = column[from + y];
        if (!one) return fit([], width);
        const { line, x } = one.draw(one === focused, width, choices ? (one.fallback(choices) ?? 'default') : '');
        if (one === focused) cursor = { x: index * width + x, y: height + 1 + y };
        return fit(line, width);
      });
    const lines = [
      ...Array.from({ length: height }, (_, y) => text.lines[y] ?? []),
      rule('', columns),
      ...Array.from({ length: count }, (_, y) => drawRow(y)),
      focused && choices ? focused.drawOffers(choices) : [],
    ];
    return { lines, cursor };
  }

  private handle(event: InputEvent): unknown {
    if (event.type === 'click') return this.focus(this.optionAt(event.x, event.y));
    const step = cycleStep(event);
    if (step && this.choices) this.focused?.cycle(this.choices, step);
  }
}
