import { shellWords } from '../../core/shell.ts';
import { type Environment, run } from '../process.ts';
import { linger } from './linger.ts';
import { notifierCommand } from './node-notifier.ts';
import type { Notice } from './notice.ts';
import { DEADLINE_MS, onPath, type Route } from './route.ts';

const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

export const macNodeNotifier: Route<Notice> = {
  name: 'node-notifier',
  available: () => true,
  deliver(notice, env) {
    // The library's default timeout would take the notice out of Notification Center after ten seconds.
    const { program, args } = notifierCommand('notificationcenter', { ...fields(notice, env), timeout: false });
    return linger(program, args, { env });
  },
};

export const terminalNotifier: Route<Notice> = {
  name: 'terminal-notifier',
  available: onPath('terminal-notifier'),
  deliver(notice, env) {
    const args = Object.entries(fields(notice, env)).flatMap(([name, value]) => [`-${name}`, value]);
    // Versions before 2 stay for the click.
    return linger('terminal-notifier', args, { env });
  },
};

export const osascript: Route<Notice> = {
  name: 'osascript',
  available: onPath('osascript'),
  deliver(notice, env) {
    const script = APPLESCRIPT.flatMap((line) => ['-e', line]);
    return run('osascript', [...script, '--', notice.title, notice.body], { env, timeoutMs: DEADLINE_MS });
  },
};

/** terminal-notifier drops one leading backslash, which keeps a value from being read as an option or a property list. */
function fields({ title, body, onClick }: Notice, env: Environment): Record<string, string> {
  // A click relaunches the notifier with the system's bare PATH.
  const path = env.PATH ? `export PATH=${shellWords(env.PATH)}; ` : '';
  return {
    title: `\\${title}`,
    message: `\\${body || ' '}`,
    ...(onClick && { execute: `\\${path}${shellWords(...onClick)}` }),
  };
}
