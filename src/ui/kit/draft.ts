import { coalesce } from '../../core/async.ts';
import type { TextField } from './text-field.ts';
import type { Host } from './view.ts';

/** Fills fields with what was last typed under `name`, and stores every change, so that no text dies with a view. */
export async function keepDraft(host: Host, name: string, fields: Record<string, TextField>): Promise<void> {
  const stored = await host.client('draft get', { name });
  const texts = (): Record<string, string> =>
    Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, field.text]));
  // A draft that cannot be stored is still on screen.
  const save = coalesce(() => host.client('draft set', { name, fields: texts() }).catch(() => {}));
  for (const [key, field] of Object.entries(fields)) {
    const { onChange } = field;
    field.text ||= stored[key] ?? '';
    field.onChange = () => {
      onChange();
      void save();
    };
  }
}

export function dropDraft(host: Host, name: string): Promise<void> {
  return host.client('draft set', { name, fields: {} });
}
