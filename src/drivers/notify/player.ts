import { randomUUID } from 'node:crypto';
import { access, mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { BoughError, messageOf } from '../../core/errors.ts';
import type { SoundName } from '../../core/sounds.ts';
import { type Environment, run } from '../process.ts';
import { hasPowerShell, powerShellText, runPowerShell } from './powershell.ts';
import { availableRoutes, DEADLINE_MS, deliverByFirst, onPath, type Route } from './route.ts';
import { synthesise } from './sounds.ts';

const PLAYERS: Route<string>[] = [
  player('afplay'),
  player('pw-play'),
  player('paplay'),
  player('aplay', '-q'),
  player('ffplay', '-nodisp', '-autoexit', '-loglevel', 'error'),
  player('play', '-q'),
  {
    name: 'powershell',
    available: hasPowerShell,
    async deliver(file, env) {
      const windowsPath = await run('wslpath', ['-w', file], { env, timeoutMs: DEADLINE_MS });
      await runPowerShell([`[Media.SoundPlayer]::new(${powerShellText(windowsPath)}).PlaySync()`], env);
    },
  },
];

/** The names of the installed players, best first. */
export function soundPlayers(env: Environment): string[] {
  return availableRoutes(PLAYERS, env).map((route) => route.name);
}

/** Resolves with the name of the player once the sound has ended. */
export async function playSound(name: SoundName, cacheDir: string, env: Environment): Promise<string> {
  const file = resolve(cacheDir, `${name}.wav`);
  await access(file).catch(() => save(name, file));
  return deliverByFirst(PLAYERS, file, env, {
    failure: 'Could not play a sound',
    install: 'pw-play, paplay, aplay, ffplay or sox',
  });
}

function player(name: string, ...options: string[]): Route<string> {
  return {
    name,
    available: onPath(name),
    deliver: (file, env) => run(name, [...options, file], { env, timeoutMs: DEADLINE_MS }),
  };
}

async function save(name: SoundName, file: string): Promise<void> {
  // Renamed into place, so that no player ever reads half a file.
  const draft = `${file}.${randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(draft, synthesise(name));
    await rename(draft, file);
  } catch (error) {
    throw new BoughError(`Could not save the sound ${file}: ${messageOf(error)}`);
  }
}
