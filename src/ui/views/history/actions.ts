import { BoughError } from '../../../core/errors.ts';
import type { SessionActionName } from '../../../core/history-keys.ts';
import { abbreviateHome } from '../../../core/paths.ts';
import { qrLines } from '../../../core/qr.ts';
import { type HistorySession, NOTE_STATUSES, type Note } from '../../../core/sessions.ts';
import { span } from '../../../core/styled.ts';
import { excerpt, wrap } from '../../../core/text.ts';
import type { Input } from '../../../features/operations.ts';
import { hintLine } from '../../kit/bindings.ts';
import { dropDraft, keepDraft } from '../../kit/draft.ts';
import { choiceSheet } from '../../kit/palette.ts';
import { confirmSheet, textSheet } from '../../kit/sheets.ts';
import { TextField } from '../../kit/text-field.ts';
import type { Handler, Host, Sheet } from '../../kit/view.ts';
import { offerReply } from '../reply.ts';
import { offerUndo } from '../safety-actions.ts';

type Owner = Pick<Input<'sessions note'>, 'session' | 'task'>;

function qrSheet(host: Host, url: string): Sheet {
  const code = qrLines(url).map((line) => [span(' '), ...line]);
  return {
    draw({ rows, columns }) {
      const link = wrap(url, columns - 2).map((text) => [span(' '), span(text, { link: url })]);
      const fits = code.length + link.length < rows;
      const picture = fits ? code : [[span(' Make the window taller to see the QR code.')]];
      return { lines: [...picture, ...link, hintLine([['escape', 'close']])] };
    },
    handle: () => host.showSheet(null),
  };
}

const quoted = ({ title }: HistorySession): string => `"${excerpt(title, 50)}"`;

/** What the list and the conversation can both do to a session. */
export function sessionHandlers(
  host: Host,
  selected: () => HistorySession | undefined,
  reread: () => Promise<void>,
): Record<SessionActionName, Handler> {
  const { client } = host;
  const onSession = (act: (session: HistorySession, reference: { session: string }) => unknown): Handler => {
    return () => {
      const session = selected();
      if (!session) throw new BoughError('Select a session first.');
      return act(session, { session: session.id });
    };
  };
  const onTask = (act: (owner: Owner, note: Note) => unknown): Handler =>
    onSession(({ task, taskNote }) => {
      if (!taskNote) throw new BoughError("That is not a task's conversation.");
      return act({ task: String(task) }, taskNote);
    });
  const confirm = (question: string, doing: string, job: () => Promise<string>): void => {
    const act = async (): Promise<void> => {
      host.flash(await job());
      await reread();
    };
    host.showSheet(confirmSheet(host, question, () => host.work(doing, act)));
  };
  const save = async (input: Input<'sessions note'>): Promise<void> => {
    await client('sessions note', input);
    host.showSheet(null);
    await reread();
  };

  /** Unlike most text, a name or a note may be left empty, which deletes it. */
  const edit = (title: string, field: TextField, onSubmit: () => unknown, onCancel?: () => unknown): void => {
    const sheet = textSheet(host, { title, field, verb: 'save', onSubmit, onCancel });
    host.showSheet({
      ...sheet,
      handle: (event) => (event.type === 'key' && event.name === 'enter' ? onSubmit() : sheet.handle(event)),
    });
  };
  const editNote = async (owner: Owner, { text }: Note): Promise<void> => {
    const field = new TextField({ multiline: true });
    const draft = `note ${owner.session ?? owner.task}`;
    await keepDraft(host, draft, { text: field });
    field.text ||= text;
    const forget = (): Promise<void> => dropDraft(host, draft);
    edit(
      owner.task ? "The task's note" : 'Note',
      field,
      () => save({ ...owner, text: field.text }).then(forget),
      forget,
    );
  };
  const chooseStatus = (owner: Owner): void => {
    const choices = ([...NOTE_STATUSES, 'none'] as const).map((status) => ({
      label: status.replaceAll('-', ' '),
      hint: '',
      run: () => save({ ...owner, status }),
    }));
    host.showSheet(choiceSheet(host, 'status', choices, 'set'));
  };

  return {
    resume: onSession((_session, reference) =>
      host.work('Opening…', (onNotice) => client('sessions resume', reference, { onNotice }).then(() => host.close())),
    ),
    reply: onSession(async (session, reference) => {
      if (session.state !== 'live' && session.activity !== 'sleeping') {
        throw new BoughError(`${quoted(session)} is not running; press ${host.keyFor('resume')} to resume it.`);
      }
      await offerReply(host, {
        id: session.task ?? session.id,
        title: session.title,
        send: async (text) => (await client('sessions send', { ...reference, text })).message,
      });
    }),
    adopt: onSession((session, reference) =>
      confirm(
        `Make a task of ${quoted(session)}? It ${session.state === 'live' ? 'restarts' : 'resumes'} in the task's window.`,
        'Adopting…',
        async () => `It is now task ${(await client('sessions adopt', reference)).id}.`,
      ),
    ),
    stop: onSession((session, reference) => {
      if (session.state !== 'live') throw new BoughError(`${quoted(session)} is not running.`);
      const warning = session.activity === 'idle' ? '' : ' It is in the middle of a turn.';
      confirm(`Stop ${quoted(session)}?${warning}`, 'Stopping…', () =>
        client('sessions stop', reference).then(() => 'Stopped.'),
      );
    }),
    rename: onSession(({ title }, reference) => {
      const field = new TextField();
      field.insert(title);
      edit('Name; leave it empty for the one from Claude', field, () => save({ ...reference, name: field.text }));
    }),
    status: onSession((_session, reference) => chooseStatus(reference)),
    note: onSession(({ note }, reference) => editNote(reference, note)),
    taskNote: onTask(editNote),
    taskStatus: onTask(chooseStatus),
    export: onSession(({ id }, reference) => {
      const field = new TextField();
      field.insert(`~/session-${id.slice(0, 8)}.md`);
      const onSubmit = (): void =>
        host.work('Exporting…', async () => {
          const { file } = await client('sessions export', { ...reference, file: field.text });
          host.showSheet(null);
          host.flash(`Wrote ${abbreviateHome(file)}.`);
        });
      host.showSheet(textSheet(host, { title: 'Export to', field, verb: 'export', onSubmit }));
    }),
    remote: onSession((_session, reference) =>
      host.work('Looking…', async () =>
        host.showSheet(qrSheet(host, (await client('sessions remote', reference)).url)),
      ),
    ),
    removeWorktree: onSession(async (_session, reference) => {
      const { worktree, task, findings } = await client('sessions rm-worktree', { ...reference, dryRun: true });
      const what = `${abbreviateHome(worktree)}${task ? `, with task ${task}` : ''}`;
      const question = findings.length
        ? [`${what} has:`, ...findings.map((finding) => `- ${finding}`), 'Remove it anyway?'].join('\n')
        : `Remove ${what}?`;
      confirm(question, 'Removing…', async () => {
        await client('sessions rm-worktree', { ...reference, force: findings.length > 0 });
        return `Removed. Press ${host.keyFor('undo')} to undo.`;
      });
    }),
    remove: onSession((session, reference) => {
      if (!session.background) throw new BoughError(`${quoted(session)} is not a background session.`);
      confirm(`Stop ${quoted(session)} and take it off Claude's list? Its conversation stays.`, 'Removing…', () =>
        client('sessions rm', reference).then(() => 'Removed.'),
      );
    }),
    undo: () => offerUndo(host),
  };
}
