import type { Readable, Writable } from 'node:stream';
import { coalesce } from '../../core/async.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import { COLORS, type Line, type Style, span } from '../../core/styled.ts';
import { wrap } from '../../core/text.ts';
import type { Client } from '../../features/operations.ts';
import { type Binding, bindingsOf, footerLine, keyLabel, keysOf, type Remaps } from './bindings.ts';
import { Display } from './display.ts';
import { editField } from './editor.ts';
import { helpSheet } from './help.ts';
import { InputDecoder, type InputEvent } from './input.ts';
import { paletteSheet } from './palette.ts';
import type { Host, Picture, Sheet, Size, View } from './view.ts';

/** Where a view runs: in the daemon behind a stub, or in a process of its own. */
export interface Surroundings {
  id: string;
  client: Client;
  input: Readable;
  output: Writable;
  size: Size;
  color: boolean;
  /** A view that nobody can see is not kept up to date. */
  isHidden?(): boolean;
  runProgram(argv: string[]): Promise<void>;
  /** A fault in the view itself, which is then closed. */
  onError(error: unknown): void;
  onClose(): void;
}

type ViewFactory = (host: Host, name: string, argument?: string) => View;

/** tmux writes a whole sequence at once, so a lone Escape needs only a short wait. */
const ESCAPE_MS = 12;
/** Ages are shown in minutes. */
const CLOCK_MS = 20_000;

/** Runs a view: dispatches keys, and draws it with its footer, messages and sheets. */
export class Frame implements Host {
  readonly id: string;
  readonly client: Client;
  private readonly surroundings: Surroundings;
  private readonly create: ViewFactory;
  private readonly display: Display;
  private readonly decoder = new InputDecoder();
  private readonly clock = setInterval(() => this.surroundings.isHidden?.() || this.redraw(), CLOCK_MS);
  private readonly reload = coalesce(() => this.load());
  private view: View | null = null;
  private sheet: Sheet | null = null;
  private sheetTop = 0;
  private remaps: Remaps = {};
  private message: { text: string; style: Style } | null = null;
  private progress: string | null = null;
  private state: 'open' | 'suspended' | 'closed' = 'open';
  private isDrawDue = false;
  private escapeTimer: NodeJS.Timeout | undefined;
  /** Input is handled strictly in order, and not before the first view is ready. */
  private queue: Promise<unknown>;

  constructor(surroundings: Surroundings, create: ViewFactory, name: string, argument?: string) {
    this.create = create;
    this.surroundings = surroundings;
    this.id = surroundings.id;
    this.client = surroundings.client;
    this.display = new Display(surroundings.output, surroundings.size, surroundings.color);
    this.queue = Promise.resolve()
      .then(() => this.open(name, argument))
      .catch((error) => this.fail(error));
    surroundings.input.setEncoding('utf8').on('data', (chunk: string) => {
      clearTimeout(this.escapeTimer);
      this.enqueue(this.decoder.push(chunk));
      if (this.decoder.isUndecided) this.escapeTimer = setTimeout(() => this.enqueue(this.decoder.flush()), ESCAPE_MS);
    });
    surroundings.output.on('drain', () => this.redraw());
  }

  open(name: string, argument?: string): Promise<void> {
    return this.show(this.create(this, name, argument));
  }

  async show(view: View): Promise<void> {
    this.view?.dispose?.();
    this.view = view;
    this.sheet = null;
    await this.reload();
  }

  showSheet(sheet: Sheet | null): void {
    this.sheet = sheet;
    this.redraw();
  }

  refresh(): void {
    if (!this.surroundings.isHidden?.()) this.reload().catch((error) => this.fail(error));
  }

  resize(size: Size): void {
    if (this.state === 'closed') return;
    this.display.resize(size);
    this.redraw();
  }

  keyFor(action: string): string {
    return keyLabel((this.view && keysOf(this.view.name, action, this.remaps)[0]) ?? ':');
  }

  flash(text: string): void {
    this.message = { text, style: { fg: COLORS.cyan } };
    this.redraw();
  }

  work(label: string, job: (progress: (message: string) => void) => Promise<unknown>): void {
    const report = (text: string | null): void => {
      this.progress = text;
      this.redraw();
    };
    report(label);
    job(report)
      .catch((error) => this.fail(error))
      .finally(() => report(null));
  }

  async runProgram(argv: string[]): Promise<void> {
    if (this.state !== 'open') return;
    this.state = 'suspended';
    this.display.suspend();
    try {
      await this.surroundings.runProgram(argv);
    } finally {
      if (this.state === 'suspended') {
        this.state = 'open';
        this.display.resume();
        this.refresh();
      }
    }
  }

  redraw(): void {
    if (this.isDrawDue) return;
    this.isDrawDue = true;
    // After the promises in hand, so that a burst of keys or changes is drawn once.
    process.nextTick(() => {
      this.isDrawDue = false;
      if (this.state !== 'open' || !this.view || this.surroundings.output.writableNeedDrain) return;
      try {
        this.display.paint(this.compose(this.view));
      } catch (error) {
        this.fail(error);
      }
    });
  }

  close(): void {
    if (this.state === 'closed') return;
    this.state = 'closed';
    clearInterval(this.clock);
    clearTimeout(this.escapeTimer);
    this.view?.dispose?.();
    this.display.destroy();
    this.surroundings.onClose();
  }

  private async load(): Promise<void> {
    if (this.state === 'closed') return;
    [this.remaps] = await Promise.all([this.client('view keys', {}), this.view?.refresh()]);
    this.redraw();
  }

  /** A refusal is shown and the view goes on. Anything else is a fault, and closes this view alone. */
  private fail(error: unknown): void {
    if (this.state === 'closed') return;
    if (error instanceof BoughError && this.view) {
      this.message = { text: messageOf(error), style: { fg: COLORS.red } };
      this.redraw();
      return;
    }
    this.surroundings.onError(error);
    this.close();
  }

  private enqueue(events: InputEvent[]): void {
    for (const event of events) {
      this.queue = this.queue
        .then(() => this.dispatch(event))
        .catch((error) => this.fail(error))
        .then(() => this.redraw());
    }
  }

  private bindings(view: View): Binding[] {
    const bindings: Binding[] = bindingsOf(view, this.remaps, {
      help: () => this.showSheet(helpSheet(this, bindings)),
      palette: () => this.showSheet(paletteSheet(this, bindings)),
    });
    return bindings;
  }

  private async dispatch(event: InputEvent): Promise<unknown> {
    const { view, sheet } = this;
    if (this.state === 'closed' || !view) return;
    this.message = null;
    view.onInput?.();
    const field = sheet ? sheet.field : view.field?.();
    const key = event.type === 'key' ? event : undefined;
    const binding = !sheet && key && this.bindings(view).find(({ keys }) => keys.includes(key.name));
    if (binding && !(key.text && view.wantsCharacters?.())) return binding.run();
    if (field && key?.name === 'ctrl-g') return editField(this, field);
    if (field?.handle(event)) return;
    if (!sheet) return view.handle?.(event);
    return sheet.handle('y' in event ? { ...event, y: event.y - this.sheetTop } : event);
  }

  private compose(view: View): Picture {
    const { rows, columns } = this.display.size;
    const note = this.message ?? (this.progress ? { text: this.progress, style: { fg: COLORS.blue } } : null);
    const noteLines = wrap(note?.text.slice(0, 2000) ?? '', columns - 2).slice(0, Math.floor(rows / 2));
    const notes = note ? noteLines.map((text): Line => [span(` ${text}`, note.style)]) : [];
    const footer = this.sheet ? [] : [footerLine(this.bindings(view), columns, view.wantsCharacters?.() ?? false)];
    const room = rows - notes.length - footer.length;
    const sheet = this.sheet?.draw({ rows: room, columns });
    const height = Math.max(0, room - (sheet?.lines.length ?? 0));
    this.sheetTop = height;
    const body = view.draw({ rows: height, columns });
    const filled = Array.from({ length: height }, (_, y) => body.lines[y] ?? []);
    const cursor = sheet ? sheet.cursor && { x: sheet.cursor.x, y: sheet.cursor.y + height } : body.cursor;
    return { lines: [...filled, ...(sheet?.lines ?? []), ...notes, ...footer], cursor };
  }
}
