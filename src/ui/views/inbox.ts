import { BoughError } from '../../core/errors.ts';
import type { Answer } from '../../core/requests.ts';
import { BOLD, DIM, span } from '../../core/styled.ts';
import { excerpt } from '../../core/text.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import { rule, textSheet } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Handler, Host, View } from '../kit/view.ts';
import { Cursor } from './inbox/cursor.ts';
import { answerLine, EMPTY_LINES, entryLine } from './inbox/draw.ts';
import { Reader } from './inbox/reader.ts';

const DRAFT = 'inbox';
const LIST_SHARE = 0.3;
const WHEEL_ROWS = 3;

/** Opens at the oldest request, or at that of `task`. */
export function inboxView(host: Host, task?: string): View<'inbox'> {
  const { client } = host;
  const cursor = new Cursor();
  let reader: Reader | undefined;
  let wanted = task;
  let timer: NodeJS.Timeout | undefined;
  /** What a click on each line of the screen does, and where the request starts. */
  let targets: ({ id: string; option?: number } | undefined)[] = [];
  let listEnd = 0;

  const selected = (): Reader | undefined => {
    const entry = cursor.current?.entry;
    const isSame = entry?.id === reader?.entry.id && entry?.summary === reader?.entry.summary;
    if (!isSame) reader = entry && new Reader(entry);
    return reader;
  };

  /** A handler that acts on the selected request, if it can be answered and the person has had time to see it. */
  const answering = (act: (reader: Reader) => unknown): Handler => {
    return () => {
      const current = selected();
      if (!current) return;
      if (cursor.current?.isGone) throw new BoughError('That request is no longer waiting, so nothing was sent.');
      if (current.entry.elsewhere) throw new BoughError(`Only its pane can answer it; press ${host.keyFor('open')}.`);
      if (!cursor.admit()) throw new BoughError('This request has only just appeared, so nothing was sent.');
      return act(current);
    };
  };

  async function send({ entry }: Reader, answer: Answer): Promise<void> {
    const deliver = async (): Promise<void> => {
      let warning = '';
      const onNotice = (message: string): void => {
        warning = ` ${message}`;
      };
      const { outcome } = await client('inbox answer', { request: entry.id, answer }, { onNotice });
      host.flash(`${excerpt(entry.title, 30)}: ${outcome}${warning}`);
    };
    // A message may have to wake its recipient first, which must not hold up the keys.
    if (entry.kind === 'message') host.work('Sending…', deliver);
    else await deliver();
    cursor.answered(entry.id);
  }

  function reply(to: Reader, text: string): unknown {
    if (to.form.isLast) return send(to, { type: 'reply', replies: [...to.form.replies, text] });
    return to.edit((form) => form.advance(text));
  }

  const pick = (option: number): unknown =>
    answering((current) => {
      const { question } = current.form;
      const label = question?.options[option]?.label;
      if (label === undefined) return;
      return question?.multiSelect ? current.edit((form) => form.tick(option)) : reply(current, label);
    })();

  /** The sheet stays bound to the request that it was opened for. */
  async function write(to: Reader): Promise<void> {
    const { entry, form } = to;
    const field = new TextField({ multiline: true });
    await keepDraft(host, DRAFT, { [`${entry.id} ${form.replies.length}`]: field });
    const onSubmit = async (): Promise<void> => {
      await (form.question ? reply(to, form.reply(field.text)) : send(to, { type: 'deny', reason: field.text }));
      host.showSheet(null);
      await dropDraft(host, DRAFT);
    };
    const title = form.question?.question ?? (entry.kind === 'plan' ? 'What should change?' : 'Why not?');
    host.showSheet(
      textSheet(host, { title, field, verb: form.question || entry.kind === 'plan' ? 'send' : 'deny', onSubmit }),
    );
  }

  async function open(): Promise<void> {
    const entry = cursor.current?.entry;
    if (!entry) return;
    await (entry.pid ? client('open session', { pid: entry.pid }) : client('open', { task: String(entry.task) }));
    host.close();
  }

  return {
    name: 'inbox',
    handlers: {
      allow: answering((current) => send(current, { type: 'allow', always: false })),
      always: answering((current) => send(current, { type: 'allow', always: true })),
      deny: answering((current) => send(current, { type: 'deny', reason: '' })),
      reply: answering(write),
      confirm() {
        const form = selected()?.form;
        return form?.ticked.size ? answering((current) => reply(current, form.reply()))() : open();
      },
      back: () => selected()?.edit((form) => form.back()),
      down: () => cursor.move(1),
      up: () => cursor.move(-1),
      pageDown: () => selected()?.page(1),
      pageUp: () => selected()?.page(-1),
      open,
      close: () => host.close(),
    },

    async refresh() {
      const entries = await client('inbox entries', {});
      cursor.update(entries);
      const own = entries.find((entry) => String(entry.task) === wanted);
      if (own) cursor.select(own.id);
      else if (wanted && entries.length) {
        // Another task's request must not be taken for the one that was asked for.
        cursor.pause();
        host.flash('That task is not waiting for you; these are the others.');
      }
      wanted = undefined;
    },

    draw({ rows, columns }) {
      const [item, current] = [cursor.current, selected()];
      const count = cursor.selection.items.filter(({ isGone }) => !isGone).length;
      const head = [span(` ${count} waiting`, BOLD), span(count > 1 ? ', oldest first' : '', DIM)];
      targets = [];
      if (!item || !current) return { lines: EMPTY_LINES };
      clearTimeout(timer);
      if (cursor.wait) timer = setTimeout(() => host.redraw(), cursor.wait + 1);

      const height = Math.min(cursor.selection.items.length, Math.max(1, Math.floor(rows * LIST_SHARE)));
      const list = cursor.selection.window(
        height,
        () => 1,
        (one) => [entryLine(one, one === item, columns)],
      );
      listEnd = 1 + list.length;
      const room = rows - listEnd - 2;
      const body = current.window(room, Math.max(10, columns - 2));
      const { id, title, task: number } = item.entry;
      targets = [undefined, ...list.map((row) => ({ id: row.item.key })), undefined];
      targets.push(...body.map(({ option }) => ({ id, option })));
      return {
        lines: [
          head,
          ...list.map(({ line }) => line),
          rule(number ? `${number} ${title}` : title, columns),
          ...Array.from({ length: room }, (_, y) => [span(' '), ...(body[y]?.line ?? [])]),
          answerLine(host, item, current, !cursor.wait, columns),
        ],
      };
    },

    handle(event) {
      if (event.type === 'key' && /^[1-9]$/.test(event.name)) return pick(Number(event.name) - 1);
      if (event.type === 'wheel') {
        return event.y < listEnd ? cursor.move(event.step) : selected()?.scroll(event.step * WHEEL_ROWS);
      }
      const target = event.type === 'click' ? targets[event.y] : undefined;
      if (target?.option === undefined) return target && cursor.select(target.id);
      return target.id === cursor.current?.key && pick(target.option);
    },

    dispose: () => clearTimeout(timer),
  };
}
