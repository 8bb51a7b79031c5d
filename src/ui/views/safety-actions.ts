import { BoughError } from '../../core/errors.ts';
import type { TaskSummary } from '../../core/model.ts';
import { age, excerpt } from '../../core/text.ts';
import { choiceSheet } from '../kit/palette.ts';
import { confirmSheet } from '../kit/sheets.ts';
import type { Host } from '../kit/view.ts';

/** Says what the guard found before it asks, so that a yes is an informed one. */
export async function putAway(host: Host, task: TaskSummary, how: 'rm' | 'archive'): Promise<void> {
  const reference = { task: String(task.id) };
  const findings = await host.client('rm check', reference);
  const [verb, doing, done] = how === 'rm' ? ['Remove', 'Removing…', 'Removed'] : ['Archive', 'Archiving…', 'Archived'];
  const title = `"${excerpt(task.title, 60)}"`;
  const question = findings.length
    ? [`${title} has:`, ...findings.map((finding) => `- ${finding}`), `${verb} it anyway?`].join('\n')
    : `${verb} ${title} with its window and worktree?`;
  const act = (): void =>
    host.work(doing, async (onNotice) => {
      await host.client(how, { ...reference, force: findings.length > 0 }, { onNotice });
      host.flash(`${done}. Press ${host.keyFor('undo')} to undo.`);
    });
  host.showSheet(confirmSheet(host, question, act));
}

export async function offerUndo(host: Host): Promise<void> {
  const { id, label } = await host.client('undo', { dryRun: true });
  const undo = (): void =>
    host.work('Undoing…', async (onNotice) => {
      await host.client('undo', { action: id }, { onNotice });
      host.flash(`Undid ${label}.`);
    });
  host.showSheet(confirmSheet(host, `Undo ${label}?`, undo));
}

export async function offerRewind(host: Host, { id }: TaskSummary): Promise<void> {
  const task = String(id);
  const snapshots = await host.client('rewind', { task });
  if (!Array.isArray(snapshots) || !snapshots.length)
    throw new BoughError('It has no snapshots yet; one is taken as each turn ends.');
  const rewind = (to: number): void =>
    host.work('Rewinding…', async () => {
      const result = await host.client('rewind', { task, to });
      if ('message' in result) host.flash(`${result.message} Press ${host.keyFor('undo')} to undo.`);
    });
  const choices = snapshots.map((snapshot) => ({
    label: `${snapshot.id} ${snapshot.note}`,
    hint: age(Date.now() - snapshot.at),
    run: () => rewind(snapshot.id),
  }));
  host.showSheet(choiceSheet(host, 'snapshot', choices, 'rewind'));
}
