import type { Environment } from '../process.ts';
import { linuxNodeNotifier, notifySend } from './linux.ts';
import { macNodeNotifier, osascript, terminalNotifier } from './macos.ts';
import { type Notice, tidy } from './notice.ts';
import { isWsl } from './powershell.ts';
import { availableRoutes, deliverByFirst, type Route } from './route.ts';
import { powerShellToast, wslNodeNotifier } from './wsl.ts';

export type { Notice };

export interface System {
  platform: string;
  arch: string;
}

const THIS_SYSTEM: System = { platform: process.platform, arch: process.arch };

/** The names of the routes that could work here, best first. */
export function desktopRoutes(env: Environment, system: System = THIS_SYSTEM): string[] {
  return availableRoutes(routesFor(env, system, false), env).map((route) => route.name);
}

/** Resolves with the name of the route used, as soon as the notice is shown. */
export async function notifyDesktop(notice: Notice, env: Environment, system: System = THIS_SYSTEM): Promise<string> {
  const tidied = tidy(notice);
  return deliverByFirst(routesFor(env, system, tidied.onClick !== undefined), tidied, env, {
    failure: 'Could not show a desktop notification',
    install: 'notify-send (from libnotify-bin or libnotify)',
  });
}

function routesFor(env: Environment, system: System, clickable: boolean): Route<Notice>[] {
  if (system.platform === 'darwin') {
    // node-notifier's binary is built for Intel, so Apple Silicon runs it only with Rosetta.
    return system.arch === 'arm64'
      ? [terminalNotifier, osascript, macNodeNotifier]
      : [macNodeNotifier, terminalNotifier, osascript];
  }
  if (isWsl(env)) return [wslNodeNotifier, powerShellToast, notifySend];
  // node-notifier drops actions.
  return clickable ? [notifySend, linuxNodeNotifier] : [linuxNodeNotifier, notifySend];
}
