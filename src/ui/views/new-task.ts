import { BoughError } from '../../core/errors.ts';
import { PERMISSION_MODES, type PermissionMode } from '../../core/model.ts';
import type { Line } from '../../core/styled.ts';
import type { Input, Result } from '../../features/operations.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import { cycleStep, Option } from '../kit/option.ts';
import { confirmSheet, rule, withPrompt } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Host, View } from '../kit/view.ts';

type Choices = Result<'new choices'>;

const DRAFT = 'new task';

export function newTaskView(host: Host, given: { project?: string; prompt?: string }): View<'new'> {
  const prompt = new TextField({ multiline: true });
  const project = new Option<Choices>(
    'Project',
    (offer) => offer.projects,
    (offer) => offer.project,
  );
  const base = new Option<Choices>(
    'Base',
    (offer) => offer.branches,
    (offer) => offer.defaults.base,
  );
  const agent = new Option<Choices>(
    'Agent',
    (offer) => offer.agents,
    (offer) => offer.defaults.agent,
  );
  const model = new Option<Choices>(
    'Model',
    (offer) => offer.models,
    (offer) => offer.defaults.model,
  );
  const mode = new Option<Choices>(
    'Permissions',
    () => PERMISSION_MODES,
    (offer) => offer.defaults.permissionMode,
  );
  const options = [project, base, agent, model, mode];
  let focused: Option<Choices> | undefined;
  let choices: Choices | undefined;
  let loading: Promise<void> | undefined;
  let optionsTop = 0;
  let isSubmitting = false;

  const loadChoices = async (): Promise<void> => {
    choices = await host.client('new choices', { project: project.value ?? given.project });
    host.redraw();
  };
  const focus = async (option: Option<Choices> | undefined): Promise<void> => {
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

  const drawOption = (option: Option<Choices>, columns: number): { line: Line; x: number } => {
    const fallback = choices
      ? (option.fallback(choices) ?? (option === project ? 'the path of a repository' : 'default'))
      : '';
    return option.draw(option === focused, columns, fallback);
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
          focused && choices ? focused.drawOffers(choices) : [],
        ],
        cursor: focused ? { x: drawn[index]?.x ?? 0, y: optionsTop + index } : text.cursor,
      };
    },

    handle(event) {
      if (event.type === 'click') return focus(options[event.y - optionsTop]);
      const step = cycleStep(event);
      if (step && choices) focused?.cycle(choices, step);
    },
  };
}
