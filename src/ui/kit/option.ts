import { BOLD, COLORS, DIM, joined, type Line, span } from '../../core/styled.ts';
import { pad } from '../../core/text.ts';
import type { InputEvent } from './input.ts';
import { cursorBar, fuzzyFilter } from './list.ts';
import { TextField } from './text-field.ts';

const LABEL_WIDTH = 13;
const CYCLE_STEPS: Record<string, number> = { down: 1, 'ctrl-n': 1, up: -1, 'ctrl-p': -1 };

/** A line of the form. Left empty it means the default, which it shows dimmed. */
export class Option<Choices> {
  readonly field = new TextField();
  readonly label: string;
  readonly fallback: (choices: Choices) => string | null | undefined;
  private readonly offers: (choices: Choices) => readonly string[];
  /** What the person typed, as opposed to what the arrows have put in the field. */
  private typed = '';

  constructor(label: string, offers: Option<Choices>['offers'], fallback: Option<Choices>['fallback']) {
    this.label = label;
    this.offers = offers;
    this.fallback = fallback;
    this.field.onChange = () => {
      this.typed = this.field.text;
    };
  }

  get value(): string | undefined {
    return this.field.text.trim() || undefined;
  }

  matches(choices: Choices): string[] {
    const offers = this.offers(choices).map((text) => ({ text }));
    return fuzzyFilter(this.typed, offers, [({ text }) => text]).map(({ item }) => item.text);
  }

  cycle(choices: Choices, step: number): void {
    const matches = this.matches(choices);
    const index = matches.indexOf(this.field.text || (this.fallback(choices) ?? ''));
    this.field.text = matches.at((index === -1 && step < 0 ? -1 : index + step) % matches.length) ?? this.field.text;
  }

  /** Finishes a word that begins only one of the offers. */
  complete(choices: Choices): void {
    const { value } = this;
    const [only, other] = value ? this.offers(choices).filter((offer) => offer.startsWith(value)) : [];
    if (only && !other) this.field.text = only;
  }

  /** Reports what was picked or completed as a change, and offers everything again. */
  settle(): void {
    this.field.onChange();
    this.typed = '';
  }

  /** `x` is where the cursor goes. */
  draw(isFocused: boolean, columns: number, placeholder: string): { line: Line; x: number } {
    const { lines, cursor } = this.field.draw(columns - LABEL_WIDTH - 2, 1, placeholder);
    const label = [cursorBar(isFocused), span(pad(this.label, LABEL_WIDTH), isFocused ? BOLD : undefined)];
    return { line: [...label, ...(lines[0] ?? [])], x: cursor.x + LABEL_WIDTH + 1 };
  }

  drawOffers(choices: Choices): Line {
    const matches = this.matches(choices);
    const current = this.field.text || this.fallback(choices);
    const from = Math.max(0, matches.indexOf(current ?? '') - 2);
    const offers = matches
      .slice(from, from + 12)
      .map((text) => [span(text, text === current ? { fg: COLORS.magenta } : DIM)]);
    return offers.length ? [span(' ↑↓ ', BOLD), ...joined(offers, '  ')] : [];
  }
}

/** Which way an event moves through an option's offers, if it does. */
export function cycleStep(event: InputEvent): number | undefined {
  return event.type === 'wheel' ? event.step : event.type === 'key' ? CYCLE_STEPS[event.name] : undefined;
}
