import type { TAB_KEYS } from '../../core/review-keys.ts';
import type { Line } from '../../core/styled.ts';
import type { VIEW_KEYS, ViewName } from '../../core/view-keys.ts';
import type { Client } from '../../features/operations.ts';
import type { InputEvent } from './input.ts';
import type { TextField } from './text-field.ts';

export interface Size {
  rows: number;
  columns: number;
}

export interface Picture {
  lines: Line[];
  cursor?: { x: number; y: number };
}

export type Handler = () => unknown;

/** A view draws state and calls operations. It holds no rules, and never touches the terminal. */
export interface View<Name extends ViewName = ViewName> {
  name: Name;
  /** One handler for each action in `VIEW_KEYS`, but for those that the frame or the tabs supply. */
  handlers: Record<Exclude<keyof (typeof VIEW_KEYS)[Name], 'help' | 'palette' | keyof typeof TAB_KEYS>, Handler>;
  draw(size: Size): Picture;
  /** Fetches what it shows: once before the first paint, and again at every change. */
  refresh(): Promise<void>;
  /** The field that typing goes to. */
  field?(): TextField | null;
  /** Whether a key that is both a character and an action, such as `?`, should be typed. */
  wantsCharacters?(): boolean;
  /** Clicks, the wheel, and keys that neither an action nor the field took. */
  handle?(event: InputEvent): unknown;
  /** Called before any input is acted on. */
  onInput?(): void;
  dispose?(): void;
}

/** Something over the bottom of a view that takes every key: a question, the help, the palette. */
export interface Sheet {
  draw(size: Size): Picture;
  /** The mouse's rows count from the top of the sheet. */
  handle(event: InputEvent): unknown;
  field?: TextField;
}

/** What the frame does for a view. */
export interface Host {
  /** Stays the same when the view reconnects to a new daemon. */
  id: string;
  client: Client;
  /** The key for one of the view's actions, as the user has mapped it. */
  keyFor(action: string): string;
  redraw(): void;
  close(): void;
  /** Puts another view in this one's place. */
  show(view: View): Promise<void>;
  /** The same by name, for views that lead to each other. */
  open(name: ViewName, argument?: string): Promise<void>;
  /** Null takes the sheet away. */
  showSheet(sheet: Sheet | null): void;
  /** Shown above the footer until the next key. */
  flash(message: string): void;
  /** Hands the real terminal to a program until it ends, then refreshes the view. */
  runProgram(argv: string[]): Promise<void>;
  /** Runs slow work without holding up keys, showing `label` meanwhile and any failure after. */
  work(label: string, job: (progress: (message: string) => void) => Promise<unknown>): void;
}
