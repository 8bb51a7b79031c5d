import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { currentBuild } from '../../core/build.ts';
import type { Environment } from '../../core/caller.ts';
import { pathsFor } from '../../core/paths.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { findProgram } from '../../drivers/process.ts';
import { completionFile, SHELLS, type Shell } from '../commands/completion.ts';
import type { Dotfile } from './dotfile.ts';
import { portableWord } from './locations.ts';

export function loginShell(env: Environment): Shell | undefined {
  return SHELLS.find((shell) => shell === basename(env.SHELL ?? ''));
}

/** The directory to put on PATH, unless something else, such as npm, has made `bough` a command. */
export function missingFromPath(env: Environment): string | null {
  const own = join(currentBuild().root, 'bin');
  // The first is there by an earlier setup, and the second only in a task's panes.
  const borrowed = [own, pathsFor(env).bin].map(resolvedPath);
  const others = (env.PATH ?? '').split(delimiter).filter((entry) => !borrowed.includes(resolvedPath(entry)));
  return existsSync(own) && !findProgram('bough', others.join(delimiter)) ? own : null;
}

export function completionLine(shell: Shell): string {
  const script = portableWord(completionFile(shell));
  return shell === 'fish' ? `test ! -r ${script}; or source ${script}` : `[ ! -r ${script} ] || . ${script}`;
}

function pathLine(shell: Shell, directory: string): string {
  const word = portableWord(directory);
  if (shell === 'fish') return `command -q bough; or set -gx PATH $PATH ${word}`;
  return `command -v bough >/dev/null || PATH=$PATH:${word}`;
}

/** The file in which a line written by hand already loads the completions. */
export function completionLoaderAmong(files: Dotfile[]): Dotfile | undefined {
  return files.find((file) => file.mentions(/\bbough completion\b|completions\/bough\./));
}

/** What the shell's start-up files still lack. */
export function shellLines(shell: Shell, files: Dotfile[], env: Environment): string[] {
  const directory = missingFromPath(env);
  const path = directory && pathLine(shell, directory);
  return [
    ...(path && !files.some((file) => file.mentions(path)) ? [path] : []),
    ...(completionLoaderAmong(files) ? [] : [completionLine(shell)]),
  ];
}
