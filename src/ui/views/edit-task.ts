import type { TaskSummary } from '../../core/model.ts';
import type { Input } from '../../features/operations.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import type { Host, View } from '../kit/view.ts';
import { PLANNING, TaskForm, taskLabel } from './task-form.ts';

/** `typed` is text from elsewhere that could not be saved, and takes the place of the task's own. */
export function editTaskView(host: Host, reference?: string, typed?: { title: string; prompt: string }): View<'edit'> {
  const form = new TaskForm(host, [PLANNING, ['agent', 'model', 'mode']]);
  const { prompt, options } = form;
  let task: TaskSummary | undefined;
  let before: Input<'edit'> = {};
  const draft = (): string => `edit ${task?.id}`;

  /** An option that has been emptied takes away what it held. */
  const read = async (): Promise<Input<'edit'>> => {
    const { title = '', tag = 'none', plan = 'none', parent = 'none', after = ['order'], ...rest } = await form.read();
    return { ...rest, title, tag, plan, parent, after, agent: options.agent.value } as Input<'edit'>;
  };
  const close = async (): Promise<void> => {
    await dropDraft(host, draft());
    host.close();
  };
  const save = async (): Promise<void> => {
    const changed = Object.entries(await read()).filter(
      ([name, value]) => value !== undefined && String(value) !== String(before[name as keyof typeof before]),
    );
    if (task && changed.length) await host.client('edit', { task: String(task.id), ...Object.fromEntries(changed) });
    await close();
  };

  return {
    name: 'edit',
    handlers: { ...form.keys(), save, close },
    ...form.parts(),

    async refresh() {
      if (task) return;
      const [shown, { tasks }] = await Promise.all([
        host.client('show', { task: reference }),
        host.client('overview', {}),
      ]);
      const epic = tasks.find(({ id }) => id === shown.parent);
      const texts = {
        ...{ title: shown.title, tag: shown.tag, plan: shown.plan, parent: epic ? taskLabel(epic) : shown.parent },
        ...{
          after: shown.after && (shown.after.join(', ') || 'none'),
          unattended: shown.epic?.unattended ? 'yes' : '',
        },
        ...{ agent: shown.agent, model: shown.model, mode: shown.permissionMode },
      };
      for (const [name, text] of Object.entries(texts))
        options[name as keyof typeof texts].field.text = String(text ?? '');
      prompt.text = shown.prompt;
      before = await read();
      task = shown;

      prompt.text = '';
      await keepDraft(host, draft(), { prompt });
      prompt.text = typed?.prompt ?? (prompt.text || shown.prompt);
      options.title.field.text = typed?.title ?? shown.title;
      form.project = shown.project;
      form.load();
    },
  };
}
