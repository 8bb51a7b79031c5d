import type { Environment } from '../../core/caller.ts';
import type { UserConfig } from '../../core/config/schema.ts';
import { desktopRoutes } from '../../drivers/notify/desktop.ts';
import { soundPlayers } from '../../drivers/notify/player.ts';
import { type Finding, ok, warning } from './finding.ts';

export function checkNotifications({ desktop }: UserConfig['notifications'], env: Environment): Finding {
  if (!desktop) return ok('notifications', 'off in your config');
  const route = env.SSH_CONNECTION ? 'the terminal, as you are on SSH' : desktopRoutes(env)[0];
  if (route) return ok('notifications', `through ${route}; bough notify sends one`);
  const fix = 'Install notify-send (from libnotify-bin or libnotify).';
  return warning('notifications', 'none can reach the desktop, so they go to the terminal', fix);
}

export function checkSounds({ sounds }: UserConfig['notifications'], env: Environment): Finding[] {
  if (!Object.values(sounds).some(Boolean)) return [];
  const [player] = soundPlayers(env);
  const fix = 'Install pw-play, paplay, aplay, ffplay or sox.';
  return [player ? ok('sounds', `through ${player}`) : warning('sounds', 'no player was found', fix)];
}
