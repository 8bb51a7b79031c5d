import { readFileSync } from 'node:fs';
import type { Caller } from '../core/caller.ts';
import type { App } from '../features/app.ts';

/** What `write_request` in `tmux/caller.sh` wrote. */
export function readRequest(app: App, base: string): { caller: Caller; words: string[] } {
  const fields = readFileSync(`${base}.request`, 'utf8').split('\0').slice(0, -1);
  const [cwd = '/', PATH, TMUX, SHELL, NO_COLOR, SSH_AUTH_SOCK, client, TMUX_PANE, ...words] = fields;
  const given = Object.entries({ PATH, TMUX, TMUX_PANE, SHELL, SSH_AUTH_SOCK }).filter(([, value]) => value);
  const env = { ...app.env, ...Object.fromEntries(given), NO_COLOR: NO_COLOR || undefined };
  return { caller: { cwd, env, client: client || undefined, fromTmux: true }, words };
}
