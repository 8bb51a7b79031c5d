import { createRequire } from 'node:module';
import { BoughError, messageOf } from '../../core/errors.ts';

export type Notifier = 'notifysend' | 'notificationcenter' | 'toaster';
export type NotifierOptions = Record<string, string | boolean | undefined>;

export interface Command {
  program: string;
  args: string[];
}

type NotifierClass = new (settings: {
  suppressOsdCheck: boolean;
}) => { notify(options: NotifierOptions, done: (error: unknown) => void): void };

/**
 * The command with which node-notifier shows a notice. Left to run it, the library would use this process's
 * environment, no deadline and, on Linux, a shell; so its launchers are replaced by ones that hand the command over.
 */
export function notifierCommand(notifier: Notifier, options: NotifierOptions): Command {
  const load = createRequire(import.meta.url);
  let command: Command | undefined;
  let refusal: unknown = 'it gave no command to run.';
  const record = (program: string, args: string[]): void => {
    command = { program, args };
  };
  Object.assign(load('node-notifier/lib/utils'), {
    command: (program: string, words: string[]) => record(program, words.map(unquote)),
    fileCommand: record,
    fileCommandJson: record,
    // The caller has chosen the platform.
    isMountainLion: () => true,
    // Windows cannot reach this socket from WSL, and failing to listen on it would be an uncaught exception.
    // biome-ignore lint/suspicious/noThenProperty: unlike a promise, it has the command recorded before we return
    createNamedPipe: () => ({ then: (proceed: () => void) => proceed() }),
  });
  const Class: NotifierClass = load(`node-notifier/notifiers/${notifier}`);
  // The check that is suppressed searches this process's PATH, and remembers a miss for good.
  new Class({ suppressOsdCheck: true }).notify({ ...options, message: options.message || ' ' }, (error) => {
    refusal = error;
  });
  if (!command) throw new BoughError(messageOf(refusal));
  return command;
}

/** Reads a double-quoted word as the shell would have. */
function unquote(word: string): string {
  return word.startsWith('"') ? word.slice(1, -1).replace(/\\(["$`\\])/g, '$1') : word;
}
