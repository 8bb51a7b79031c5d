import { excerpt } from '../../core/text.ts';
import { dropDraft, keepDraft } from '../kit/draft.ts';
import { textSheet } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Host } from '../kit/view.ts';

export interface Recipient {
  /** Names its draft. */
  id: string | number;
  title: string;
  /** Returns what to say once it has gone. */
  send(text: string): Promise<string>;
  onClose?(): Promise<void>;
}

/** Asks for a message. Its text is kept until it has been sent. */
export async function offerReply(host: Host, { id, title, send, onClose }: Recipient): Promise<void> {
  const field = new TextField({ multiline: true });
  const draft = `reply ${id}`;
  await keepDraft(host, draft, { text: field });
  let isSending = false;
  const deliver = async (): Promise<void> => {
    isSending = true;
    try {
      const news = await send(field.text);
      await Promise.all([dropDraft(host, draft), onClose?.()]);
      host.showSheet(null);
      host.flash(news);
    } finally {
      isSending = false;
    }
  };
  const onSubmit = (): unknown => isSending || host.work('Sending…', deliver);
  host.showSheet(
    textSheet(host, { title: `To ${excerpt(title, 60)}`, field, verb: 'send', onSubmit, onCancel: onClose }),
  );
}
