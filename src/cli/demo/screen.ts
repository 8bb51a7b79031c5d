import { openSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { BOLD, COLORS, DIM, fit, type Line, type Style, span, toAnsi } from '../../core/styled.ts';
import { wrap } from '../../core/text.ts';
import { InputDecoder, type InputEvent } from '../../ui/kit/input.ts';
import { TextField } from '../../ui/kit/text-field.ts';

const ENTRIES = {
  message: { lead: '> ', style: BOLD, opensBlock: true },
  reply: { lead: '● ', opensBlock: true },
  tool: { lead: '● ', style: { fg: COLORS.cyan }, opensBlock: true },
  result: { lead: '  ', style: DIM },
  added: { lead: '  + ', style: { fg: COLORS.green } },
  removed: { lead: '  - ', style: { fg: COLORS.red } },
  error: { lead: '✗ ', style: { fg: COLORS.red }, opensBlock: true },
} satisfies Record<string, EntryLook>;

interface EntryLook {
  lead: string;
  style?: Style;
  opensBlock?: boolean;
}

export interface Entry {
  kind: keyof typeof ENTRIES;
  text: string;
}

interface Dialog {
  question: string;
  options: string[];
  chosen: number;
  answer(index: number): void;
}

export interface Listener {
  onMessage(text: string): void;
  onInterrupt(): void;
  onQuit(): void;
}

const ESCAPE_KEY_MS = 30;
const MAX_DRAFT_ROWS = 5;

/** The scripted agent's pane. Its prompt box has the shape of Claude Code's, which is what `bough send` looks for. */
export class Screen {
  private readonly draft = new TextField({ multiline: true });
  private dialog: Dialog | null = null;
  private isBusy = false;

  constructor(
    readonly entries: Entry[],
    private readonly listener: Listener,
  ) {
    // stdin carried the first prompt.
    const keyboard = new ReadStream(openSync('/dev/tty', 'r')).setRawMode(true).setEncoding('utf8');
    const decoder = new InputDecoder();
    const handleAll = (events: InputEvent[]): void => {
      for (const event of events) this.handle(event);
      this.draw();
    };
    let escapeKey: NodeJS.Timeout | undefined;
    keyboard.on('data', (chunk: string) => {
      clearTimeout(escapeKey);
      handleAll(decoder.push(chunk));
      if (decoder.isUndecided) escapeKey = setTimeout(() => handleAll(decoder.flush()), ESCAPE_KEY_MS);
    });
    process.stdout.on('resize', () => this.draw());
    // The alternate screen, and bracketed paste.
    process.stdout.write('\x1b[?1049h\x1b[?2004h');
    this.draw();
  }

  show(kind: Entry['kind'], text: string): void {
    this.entries.push({ kind, text });
    this.draw();
  }

  setBusy(isBusy: boolean): void {
    this.isBusy = isBusy;
    this.dialog = null;
    this.draw();
  }

  /** Resolves with the index of the chosen option, or rejects when the turn is interrupted. */
  choose(question: string, options: string[], signal: AbortSignal): Promise<number> {
    signal.throwIfAborted();
    return new Promise((answer, cancel) => {
      signal.addEventListener('abort', cancel);
      this.dialog = { question, options, chosen: 0, answer };
      this.draw();
    });
  }

  closeDialog(): void {
    this.dialog = null;
    this.draw();
  }

  private handle(event: InputEvent): void {
    const key = event.type === 'key' ? event.name : '';
    const { dialog, draft, listener } = this;
    if (this.isBusy && (key === 'escape' || key === 'ctrl-c')) listener.onInterrupt();
    else if (dialog) this.handleInDialog(dialog, key);
    else if (!draft.text && (key === 'ctrl-c' || key === 'ctrl-d')) listener.onQuit();
    else if (key === 'ctrl-c' || key === 'enter') {
      if (key === 'enter' && draft.text.trim()) listener.onMessage(draft.text.trim());
      draft.text = '';
    } else draft.handle(event);
  }

  private handleInDialog(dialog: Dialog, key: string): void {
    const { length } = dialog.options;
    if (key === 'down' || key === 'up') dialog.chosen = (dialog.chosen + (key === 'up' ? length - 1 : 1)) % length;
    const index = key === 'enter' ? dialog.chosen : Number(key) - 1;
    if (!dialog.options[index]) return;
    this.dialog = null;
    dialog.answer(index);
  }

  private draw(): void {
    const { rows, columns } = process.stdout;
    const paint = (line: Line): string => toAnsi(fit(line, columns), { columns, color: !process.env.NO_COLOR });
    const rule = paint([span('─'.repeat(columns), DIM)]);
    const label = [span(' Demo agent', { fg: COLORS.magenta, bold: true }), span('  a script, not Claude', DIM)];
    const draft = this.draft.draw(columns - 2, MAX_DRAFT_ROWS);
    const hint = this.isBusy ? 'Working… esc to interrupt' : 'Type anything; it goes no further than here';
    const box = this.dialog
      ? dialogLines(this.dialog).map(paint)
      : [
          ...draft.lines.map((line, row) => (row ? '  ' : '❯\u00a0') + paint(line)),
          rule,
          paint([span(`  ${hint}`, DIM)]),
        ];
    const room = Math.max(1, rows - box.length - 3);
    const log = this.entries.slice(-room).flatMap((entry) => entryLines(entry, columns));
    const above = [paint(label), ...log.slice(-room).map(paint), '', rule];
    const cursor = this.dialog ? '' : `\x1b[${above.length + draft.cursor.y + 1};${draft.cursor.x + 3}H\x1b[?25h`;
    const lines = [...above, ...box].map((line, row) => `\x1b[${row + 1}H\x1b[K${line}`);
    process.stdout.write(`\x1b[?25l${lines.join('')}\x1b[J${cursor}`);
  }
}

function entryLines({ kind, text }: Entry, columns: number): Line[] {
  const { lead, style, opensBlock }: EntryLook = ENTRIES[kind];
  const lines = wrap(text, Math.max(8, columns - lead.length - 2)).map((part, row) => [
    span(` ${row && opensBlock ? '  ' : lead}${part}`, style),
  ]);
  return opensBlock ? [[], ...lines] : lines;
}

function dialogLines({ question, options, chosen }: Dialog): Line[] {
  return [
    [span(` ${question}`, { fg: COLORS.yellow, bold: true })],
    [],
    ...options.map((option, index) => [
      span(` ${index === chosen ? '❯' : ' '} ${index + 1}. ${option}`, index === chosen ? BOLD : undefined),
    ]),
    [],
    [span(' Enter or a number to choose, esc to cancel', DIM)],
  ];
}
