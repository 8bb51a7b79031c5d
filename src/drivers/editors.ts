import { basename } from 'node:path';

interface Kind {
  names: RegExp;
  at(file: string, line: number): string[];
  /** Set for an editor with a window of its own: the flag that makes its command last until the file is closed. */
  waitFlag?: string;
}

const plusLine: Kind['at'] = (file, line) => [`+${line}`, file];
const colonLine: Kind['at'] = (file, line) => [`${file}:${line}`];

const KINDS: Kind[] = [
  {
    names: /^(code(-insiders|-oss)?|(vs)?codium|cursor|windsurf)$/,
    at: (file, line) => ['--goto', `${file}:${line}`],
    waitFlag: '--wait',
  },
  { names: /^(zed|zeditor|zedit|subl)$/, at: colonLine, waitFlag: '--wait' },
  { names: /^(hx|helix)$/, at: colonLine },
  {
    names: /^([nlgm]?vim?(\..+)?|vis|r?nano|pico|emacs(client|-.+)?|mg|micro|kak|joe|ne|mcedit|(sensible-)?editor)$/,
    at: plusLine,
  },
];

export interface EditorCommand {
  argv: string[];
  /** The program that must exist, where the command line makes that plain. */
  program: string | null;
  /** False if it opens a window of its own and returns at once. */
  needsTerminal: boolean;
}

/**
 * How to open an absolute path in `editor`, which is a line of shell, as it is to git. Without a line,
 * the command lasts until the file is closed. An unknown editor is given the file alone.
 */
export function editorCommand(editor: string, file: string, line?: number): EditorCommand {
  const names = editor.split(/[\s'"]+/).map((word) => basename(word));
  const kind = names.flatMap((name) => KINDS.filter((one) => one.names.test(name)))[0];
  const needsTerminal = !kind?.waitFlag || line === undefined;
  const bare = kind?.waitFlag ? editor.replace(/\s+(--wait|-w)(?=\s|$)/g, '') : editor;
  const wait = kind?.waitFlag ? [kind.waitFlag] : [];
  const args = line === undefined ? [...wait, file] : (kind?.at(file, line) ?? [file]);
  // The window would otherwise hold on to our pipes.
  const script = `${needsTerminal ? '' : 'exec >/dev/null 2>&1; '}${bare.trim()} "$@"`;
  const program = /^\s*(\/[\w.+/-]+|\w[\w.+-]*)(\s|$)/.exec(editor)?.[1] ?? null;
  return { argv: ['/bin/sh', '-c', script, 'sh', ...args], program, needsTerminal };
}
