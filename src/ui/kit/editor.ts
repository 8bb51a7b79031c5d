import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { TextField } from './text-field.ts';
import type { Host } from './view.ts';

/** Opens an absolute path at a line. A terminal editor takes over the view until it exits. */
export async function openInEditor(host: Host, file: string, line: number): Promise<void> {
  const argv = await host.client('editor open', { file, line: Math.max(1, line) });
  if (argv) await host.runProgram(argv);
  else host.flash(`Opened ${basename(file)} in your editor.`);
}

export async function editField(host: Host, field: TextField): Promise<void> {
  const directory = await mkdtemp(join(tmpdir(), 'bough-'));
  const file = join(directory, 'message.md');
  try {
    await writeFile(file, field.text);
    const argv = await host.client('editor open', { file });
    if (argv) await host.runProgram(argv);
    const edited = await readFile(file, 'utf8').catch(() => field.text);
    field.text = '';
    field.insert(edited.replace(/\n$/, ''));
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
