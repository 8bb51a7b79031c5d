import { coalesce } from '../../core/async.ts';
import { DIM, fit, type Line, span } from '../../core/styled.ts';
import { wrap } from '../../core/text.ts';
import type { Result } from '../../features/operations.ts';
import { parseScreen } from '../kit/ansi.ts';
import type { Host, Size } from '../kit/view.ts';
import type { AgentItem } from './agents.ts';

/** tmux has no event for a pane's output. */
const REFRESH_MS = 300;
/** Starting tmux holds up the event loop, so the list is painted first. */
const FIRST_FETCH_MS = 5;

const isBlank = (line: Line | undefined): boolean => !line?.some(({ text }) => text.trim());

/** A rule that is cut has lost nothing, so it gets no ellipsis. */
function cutToWidth(line: Line, columns: number): Line {
  return fit(line, columns).map((part) => ({ ...part, text: part.text.replace(/([\u2500-\u257f])…$/, '$1$1') }));
}

/** The selected agent's screen, kept live for as long as the view is open. */
export class Preview {
  private readonly host: Host;
  private readonly timer = setInterval(() => void this.fetch(), REFRESH_MS);
  private readonly fetch = coalesce(() => this.load());
  private item: AgentItem | undefined;
  private content: Result<'preview'> | undefined;
  private scrolled = 0;

  constructor(host: Host) {
    this.host = host;
  }

  follow(item: AgentItem | undefined): void {
    const isOther = item?.key !== this.item?.key;
    this.item = item;
    if (!isOther) return;
    this.content = undefined;
    this.scrolled = 0;
    setTimeout(this.fetch, FIRST_FETCH_MS);
  }

  /** Positive is back, toward the top. */
  scroll(lines: number): void {
    this.scrolled += lines;
  }

  draw({ rows, columns }: Size): Line[] {
    const { content } = this;
    if (!content) return [];
    if ('prompt' in content) {
      return wrap(content.prompt || 'It has no pane to show.', columns - 2).map((text) => [span(` ${text}`, DIM)]);
    }
    // An agent leaves a gap between its reply and its prompt box, and both are wanted.
    const lines = parseScreen(content.screen).filter((line, y, all) => !isBlank(line) || !isBlank(all[y + 1]));
    this.scrolled = Math.max(0, Math.min(this.scrolled, lines.length - rows));
    const end = lines.length - this.scrolled;
    return lines.slice(Math.max(0, end - rows), end).map((line) => cutToWidth(line, columns));
  }

  stop(): void {
    clearInterval(this.timer);
    this.item = undefined;
  }

  private async load(): Promise<void> {
    const { item } = this;
    if (!item) return;
    const input = item.task
      ? { task: String(item.task.id) }
      : { session: item.session?.pid, terminal: item.terminal?.name };
    // The task or its pane may go at any moment.
    const content = await this.host.client('preview', input).catch(() => undefined);
    if (item.key !== this.item?.key) return;
    this.content = content;
    this.host.redraw();
  }
}
