import { BoughError } from '../../core/errors.ts';
import { PERMISSION_MODES, type PermissionMode } from '../../core/model.ts';
import { BOLD, COLORS, DIM, joined, type Line, span } from '../../core/styled.ts';
import { pad } from '../../core/text.ts';
import type { Input, Result } from '../../features/operations.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import { cursorBar, fuzzyFilter } from '../kit/list.ts';
import { confirmSheet, rule, withPrompt } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Host, View } from '../kit/view.ts';

type Choices = Result<'new choices'>;

const DRAFT = 'new task';
const LABEL_WIDTH = 13;
const CYCLE_STEPS: Record<string, number> = { down: 1, 'ctrl-n': 1, up: -1, 'ctrl-p': -1 };

/** A line of the form. Left empty it means the default, which it shows dimmed. */
class Option {
  readonly field = new TextField();
  readonly label: string;
  readonly fallback: (choices: Choices) => string | null | undefined;
  private readonly offers: (choices: Choices) => readonly string[];
  /** What the person typed, as opposed to what the arrows have put in the field. */
  private typed = '';

  constructor(label: string, offers: Option['offers'], fallback: Option['fallback']) {
    this.label = label;
    this.offers = offers;
    this.fallback = fallback;
    this.field.onChange = () => {
      this.typed = this.field.text;
    };
  }

  get value(): string | undefined {
    return this.field.text.trim() || undefined;
  }

  matches(choices: Choices): string[] {
    const offers = this.offers(choices).map((text) => ({ text }));
    return fuzzyFilter(this.typed, offers, [({ text }) => text]).map(({ item }) => item.text);
  }

  cycle(choices: Choices, step: number): void {
    const matches = this.matches(choices);
    const index = matches.indexOf(this.field.text || (this.fallback(choices) ?? ''));
    this.field.text = matches.at((index === -1 && step < 0 ? -1 : index + step) % matches.length) ?? this.field.text;
  }

  /** Finishes a word that begins only one of the offers. */
  complete(choices: Choices): void {
    const { value } = this;
    const [only, other] = value ? this.offers(choices).filter((offer) => offer.startsWith(value)) : [];
    if (only && !other) this.field.text = only;
  }
}

export function newTaskView(host: Host, given: { project?: string; prompt?: string }): View<'new'> {
  const prompt = new TextField({ multiline: true });
  const project = new Option(
    'Project',
    (offer) => offer.projects,
    (offer) => offer.project,
  );
  const base = new Option(
    'Base',
    (offer) => offer.branches,
    (offer) => offer.defaults.base,
  );
  const agent = new Option(
    'Agent',
    (offer) => offer.agents,
    (offer) => offer.defaults.agent,
  );
  const model = new Option(
    'Model',
    (offer) => offer.models,
    (offer) => offer.defaults.model,
  );
  const mode = new Option(
    'Permissions',
    () => PERMISSION_MODES,
    (offer) => offer.defaults.permissionMode,
  );
  const options = [project, base, agent, model, mode];
  let focused: Option | undefined;
  let choices: Choices | undefined;
  let loading: Promise<void> | undefined;
  let optionsTop = 0;
  let isSubmitting = false;

  const loadChoices = async (): Promise<void> => {
    choices = await host.client('new choices', { project: project.value ?? given.project });
    host.redraw();
  };
  const focus = async (option: Option | undefined): Promise<void> => {
    await loading;
    if (choices) focused?.complete(choices);
    if (focused === project) await loadChoices();
    focused = option;
  };
  const tab = (step: number) => (): Promise<void> => {
    const order = [undefined, ...options];
    return focus(order.at((order.indexOf(focused) + step) % order.length));
  };
  const submit = (backlog: boolean) => async (): Promise<void> => {
    if (isSubmitting) return;
    await focus(focused);
    if (!choices?.project) throw new BoughError('This is not a git repository; give the path of one under Project.');
    const input = {
      ...{
        prompt: prompt.text,
        project: choices.project,
        base: base.value,
        agent: agent.value ? [agent.value] : [],
        model: model.value,
      },
      ...{ permissionMode: mode.value as PermissionMode | undefined, backlog },
    };
    const { untrusted, project: name } = choices;
    if (!untrusted) return start(input);
    const question = `The config of ${name} asks for:\n${untrusted.lines.map((line) => `- ${line}`).join('\n')}\nTrust it? With no, the task starts without these.`;
    const trust = (): Promise<void> =>
      host.client('trust', { project: name, confirmed: untrusted.digest }).then(() => start(input));
    host.showSheet(confirmSheet(host, question, trust, () => start(input)));
  };
  const start = (input: Input<'new'>): void => {
    isSubmitting = true;
    host.work('Starting…', async (onNotice) => {
      await host.client('new', input, { onNotice }).finally(() => {
        isSubmitting = false;
      });
      await dropDraft(host, DRAFT);
      host.close();
    });
  };

  const drawOption = (option: Option, columns: number): { line: Line; x: number } => {
    const fallback = choices
      ? (option.fallback(choices) ?? (option === project ? 'the path of a repository' : 'default'))
      : '';
    const { lines, cursor } = option.field.draw(columns - LABEL_WIDTH - 2, 1, fallback);
    const isFocused = option === focused;
    const label = [cursorBar(isFocused), span(pad(option.label, LABEL_WIDTH), isFocused ? BOLD : undefined)];
    return { line: [...label, ...(lines[0] ?? [])], x: cursor.x + LABEL_WIDTH + 1 };
  };
  const drawOffers = (): Line => {
    if (!focused || !choices) return [];
    const matches = focused.matches(choices);
    const current = focused.field.text || focused.fallback(choices);
    const from = Math.max(0, matches.indexOf(current ?? '') - 2);
    const offers = matches
      .slice(from, from + 12)
      .map((text) => [span(text, text === current ? { fg: COLORS.magenta } : DIM)]);
    return offers.length ? [span(' ↑↓ ', BOLD), ...joined(offers, '  ')] : [];
  };

  return {
    name: 'new',
    handlers: {
      start: submit(false),
      backlog: submit(true),
      newline: () => focused || prompt.insert('\n'),
      nextField: tab(1),
      previousField: tab(-1),
      close: () => host.close(),
    },
    field: () => focused?.field ?? prompt,
    wantsCharacters: () => focused?.field.text !== '',

    async refresh() {
      if (loading) return;
      // git is not waited for: the prompt can be typed at once.
      loading = new Promise((resolve) => setTimeout(resolve, 5)).then(loadChoices).catch(() => {});
      await keepDraft(host, DRAFT, { prompt });
      if (given.prompt) prompt.insert((prompt.text && '\n') + given.prompt);
    },

    draw({ rows, columns }) {
      const height = Math.max(1, rows - options.length - 2);
      const text = withPrompt('›', prompt.draw(columns - 4, height, 'What should the agent do?'), 0);
      const drawn = options.map((option) => drawOption(option, columns));
      optionsTop = height + 1;
      const index = focused ? options.indexOf(focused) : -1;
      return {
        lines: [
          ...Array.from({ length: height }, (_, y) => text.lines[y] ?? []),
          rule('', columns),
          ...drawn.map(({ line }) => line),
          drawOffers(),
        ],
        cursor: focused ? { x: drawn[index]?.x ?? 0, y: optionsTop + index } : text.cursor,
      };
    },

    handle(event) {
      if (event.type === 'click') return focus(options[event.y - optionsTop]);
      const step = event.type === 'wheel' ? event.step : event.type === 'key' ? CYCLE_STEPS[event.name] : undefined;
      if (step && choices) focused?.cycle(choices, step);
    },
  };
}
