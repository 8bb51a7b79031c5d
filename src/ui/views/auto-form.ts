import { BoughError, messageOf } from '../../core/errors.ts';
import { COLORS, DIM, type Line, span } from '../../core/styled.ts';
import { OVERLAPS } from '../../features/automations/automation.ts';
import type { Input, Result } from '../../features/operations.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import { cycleStep, Option } from '../kit/option.ts';
import { rule, withPrompt } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Host, View } from '../kit/view.ts';
import { startOptions } from './start-options.ts';

type Choices = Result<'new choices'> & { zones: Result<'auto zones'> };
type Field = Option<Choices>;

const SCHEDULES = ['0 9 * * 1-5', '@hourly', '@daily', '@weekly', '*/30 * * * *'];

function formFields(): Record<Exclude<keyof Input<'auto add'>, 'prompt'>, Field> {
  const option = (label: string, offers: (choices: Choices) => readonly string[], fallback: Field['fallback']): Field =>
    new Option(label, offers, fallback);
  const { mode: permissionMode, ...start } = startOptions<Choices>();
  return {
    name: option(
      'Name',
      () => [],
      () => 'from the prompt',
    ),
    cron: option(
      'Schedule',
      () => SCHEDULES,
      () => 'only on demand',
    ),
    timezone: option(
      'Time zone',
      ({ zones }) => zones.all,
      ({ zones }) => zones.own,
    ),
    overlap: option(
      'Overlap',
      () => OVERLAPS,
      () => 'skip',
    ),
    ...start,
    permissionMode,
  };
}

/** Makes an automation, or edits the one whose id is given. */
export function autoFormView(host: Host, id?: string): View<'auto-form'> {
  const { client } = host;
  const draft = `automation ${id ?? 'new'}`;
  const prompt = new TextField({ multiline: true });
  const form = formFields();
  const names = Object.keys(form) as (keyof typeof form)[];
  const options = Object.values(form);
  let focused: Field | undefined;
  let choices: Choices | undefined;
  let loading: Promise<void> | undefined;
  let preview: Line = [];
  let optionsTop = 0;

  const loadChoices = async (): Promise<void> => {
    const [offered, zones] = await Promise.all([
      client('new choices', { project: form.project.value }),
      client('auto zones', {}),
    ]);
    choices = { ...offered, zones };
    host.redraw();
  };
  const loadPreview = async (): Promise<void> => {
    const { cron, timezone } = form;
    const times = cron.value
      ? client('auto preview', { cron: cron.value, timezone: timezone.value })
      : Promise.resolve([]);
    preview = await times.then(
      (next) => (next.length ? [span(` Next: ${next.join(', ')}`, DIM)] : []),
      (error) => [span(` ${messageOf(error)}`, { fg: COLORS.yellow })],
    );
    host.redraw();
  };
  const load = async (): Promise<void> => {
    const old = id ? (await client('auto ls', {})).find((automation) => String(automation.id) === id) : undefined;
    if (id && !old) throw new BoughError(`There is no automation ${id}; see bough auto ls.`);
    // An edit keeps only its prompt as a draft: its settings may be changed from elsewhere meanwhile.
    const settings = Object.fromEntries(old ? [] : names.map((name) => [name, form[name].field]));
    await keepDraft(host, draft, { prompt, ...settings });
    if (old && prompt.text && prompt.text !== old.prompt) host.flash('This is your unsaved edit of the prompt.');
    prompt.text ||= old?.prompt ?? '';
    for (const name of names) form[name].field.text ||= old?.[name] ?? '';
    await Promise.all([loadChoices(), loadPreview()]);
  };
  const focus = async (option: Field | undefined): Promise<void> => {
    if (choices && focused !== form.cron) focused?.complete(choices);
    focused?.settle();
    if (focused === form.project) await loadChoices();
    focused = option;
    await loadPreview();
  };
  const tab = (step: number) => (): Promise<void> => {
    const order = [undefined, ...options];
    return focus(order.at((order.indexOf(focused) + step) % order.length));
  };

  return {
    name: 'auto-form',
    handlers: {
      async save() {
        await focus(focused);
        if (!choices?.project)
          throw new BoughError('This is not a git repository; give the path of one under Project.');
        const input = {
          ...Object.fromEntries(names.map((name) => [name, form[name].value ?? ''])),
          ...{ prompt: prompt.text, project: choices.project, name: form.name.value },
          ...{ overlap: form.overlap.value ?? 'skip', permissionMode: form.permissionMode.value ?? 'unset' },
        } as Input<'auto add'>;
        let notice = '';
        const onNotice = (message: string): void => {
          notice = message;
        };
        const saved = await (id
          ? client('auto edit', { ...input, automation: id }, { onNotice })
          : client('auto add', input, { onNotice }));
        await dropDraft(host, draft);
        await host.open('auto', String(saved.id));
        if (notice) host.flash(notice);
      },
      newline: () => focused || prompt.insert('\n'),
      nextField: tab(1),
      previousField: tab(-1),
      close: () =>
        focus(focused)
          .catch(() => {})
          .then(() => host.open('auto', id)),
    },
    field: () => focused?.field ?? prompt,
    wantsCharacters: () => focused?.field.text !== '',

    async refresh() {
      if (loading) return;
      loading = load();
      await loading;
    },

    onInput() {
      // Once the key has had its effect.
      if (focused === form.cron || focused === form.timezone) setImmediate(loadPreview);
    },

    draw({ rows, columns }) {
      const height = Math.max(1, rows - options.length - 3);
      const text = withPrompt('›', prompt.draw(columns - 4, height, 'What should the agent do in each run?'), 0);
      const drawn = options.map((option) =>
        option.draw(option === focused, columns, choices ? (option.fallback(choices) ?? 'default') : ''),
      );
      optionsTop = height + 1;
      const index = focused ? options.indexOf(focused) : -1;
      return {
        lines: [
          ...Array.from({ length: height }, (_, y) => text.lines[y] ?? []),
          rule(id ? 'Edit the automation' : 'New automation', columns),
          ...drawn.map(({ line }) => line),
          preview,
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
