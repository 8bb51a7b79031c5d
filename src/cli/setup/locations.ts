import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Environment } from '../../core/caller.ts';
import { isInside } from '../../core/paths.ts';
import { shellWords } from '../../core/shell.ts';
import type { Shell } from '../commands/completion.ts';
import { Dotfile } from './dotfile.ts';

/** The files that a program reads at start-up, the usual one first. */
export function dotfilesOf(program: Shell | 'tmux', env: Environment): Dotfile[] {
  const home = homedir();
  const config = env.XDG_CONFIG_HOME || join(home, '.config');
  const paths = {
    tmux: [join(home, '.tmux.conf'), join(config, 'tmux/tmux.conf'), join(home, '.config/tmux/tmux.conf')],
    bash: [join(home, '.bashrc'), join(home, '.bash_profile')],
    zsh: [join(env.ZDOTDIR || home, '.zshrc')],
    fish: [join(config, 'fish/conf.d/bough.fish')],
  }[program];
  return [...new Set(paths)].map((path) => new Dotfile(path));
}

/** A path as a shell word, from `~` where it can be, since people share dotfiles between machines. */
export function portableWord(path: string): string {
  return isInside(path, homedir()) ? `~/${shellWords(relative(homedir(), path))}` : shellWords(path);
}
