import type { TaskSummary } from '../../../core/model.ts';
import { editField } from '../../kit/editor.ts';
import { TextField } from '../../kit/text-field.ts';
import type { Host } from '../../kit/view.ts';
import { editTaskView } from '../edit-task.ts';

/** As in a commit message, the first line is the title. What is refused goes to the form, so that it is not lost. */
export async function editInEditor(host: Host, { id, title: oldTitle }: TaskSummary): Promise<void> {
  const task = String(id);
  const old = await host.client('board card', { task });
  const field = new TextField({ multiline: true });
  const heading = oldTitle.replaceAll('\n', ' ');
  field.text = `${heading}\n\n${old.prompt}`;
  await editField(host, field);
  const [title = '', ...rest] = field.text.split('\n');
  const prompt = rest.join('\n').replace(/^\n/, '');
  const edits = {
    title: title === heading ? undefined : title,
    prompt: prompt.trim() === old.prompt.trim() ? undefined : prompt,
  };
  if (!field.text.trim() || (edits.title ?? edits.prompt) === undefined) return;
  await host.client('edit', { task, ...edits }).catch(async (error) => {
    await host.show(editTaskView(host, task, { title, prompt: edits.prompt ?? old.prompt }));
    throw error;
  });
}
