import { BoughError } from '../../../core/errors.ts';
import { excerpt, plural, someOf } from '../../../core/text.ts';
import { dropDraft, keepDraft } from '../../kit/draft.ts';
import { confirmSheet, textSheet } from '../../kit/sheets.ts';
import { TextField } from '../../kit/text-field.ts';
import { requirePane } from './moves.ts';
import type { DiffPane } from './pane.ts';
import type { Session } from './session.ts';

function chosenLines(pane: DiffPane): number[] | undefined {
  if (!pane.lines.some(({ sign }) => sign !== ' ')) return undefined;
  if (!pane.chosen.length) throw new BoughError('Move to a changed line first.');
  return pane.chosen;
}

function requireScope({ scope, host }: Session, wanted: string[], advice: string, action: string): void {
  if (!wanted.includes(scope.scope ?? '')) throw new BoughError(`${advice}; press ${host.keyFor(action)}.`);
}

async function thenReload(session: Session, change: Promise<unknown>): Promise<void> {
  if (session.pane) session.pane.anchor = null;
  await change.finally(() => session.reload());
}

const MARK_ADVICE = 'Files are marked viewed in "Since I last looked" or against the base';

export async function toggleViewed(session: Session): Promise<void> {
  const { host, place, files, index } = session;
  if (!['all', 'unseen'].includes(session.scope.scope ?? '')) return session.showFile(index + 1);
  const [pane, file] = [requirePane(session), files.current?.file];
  if (file?.path !== pane.file.path) return;
  const isViewed = file.viewed !== 'yes';
  await host.client('review viewed', { ...place, files: [pane.file], isViewed });
  file.viewed = isViewed ? 'yes' : 'no';
  const isOpen = ({ file }: (typeof files.items)[number]): boolean => file.viewed !== 'yes';
  const later = files.items.findIndex((item, at) => at > index && isOpen(item));
  const next = later >= 0 ? later : files.items.findIndex(isOpen);
  if (isViewed && next >= 0) await session.showFile(next);
  else if (isViewed) sayAllViewed(session);
  // The next file is on screen already; the list catches up.
  session.reload().then(
    () => host.redraw(),
    () => {},
  );
}

function sayAllViewed({ host, listing, place }: Session): void {
  const hasUnsent = listing?.comments.some(({ isSent }) => !isSent);
  const next = hasUnsent ? `${host.keyFor('send')} sends your comments` : `${host.keyFor('land')} lands it`;
  host.flash(place.task ? `All viewed. ${next}; ${host.keyFor('otherTask')} goes to another task.` : 'All viewed.');
}

export async function markAllViewed(session: Session): Promise<void> {
  requireScope(session, ['all', 'unseen'], MARK_ADVICE, 'scope');
  const files = session.files.items.map(({ file }) => file).filter(({ viewed }) => viewed !== 'yes');
  await thenReload(session, session.host.client('review viewed', { ...session.place, files, isViewed: true }));
  sayAllViewed(session);
}

const STAGE_ADVICE = 'Staging is done among the uncommitted changes';

export function toggleStaged(session: Session, what: 'lines' | 'file'): Promise<void> {
  requireScope(session, ['uncommitted'], STAGE_ADVICE, 'uncommitted');
  const pane = requirePane(session);
  const chosen = { change: pane.file, lines: what === 'lines' ? chosenLines(pane) : undefined };
  const { items } = session.files;
  const next = items[session.index + 1]?.key;
  const { key } = session.files.current ?? {};
  const staging = session.host.client('review stage', {
    ...session.place,
    ...chosen,
    isStaged: pane.file.section === 'staged',
  });
  return thenReload(session, staging).then(async () => {
    // When the file has left its section, the one that followed it is next.
    const keys = session.files.items.map((item) => item.key);
    if (!keys.includes(key ?? '') && keys.includes(next ?? '')) await session.showFile(keys.indexOf(next ?? ''));
    else if (!session.pane?.chosen.length) session.pane?.toHunk(1);
  });
}

export async function stageAll(session: Session, isStaged?: boolean): Promise<void> {
  if (session.scope.scope !== 'uncommitted') await session.changeScope({ scope: 'uncommitted' });
  const areAllStaged = session.files.items.every(({ file }) => file.section === 'staged');
  await thenReload(
    session,
    session.host.client('review stage all', { ...session.place, isStaged: isStaged ?? areAllStaged }),
  );
}

export async function discard(session: Session, what: 'lines' | 'file'): Promise<void> {
  const { host, place } = session;
  requireScope(session, ['all', 'unseen', 'uncommitted'], 'Only working files can be discarded from', 'scope');
  const pane = requirePane(session);
  if (pane.file.section === 'staged')
    throw new BoughError(`Unstage it first, with ${host.keyFor(what === 'file' ? 'stageFile' : 'stage')}.`);
  const lines = what === 'lines' ? chosenLines(pane) : undefined;
  const name = excerpt(pane.file.name, 80);
  const question = lines
    ? `Discard ${plural(lines.length, 'changed line')} of ${name}?`
    : `Discard these changes to ${name}?`;
  const act = async (): Promise<void> => {
    await thenReload(session, host.client('review discard', { ...place, change: pane.file, lines }));
    host.flash(`Discarded. Press ${host.keyFor('undo')} to undo.`);
  };
  host.showSheet(confirmSheet(host, question, act));
}

export async function commit(session: Session): Promise<void> {
  const { host, place } = session;
  const { count, isStaged, warnings } = await host.client('review pending', place);
  const field = new TextField({ multiline: true });
  const draft = `commit ${place.task ?? place.project}`;
  await keepDraft(host, draft, { text: field });
  const onSubmit = (): void => {
    host.showSheet(null);
    host.work('Committing…', async () => {
      const { argv } = await host.client('review commit', { ...place, message: field.text, all: !isStaged });
      if (argv) await host.runProgram(argv);
      await session.reload();
      // Whether the person gave their passphrase is not known here, so the message is kept.
      if (argv) return;
      await dropDraft(host, draft);
      host.flash(`Committed ${plural(count, 'file')}.`);
    });
  };
  const title = `Commit ${isStaged ? plural(count, 'staged file') : `all ${plural(count, 'changed file')}`}`;
  const ask = (): void => host.showSheet(textSheet(host, { title, field, verb: 'commit', onSubmit }));
  if (!warnings.length) return ask();
  host.showSheet(confirmSheet(host, `${someOf(warnings, 5)}. Commit anyway?`, ask));
}
