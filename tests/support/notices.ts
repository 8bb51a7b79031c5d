import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { World } from './world.ts';

/** Gives the lines written so far. */
export type Lines = () => Promise<string[]>;

export function linesOf(file: string): Lines {
  return async () => (await readFile(file, 'utf8').catch(() => '')).split('\n').slice(0, -1);
}

export async function configureNotifications(world: World, notifications: object): Promise<void> {
  await world.write(join(world.home, 'bough/config.yaml'), stringify({ notifications }));
}

/** Records each notification as `<kind>: <message>`, through the user's command, which every platform runs. */
export async function recordNotices(world: World, settings: object = {}): Promise<Lines> {
  const command = 'printf "%s\\n" "$BOUGH_EVENT: $BOUGH_MESSAGE" >>"$HOME/notices"';
  await configureNotifications(world, { desktop: false, command, ...settings });
  return linesOf(join(world.home, 'notices'));
}

/** Records each Linux desktop notification as `<title> | <body>`, after running some lines of shell. */
export async function fakeDesktop(world: World, onShown: string = ''): Promise<Lines> {
  const record = 'shift $(($# - 2)); printf "%s | %s\\n" "$1" "$2" >>"$HOME/desktop"; echo 1';
  await world.program('notify-send', `${record}\n${onShown}`);
  return linesOf(join(world.home, 'desktop'));
}
