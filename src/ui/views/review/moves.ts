import { BoughError } from '../../../core/errors.ts';
import { ago, codeLine, excerpt } from '../../../core/text.ts';
import { choiceSheet } from '../../kit/palette.ts';
import { textSheet } from '../../kit/sheets.ts';
import { TextField } from '../../kit/text-field.ts';
import type { DiffPane } from './pane.ts';
import type { Session } from './session.ts';

export function requirePane({ pane }: Session): DiffPane {
  if (!pane) throw new BoughError('There is no file to act on.');
  return pane;
}

/** At the end of a file it goes on into the next. */
export async function toHunk(session: Session, step: 1 | -1): Promise<void> {
  if (session.pane?.toHunk(step) || !session.files.items[session.index + step]) return;
  await session.showFile(session.index + step);
  if (step < 0) session.pane?.toHunk(step, session.pane.rows.length);
}

/** Looks through every file in turn, and round to the start. `isWanted` turns false at the next key. */
export async function toMatch(session: Session, step: 1 | -1, isWanted: () => boolean, from?: number): Promise<void> {
  const { query, index: start, files, host } = session;
  if (!query) throw new BoughError(`Press ${host.keyFor('search')} to search.`);
  const seek = (pane: DiffPane | null): boolean => !!pane?.toMatch(query, step, step > 0 ? -1 : pane.rows.length);
  if (session.pane?.toMatch(query, step, from)) return;
  const { items } = files;
  host.work('Searching…', async (progress) => {
    for (let offset = 1; offset <= items.length && isWanted(); offset++) {
      const item = items.at((start + step * offset) % items.length);
      progress(`Searching… ${offset}/${items.length}`);
      if (!item || !seek(await session.paneOf(item)) || !isWanted()) continue;
      await session.showFile(files.items.findIndex(({ key }) => key === item.key));
      seek(session.pane);
      return;
    }
    if (isWanted()) host.flash(`Nothing in these changes matches "${excerpt(query, 40)}".`);
  });
}

export function askQuery(session: Session, onQuery: () => unknown): void {
  const field = new TextField();
  field.onChange = () => {
    session.query = field.text;
  };
  const onSubmit = (): unknown => {
    session.host.showSheet(null);
    return onQuery();
  };
  const onCancel = (): void => {
    session.query = '';
  };
  session.host.showSheet(textSheet(session.host, { title: 'Search', field, verb: 'find', onSubmit, onCancel }));
}

export function chooseFile(session: Session): void {
  const choices = session.files.items.map(({ key, file }) => ({
    label: codeLine(file.name),
    hint: file.section === 'changes' ? '' : file.section,
    run: () => session.showFile(session.files.items.findIndex((item) => item.key === key)),
  }));
  session.host.showSheet(choiceSheet(session.host, 'file', choices, 'show'));
}

export async function chooseScope(session: Session): Promise<void> {
  const { host, place } = session;
  const { turns, commits } = await host.client('review history', place);
  const choice = (label: string, hint: string, scope: Session['scope']) => ({
    label,
    hint,
    run: () => session.changeScope(scope),
  });
  const choices = [
    choice('Since I last looked', '', { scope: 'unseen' }),
    choice('Everything against the base', '', { scope: 'all' }),
    choice('Uncommitted', '', { scope: 'uncommitted' }),
    ...turns.map(({ id, at, note }) => choice(`Turn: ${note}`, ago(at), { turn: id })),
    ...commits.map(({ id, at, note }) => choice(`Commit: ${excerpt(note, 200)}`, ago(at), { commit: id })),
  ];
  host.showSheet(choiceSheet(host, 'scope', choices, 'compare'));
}
