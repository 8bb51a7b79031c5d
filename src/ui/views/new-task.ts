import { BoughError } from '../../core/errors.ts';
import type { Tag, TaskSummary } from '../../core/model.ts';
import type { Input } from '../../features/operations.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import { confirmSheet } from '../kit/sheets.ts';
import type { Host, View } from '../kit/view.ts';
import { type OptionName, PLANNING, TaskForm, taskLabel } from './task-form.ts';

const DRAFT = 'new task';
const RUNNING: OptionName[] = ['project', 'base', 'agent', 'model', 'mode', 'attempts'];

export interface NewTaskGiven {
  project?: string;
  prompt?: string;
  tag?: Tag;
  parent?: TaskSummary;
  /** Set by the board, whose form begins with the title, and which the person does not leave. */
  onCard?(task: TaskSummary): void;
}

export function newTaskView(host: Host, given: NewTaskGiven): View<'new'> {
  const { onCard } = given;
  const form = new TaskForm(host, onCard ? [PLANNING, RUNNING] : [RUNNING, PLANNING], given.project);
  const { prompt, options } = form;
  options.tag.field.text = given.tag ?? '';
  options.parent.field.text = given.parent ? taskLabel(given.parent) : '';
  let isLoaded = false;
  let isSubmitting = false;

  const submit = (backlog: boolean) => async (): Promise<void> => {
    if (isSubmitting) return;
    const values = await form.read();
    const { untrusted, project } = form.choices ?? {};
    if (!project) throw new BoughError('This is not a git repository; give the path of one under Project.');
    const { base, agent, attempts } = options;
    if (!/^\d*$/.test(attempts.value ?? '')) throw new BoughError('Attempts is a number, such as 3.');
    const input = {
      ...{ ...values, project, backlog, base: base.value, agent: agent.value ? [agent.value] : [] },
      attempts: attempts.value ? Number(attempts.value) : undefined,
    };
    if (!untrusted) return start(input);
    const question = `The config of ${project} asks for:\n${untrusted.lines.map((line) => `- ${line}`).join('\n')}\nTrust it? With no, the task starts without these.`;
    const trust = (): Promise<void> =>
      host.client('trust', { project, confirmed: untrusted.digest }).then(() => start(input));
    host.showSheet(confirmSheet(host, question, trust, () => start(input)));
  };
  const start = (input: Input<'new'>): void => {
    isSubmitting = true;
    // `dispatch` knows what to do with a card that is only a title.
    const dispatches = !!onCard && !input.backlog && !input.prompt?.trim();
    const card = onCard && { focus: false, backlog: input.backlog || dispatches };
    host.work(input.backlog ? 'Adding…' : 'Starting…', async (onNotice) => {
      const task = await host.client('new', { ...input, ...card }, { onNotice }).catch((error) => {
        isSubmitting = false;
        throw error;
      });
      await dropDraft(host, DRAFT);
      onCard?.(task);
      host.close();
      if (dispatches) await host.client('dispatch', { task: String(task.id) }, { onNotice });
    });
  };

  return {
    name: 'new',
    handlers: { ...form.keys(), start: submit(false), backlog: submit(true), close: () => host.close() },
    ...form.parts(),

    async refresh() {
      if (isLoaded) return;
      isLoaded = true;
      form.load();
      await keepDraft(host, DRAFT, { prompt, title: options.title.field });
      if (given.prompt) prompt.insert((prompt.text && '\n') + given.prompt);
    },
  };
}
