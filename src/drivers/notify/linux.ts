import { type Environment, run } from '../process.ts';
import { linger } from './linger.ts';
import { notifierCommand } from './node-notifier.ts';
import { APP_NAME, type Notice } from './notice.ts';
import { DEADLINE_MS, onPath, type Route } from './route.ts';

/** The action that servers invoke for a click on the notice itself. */
const CLICK = 'default';

export const linuxNodeNotifier: Route<Notice> = {
  name: 'node-notifier',
  available: onPath('notify-send'),
  deliver(notice, env) {
    const { program, args } = notifierCommand('notifysend', {
      title: notice.title,
      message: escapeBody(notice.body),
      ...settings(notice),
    });
    // The library puts the title and body first, where a leading dash would make them options.
    return run(program, [...args.slice(2), '--', ...args.slice(0, 2)], { env, timeoutMs: DEADLINE_MS });
  },
};

/** With `onClick`, a libnotify before 0.7.10 refuses the options and shows nothing, which leaves it to the next route. */
export const notifySend: Route<Notice> = {
  name: 'notify-send',
  available: onPath('notify-send'),
  deliver(notice, env) {
    const options = Object.entries(settings(notice)).map(([name, value]) => `--${name}=${value}`);
    const args = [...options, '--', notice.title, escapeBody(notice.body)];
    return notice.onClick
      ? showClickable(args, notice.onClick, env)
      : run('notify-send', args, { env, timeoutMs: DEADLINE_MS });
  },
};

function showClickable(args: string[], [program = '', ...programArgs]: string[], env: Environment): Promise<void> {
  const clickable = ['--print-id', `--action=${CLICK}=Open`, ...args];
  const onLine = (line: string): boolean => {
    // By the time of a click, nobody is left to hear of a failure.
    if (line === CLICK) run(program, programArgs, { env }).catch(() => {});
    // An id is proof even when the exit code is 1, as it is with a server that has no actions.
    return /^[1-9]\d*$/.test(line);
  };
  // Some versions, 0.8.1 among them, hold the id in a buffer until they exit.
  return onPath('stdbuf')(env)
    ? linger('stdbuf', ['-oL', 'notify-send', ...clickable], { env, onLine, confirms: true })
    : linger('notify-send', clickable, { env, onLine });
}

function settings(notice: Notice): Record<string, string> {
  // An expiry of -1 leaves it to the user's notification server.
  return { 'app-name': APP_NAME, urgency: notice.urgent ? 'critical' : 'normal', 'expire-time': '-1' };
}

/** notify-send expands backslash escapes in the body, then the server reads it as markup. Neither touches the title. */
function escapeBody(body: string): string {
  return body.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
