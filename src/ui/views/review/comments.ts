import { type CommentSummary, placeOfComment } from '../../../core/diff.ts';
import { BoughError } from '../../../core/errors.ts';
import { codeLine, excerpt, plural } from '../../../core/text.ts';
import { dropDraft, keepDraft } from '../../kit/draft.ts';
import { choiceSheet } from '../../kit/palette.ts';
import { confirmSheet, textSheet } from '../../kit/sheets.ts';
import { TextField } from '../../kit/text-field.ts';
import { requirePane } from './moves.ts';
import type { Session } from './session.ts';

async function ask(
  session: Session,
  title: string,
  text: string,
  save: (text: string) => Promise<unknown>,
): Promise<void> {
  const { host, place } = session;
  const field = new TextField({ multiline: true });
  const draft = `comment ${place.task ?? place.project} ${title}`;
  await keepDraft(host, draft, { text: field });
  field.text ||= text;
  const onSubmit = async (): Promise<void> => {
    await save(field.text.trim());
    host.showSheet(null);
    if (session.pane) session.pane.anchor = null;
    await Promise.all([dropDraft(host, draft), session.reloadComments()]);
  };
  host.showSheet(textSheet(host, { title, field, verb: 'save', onSubmit }));
}

function editComment(session: Session, { id, text }: CommentSummary): Promise<void> {
  return ask(session, `Comment ${id}`, text, (text) =>
    session.host.client('comment edit', { ...session.place, id, text }),
  );
}

export function writeComment(session: Session): Promise<void> {
  const pane = requirePane(session);
  if (pane.row?.type === 'comment' && pane.anchor === null) return editComment(session, pane.row.comment);
  const lines = pane.selected.flatMap((index) => pane.lines[index] ?? []);
  if (!lines.length && pane.lines.length) throw new BoughError('Move to a line first.');
  const [first, last] = [lines[0], lines.at(-1)];
  const range = { start: first ? first.new + (first.sign === '-' ? 1 : 0) : 1, end: last?.new ?? 0 };
  const { path, name, to } = pane.file;
  const comment = {
    path,
    blob: to?.blob ?? null,
    ...range,
    quote: lines.map(({ sign, text }) => sign + text.slice(0, 1000)),
  };
  const title = `Comment on ${codeLine(placeOfComment({ file: name, ...range }))}`;
  return ask(session, title, '', (text) =>
    session.host.client('review comment', { ...session.place, comment: { ...comment, text } }),
  );
}

export function deleteComment(session: Session, { id, text, isSent }: CommentSummary): unknown {
  const { host, place } = session;
  const remove = (): Promise<void> => host.client('comment rm', { ...place, id }).then(() => session.reloadComments());
  return isSent ? remove() : host.showSheet(confirmSheet(host, `Delete "${excerpt(text, 60)}"?`, remove));
}

async function showComment(session: Session, comment: CommentSummary): Promise<void> {
  const indexOf = (): number =>
    session.files.items.findIndex(({ file }) => [file.path, file.oldPath].includes(comment.path));
  if (indexOf() < 0) await session.changeScope({ scope: 'all' });
  if (indexOf() < 0) {
    const question = `${codeLine(comment.file)} no longer differs from the base. Delete "${excerpt(comment.text, 60)}"?`;
    return session.host.showSheet(
      confirmSheet(session.host, question, () => deleteComment(session, { ...comment, isSent: true })),
    );
  }
  await session.showFile(indexOf());
  session.pane?.seek(1, -1, (row) => row.type === 'comment' && row.comment.id === comment.id);
}

export async function listComments(session: Session): Promise<void> {
  const { host, place } = session;
  const comments = await host.client('comment ls', place);
  if (!comments.length) throw new BoughError(`There are no comments; press ${host.keyFor('comment')} on a line.`);
  const choices = comments.map((comment) => ({
    label: `${placeOfComment({ ...comment, file: comment.file.replace(/.*\//s, '') })} ${excerpt(comment.text, 200)}`,
    hint: comment.hasChanged ? 'changed' : comment.isSent ? 'sent' : 'unsent',
    run: () => showComment(session, comment),
  }));
  host.showSheet(choiceSheet(host, 'comment', choices, 'show'));
}

export function sendComments(session: Session): void {
  const { host, place } = session;
  host.work('Sending…', async (onNotice) => {
    const { sent } = await host.client('comment send', place, { onNotice });
    await session.reloadComments();
    host.flash(`Sent ${plural(sent, 'comment')}.`);
  });
}
