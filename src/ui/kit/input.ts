export type InputEvent =
  /** `name` is as in `KEY_NAME`. `text` is set when the key types a character. */
  | { type: 'key'; name: string; text?: string }
  | { type: 'paste'; text: string }
  | { type: 'click'; x: number; y: number }
  | { type: 'wheel'; x: number; y: number; step: 1 | -1 };

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

const CHARACTER_KEYS: Record<string, string> = {
  '\r': 'enter',
  '\t': 'tab',
  '\x1b': 'escape',
  '\x7f': 'backspace',
  '\b': 'backspace',
  ' ': 'space',
  '\0': 'ctrl-space',
};
const FINAL_KEYS: Record<string, string> = {
  ...{ A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end' },
  ...{ P: 'f1', Q: 'f2', R: 'f3', S: 'f4', M: 'enter', Z: 'shift-tab' },
};
const NUMBERED_KEYS: Record<string, string> = {
  ...{ 1: 'home', 3: 'delete', 4: 'end', 5: 'pageup', 6: 'pagedown', 7: 'home', 8: 'end' },
  ...{ 11: 'f1', 12: 'f2', 13: 'f3', 14: 'f4' },
  ...{ 15: 'f5', 17: 'f6', 18: 'f7', 19: 'f8', 20: 'f9', 21: 'f10', 23: 'f11', 24: 'f12' },
};

const SHIFT = 1;
const ALT = 2;
const CTRL = 4;

function named(name: string, modifiers: number): InputEvent {
  const prefix = (bit: number, word: string): string => (modifiers & bit ? word : '');
  return { type: 'key', name: prefix(CTRL, 'ctrl-') + prefix(ALT, 'alt-') + prefix(SHIFT, 'shift-') + name };
}

function characterKey(character: string, modifiers: number): InputEvent | null {
  const special = CHARACTER_KEYS[character];
  if (character === ' ' && modifiers <= SHIFT) return { type: 'key', name: 'space', text: ' ' };
  if (special) return named(special, modifiers);
  const code = character.codePointAt(0) ?? 0;
  if (code < 32) return named(String.fromCharCode(code + 64).toLowerCase(), modifiers | CTRL);
  if (code >= 0x80 && code < 0xa0) return null;
  const typed = modifiers & SHIFT ? character.toUpperCase() : character;
  return modifiers > SHIFT ? named(typed, modifiers & ~SHIFT) : { type: 'key', name: typed, text: typed };
}

function sequenceEvent(parameters: string, final: string): InputEvent | null {
  const [first = 0, second = 1, third = 0] = (parameters.match(/\d+/g) ?? []).map(Number);
  if (parameters.startsWith('<')) {
    const at = { x: second - 1, y: third - 1 };
    if (first === 64 || first === 65) return { type: 'wheel', ...at, step: first === 64 ? -1 : 1 };
    return first === 0 && final === 'M' ? { type: 'click', ...at } : null;
  }
  const modifiers = (second - 1) & (SHIFT | ALT | CTRL);
  // The two forms that extended keys take: CSI u, and xterm's modifyOtherKeys.
  const code = final === 'u' ? first : final === '~' && first === 27 ? third : null;
  if (code !== null) return code <= 0x10ffff ? characterKey(String.fromCodePoint(code), modifiers) : null;
  const name = final === '~' ? NUMBERED_KEYS[first] : FINAL_KEYS[final];
  return name ? named(name, modifiers) : null;
}

/** Turns a terminal's input into events. blessed's own decoder fires keys for pasted text and splits emoji. */
export class InputDecoder {
  private buffer = '';

  /** Whether the input ended in what is either the Escape key or the start of a sequence. */
  get isUndecided(): boolean {
    return this.buffer !== '' && !this.buffer.startsWith(PASTE_START);
  }

  push(chunk: string): InputEvent[] {
    this.buffer += chunk;
    const events: InputEvent[] = [];
    while (this.buffer) {
      const next = this.read();
      if (!next) break;
      this.buffer = this.buffer.slice(next.length);
      if (next.event) events.push(next.event);
    }
    return events;
  }

  /** Call when nothing more has come for a moment. */
  flush(): InputEvent[] {
    if (!this.isUndecided) return [];
    const rest = this.buffer.slice(1);
    this.buffer = '';
    if (rest.length > 1) return [];
    return [rest ? named(rest, ALT) : named('escape', 0)];
  }

  private read(): { length: number; event: InputEvent | null } | null {
    const { buffer } = this;
    if (buffer.startsWith(PASTE_START)) {
      const end = buffer.indexOf(PASTE_END);
      if (end === -1) return null;
      const text = buffer.slice(PASTE_START.length, end).replace(/\r\n?/g, '\n');
      return { length: end + PASTE_END.length, event: { type: 'paste', text } };
    }
    const sequence = /^\x1b(?:\[([0-?]*)[ -/]*|O)([@-~])/.exec(buffer);
    if (sequence) return { length: sequence[0].length, event: sequenceEvent(sequence[1] ?? '', sequence[2] ?? '') };
    if (/^\x1b(\[[0-?]*[ -/]*|O)?$/.test(buffer)) return null;
    const isAlt = buffer[0] === '\x1b' && buffer[1] !== '\x1b';
    const character = String.fromCodePoint(buffer.codePointAt(isAlt ? 1 : 0) ?? 0);
    return { length: character.length + (isAlt ? 1 : 0), event: characterKey(character, isAlt ? ALT : 0) };
  }
}
