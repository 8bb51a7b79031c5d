/**
 * A braille blank: it looks like a space, but Claude Code neither trims it, as it does
 * every kind of whitespace, nor strips it, as it does zero-width characters.
 */
const BLANK = '\u2800';

/** Slash and shell commands, the words that quit, and nothing at all, where Enter could accept a suggestion. */
const COMMAND = /^\s*(?:[/!]|(?:exit|quit|:w?q!?)?$)/;
/** Such a paste is taken for a dropped file, and the Enter after it is lost while that is looked up. */
const IMAGE_NAME = /\.(?:png|jpe?g|gif|webp)['"]?$/i;

const LINE_BREAK = /\r\n?|[\v\f\x85\u2028\u2029]/g;
const TERMINAL_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]/g;
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Cs}\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]/gu;
/** The invisible characters that are part of an emoji or of a word's spelling. */
const MEANINGFUL = [
  /(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]|(?<=[\d#*])\ufe0f(?=\u20e3)/uy,
  /(?<=\p{Extended_Pictographic}(?:\ufe0f|\p{Emoji_Modifier})?)\u200d(?=\p{Extended_Pictographic})/uy,
  /(?<=[\u0620-\u06ff\u0900-\u0dff])(?:\u200c|\u200d)(?=[\u0620-\u06ff\u0900-\u0dff])/uy,
];

/** What to paste, in brackets and followed by Enter, for Claude Code to take the text as one ordinary message. */
export function asPlainMessage(text: string): string {
  const body = printable(text).trimEnd();
  const before = COMMAND.test(body) ? `${BLANK} ` : '';
  const after = IMAGE_NAME.test(body) ? ` ${BLANK}` : '';
  // The last space closes any completion menu, and keeps a backslash from turning Enter into a new line.
  return `${before}${body}${after} `;
}

/** Whether a UserPromptSubmit hook's `prompt` is this message, given as it was written or as it was pasted. */
export function isSameMessage(sent: string, submitted: string): boolean {
  return essence(sent) === essence(submitted);
}

/** An escape could end the paste early, and hidden characters make Claude Code ask for a second Enter. */
function printable(text: string): string {
  return text
    .replace(LINE_BREAK, '\n')
    .replace(TERMINAL_SEQUENCE, '')
    .replace(UNPRINTABLE, (character, at: number, whole: string) => (isMeaningful(whole, at) ? character : ''));
}

function isMeaningful(text: string, at: number): boolean {
  return MEANINGFUL.some((pattern) => {
    pattern.lastIndex = at;
    return pattern.test(text);
  });
}

/** Claude Code wraps a long paste in tags, escapes tags that look like its own, and changes whitespace. */
function essence(text: string): string {
  return printable(text)
    .replace(UNPRINTABLE, '')
    .replace(/<\\+/g, '<')
    .replace(/<\/?pasted_content(?: id="\w*")?>/g, '')
    .replace(/[\s\u2800]/g, '')
    .normalize();
}
