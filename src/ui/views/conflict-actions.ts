import type { TaskSummary } from '../../core/model.ts';
import { excerpt, someOf } from '../../core/text.ts';
import { conflictSpan, fileLabel, rivalOf } from '../../features/radar/format.ts';
import { confirmSheet } from '../kit/sheets.ts';
import type { Host } from '../kit/view.ts';

const MAX_FILES = 8;

/** Shows what a task clashes with as of now, and offers to tell its agent. */
export function offerWarning(host: Host, { id, title }: TaskSummary): Promise<void> {
  const reference = { task: String(id) };
  const send = (): void => host.work('Sending…', () => host.client('warn', reference).then(() => host.flash('Sent.')));
  const offer = async (): Promise<void> => {
    let problem = '';
    const entries = await host.client('conflicts', reference, { onNotice: (notice) => (problem ||= notice) });
    const name = `"${excerpt(title, 60)}"`;
    if (!entries.length) return host.flash(`Found no conflicts for ${name}. ${problem}`);
    const base = entries.find((entry) => entry.base)?.base;
    const clashes = entries.flatMap((entry) => [
      `${conflictSpan(entry).text} ${rivalOf(entry, id)}`,
      `  ${someOf(entry.files.map(fileLabel), MAX_FILES)}`,
    ]);
    const question = base
      ? `Ask its agent to rebase onto ${base}${entries.length > 1 ? ', and tell it of the overlap' : ''}?`
      : 'Tell its agent of the overlap?';
    host.showSheet(confirmSheet(host, [`${name} conflicts with:`, ...clashes, '', question].join('\n'), send));
  };
  // Keys wait for it, or the question could open over something that is being typed.
  return new Promise((done) => host.work('Checking for conflicts…', () => offer().finally(done)));
}
