import { join } from 'node:path';
import { currentBuild } from '../../core/build.ts';
import { shellWords } from '../../core/shell.ts';
import { literalPath, type TmuxCommand } from '../../drivers/mux/tmux/server.ts';
import type { Dotfile } from './dotfile.ts';
import { portableWord } from './locations.ts';

/** A tmux server option that bough works better with. */
export interface Extra {
  field: 'focusEvents' | 'extendedKeys';
  option: string;
  benefit: string;
  commands: TmuxCommand[];
}

export const EXTRAS: Extra[] = [
  {
    field: 'focusEvents',
    option: 'focus-events',
    benefit: 'the pane you left on screen notifies you while you are in another app',
    commands: [['set', '-s', 'focus-events', 'on']],
  },
  {
    field: 'extendedKeys',
    option: 'extended-keys',
    benefit: 'Shift+Enter makes a new line in a prompt',
    // A slot of our own, because appending would add it again at each reload.
    commands: [
      ['set', '-s', 'extended-keys', 'on'],
      ['set', '-s', 'terminal-features[77]', 'xterm*:extkeys'],
    ],
  },
];

export function linesOf({ commands }: Extra): string[] {
  return commands.map((command) => shellWords(...command));
}

/** The user has set it, on or off, so it is not ours to set. */
export function isSetByUser({ option }: Extra, files: Dotfile[]): boolean {
  return files.some((file) => file.mentions(new RegExp(`\\s${option}(\\s|$)`)));
}

/** The file in which TPM, or a line written by hand, already loads bough. */
export function loaderAmong(files: Dotfile[]): Dotfile | undefined {
  return files.find((file) => file.mentions(/@plugin\s.*[/-]bough\b|\bbough\.tmux|\bbough['"]? init tmux/));
}

export function loadLine(): string {
  return shellWords('run-shell', literalPath(portableWord(join(currentBuild().root, 'bough.tmux'))));
}
