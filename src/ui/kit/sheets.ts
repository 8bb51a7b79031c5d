import { BOLD, COLORS, DIM, type Line, span } from '../../core/styled.ts';
import { truncate, widthOf, wrap } from '../../core/text.ts';
import { VIEW_KEYS } from '../../core/view-keys.ts';
import { hintLine } from './bindings.ts';
import type { TextField } from './text-field.ts';
import type { Host, Picture, Sheet } from './view.ts';

const MAX_FIELD_ROWS = 6;

export function rule(title: string, columns: number): Line {
  const label = title ? ` ${truncate(title, columns - 4)} ` : '';
  return [span('─', DIM), span(label, BOLD), span('─'.repeat(Math.max(0, columns - 1 - widthOf(label))), DIM)];
}

/** A field's picture behind a prompt sign, to be drawn from row `y`. It takes three columns. */
export function withPrompt(sign: string, { lines, cursor }: Required<Picture>, y: number): Required<Picture> {
  const prompt = span(` ${sign} `, { fg: COLORS.magenta, bold: true });
  return {
    lines: lines.map((line, index) => [index ? span('   ') : prompt, ...line]),
    cursor: { x: cursor.x + 3, y: cursor.y + y },
  };
}

/** An item of a list hangs from its dash. */
function paragraphLines(paragraph: string, columns: number, isBold: boolean): Line[] {
  const dash = paragraph.startsWith('- ') ? '- ' : '';
  return wrap(paragraph.slice(dash.length), columns - 2 - dash.length).map((text, index) => [
    span(` ${index ? ' '.repeat(dash.length) : dash}`, DIM),
    span(text, isBold ? BOLD : undefined),
  ]);
}

/** Any key but `y` and `n` cancels. A question that does not fit scrolls. */
export function confirmSheet(host: Host, question: string, onYes: () => unknown, onNo?: () => unknown): Sheet {
  let top = 0;
  let hidden = 0;
  return {
    draw({ rows, columns }) {
      const lines = question
        .split('\n')
        .flatMap((paragraph, index, all) => paragraphLines(paragraph, columns, index > 0 && index === all.length - 1));
      const room = Math.max(1, rows - 2);
      hidden = Math.max(0, lines.length - room);
      const more: [string, string][] = top < hidden ? [['down', `${hidden - top} more`]] : [];
      return {
        lines: [rule('', columns), ...lines.slice(top, top + room), hintLine([['y', 'yes'], ['n', 'no'], ...more])],
      };
    },
    handle(event) {
      if (event.type !== 'key') return;
      if (hidden && (event.name === 'down' || event.name === 'up')) {
        top = Math.max(0, Math.min(hidden, top + (event.name === 'down' ? 1 : -1)));
        return;
      }
      host.showSheet(null);
      return event.name === 'y' ? onYes() : event.name === 'n' ? onNo?.() : undefined;
    },
  };
}

export interface TextQuestion {
  title: string;
  field: TextField;
  /** What Enter does, in a word. */
  verb: string;
  /** The sheet stays, with its text, until this takes it away. */
  onSubmit(): unknown;
  onCancel?(): unknown;
}

export function textSheet(host: Host, { title, field, verb, onSubmit, onCancel }: TextQuestion): Sheet {
  return {
    field,
    draw({ rows, columns }) {
      const input = withPrompt('›', field.draw(columns - 3, Math.max(1, Math.min(MAX_FIELD_ROWS, rows - 2))), 1);
      const hints = hintLine([
        ['enter', verb],
        ['escape', 'cancel'],
      ]);
      return { lines: [rule(title, columns), ...input.lines, hints], cursor: input.cursor };
    },
    handle(event) {
      const name = event.type === 'key' ? event.name : '';
      if (name === 'enter' && field.text.trim()) return onSubmit();
      if (field.isMultiline && VIEW_KEYS.new.newline.keys.includes(name)) field.insert('\n');
      if (name !== 'escape' && name !== 'ctrl-c') return;
      host.showSheet(null);
      return onCancel?.();
    },
  };
}
