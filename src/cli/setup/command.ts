import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { BoughError, messageOf } from '../../core/errors.ts';
import { describeKeys, type Keys } from '../../core/keys.ts';
import type { Call } from '../../core/operation.ts';
import { removeKeysAndHooks } from '../../drivers/mux/tmux/bindings.ts';
import { runningServer } from '../../drivers/mux/tmux/server.ts';
import { fields } from '../../features/fields.ts';
import { type ClientContext, clientOperation } from '../client-operation.ts';
import { SHELLS } from '../commands/completion.ts';
import { confirm } from '../console.ts';
import { chooseAmong, type Dotfile } from './dotfile.ts';
import { dotfilesOf } from './locations.ts';
import { countSchedules, LoginService } from './service.ts';
import { loginShell, missingFromPath, shellLines } from './shell-rc.ts';
import { EXTRAS, type Extra, isSetByUser, linesOf, loaderAmong, loadLine } from './tmux-conf.ts';

const input = z.object({
  yes: fields.flag('Make the changes without being asked'),
  undo: fields.flag('Remove what setup added'),
  shell: z
    .enum([...SHELLS, 'none'])
    .optional()
    .describe('The shell to set up completions for; your login shell if omitted'),
  focusEvents: z.boolean().optional().describe("Turn on tmux's focus-events"),
  extendedKeys: z.boolean().optional().describe("Turn on tmux's extended-keys, for Shift+Enter"),
  atLogin: z
    .boolean()
    .optional()
    .describe('Have systemd or launchd start the daemon, so that schedules survive a reboot'),
});
type Input = z.output<typeof input>;

/** What a file, or its block, should hold. */
interface Edit {
  file: Dotfile | LoginService;
  lines: string[];
  /** It is made even if the lines are there already. */
  isForced?: boolean;
}

interface Outcome {
  changed: string[];
  /** Null when tmux is not running, and after an undo. */
  keys: Keys | null;
}

export const setup = clientOperation({
  summary: "Load bough from tmux.conf and its completions from your shell's rc file; it shows the lines and asks",
  input,
  callers: 'person',
  run: (context, options, call): Promise<Outcome> => (options.undo ? undo(options, call) : add(context, options, call)),
  text: ({ changed, keys }) =>
    [changed.length ? `Changed ${changed.join(' and ')}.` : 'Nothing needed changing.']
      .concat(keys ? describeKeys(keys) : [])
      .join('\n'),
});

async function add(context: ClientContext, options: Input, call: Call): Promise<Outcome> {
  const tmuxFiles = dotfilesOf('tmux', call.caller.env);
  const file = chooseAmong(tmuxFiles);
  const loader = loaderAmong(tmuxFiles);
  if (loader) call.notice(`${loader.name} already loads bough.`);
  const extras: Extra[] = [];
  for (const extra of EXTRAS) {
    if (!isSetByUser(extra, tmuxFiles) && (await wants(extra, file, options, call))) extras.push(extra);
  }
  const lines = [...extras.flatMap(linesOf), ...(loader ? [] : [loadLine()])];
  const shell = shellEdits(options, call);
  const changed = await apply(
    [{ file, lines }, ...shell, ...(await serviceEdits(context, options, call))],
    options,
    call,
  );
  if (shell.some((edit) => changed.includes(edit.file.name))) call.notice('Completions start in your next shell.');

  const server = await runningServer(call.caller.env);
  if (!server) {
    call.notice('tmux is not running. Run bough to enter it, and bough doctor there to see if any key was skipped.');
    return { changed, keys: null };
  }
  await server.run(...extras.flatMap(({ commands }) => commands));
  if (extras.length && changed.includes(file.name)) call.notice('Detach and attach again for the new tmux options.');
  return { changed, keys: await context.client('init tmux', {}) };
}

async function undo(options: Input, call: Call): Promise<Outcome> {
  const { env } = call.caller;
  const tmuxFiles = dotfilesOf('tmux', env);
  const files = [...tmuxFiles, ...SHELLS.flatMap((shell) => dotfilesOf(shell, env)), new LoginService(env)];
  const edits = files.map((file) => ({ file, lines: [] }));
  const changed = await apply(edits, options, call);
  const loader = loaderAmong(tmuxFiles);
  const wasLoaded = tmuxFiles.some(({ name }) => changed.includes(name));
  const server = wasLoaded && !loader && (await runningServer(env));
  if (server) await removeKeysAndHooks(server);
  if (loader) call.notice(`${loader.name} still loads bough, in a line that setup did not add.`);
  return { changed, keys: null };
}

/** Offered once: a later run keeps the answer, unless a flag changes it. */
async function wants(extra: Extra, file: Dotfile, options: Input, { caller }: Call): Promise<boolean> {
  const earlier = file.ours();
  const chosen = options[extra.field] ?? (earlier && linesOf(extra).some((line) => earlier.includes(line)));
  if (chosen !== null) return chosen;
  return options.yes || !caller.size || confirm(`Turn on ${extra.option}, so that ${extra.benefit}?`, true);
}

function shellEdits(options: Input, { caller: { env }, notice }: Call): Edit[] {
  const shell = options.shell ?? loginShell(env);
  if (shell && shell !== 'none') {
    const files = dotfilesOf(shell, env);
    return [{ file: chooseAmong(files), lines: shellLines(shell, files, env) }];
  }
  if (!shell) notice(`Completions are for ${SHELLS.join(', ')}; name one with --shell if you use it.`);
  const directory = missingFromPath(env);
  if (directory) notice(`For the bough command, have ${directory} on your PATH.`);
  return [];
}

/** Offered only to someone who has a schedule. One that is installed changes only by a flag. */
async function serviceEdits(
  context: ClientContext,
  { atLogin, yes }: Input,
  { caller, notice }: Call,
): Promise<Edit[]> {
  const file = new LoginService(caller.env);
  if (atLogin === false) return [{ file, lines: [] }];
  if (!atLogin) {
    if (!file.hasManager() || file.ours() || file.isUsersOwn() || !(await countSchedules(context).catch(() => 0)))
      return [];
    const question = 'Start the daemon at login, so that your schedules survive a reboot?';
    if (!yes && caller.size && !(await confirm(question, true))) return [];
  }
  if (!file.hasManager()) notice('systemd is not running here, so the unit will do nothing until it is.');
  // The daemon writes the script that the service runs.
  await context.client('ping', {});
  return [{ file, lines: file.lines(), isForced: !file.isEnabled() }];
}

function describe({ file, lines }: Edit): string {
  const old = file.ours() ?? [];
  const only = (sign: string, these: string[], others: string[]): string[] =>
    these.filter((line) => !others.includes(line)).map((line) => `  ${sign} ${line}`);
  return [file.name, ...only('-', old, lines), ...only('+', lines, old)].join('\n');
}

/** Shows the edits that would change something, asks, and makes them. Returns the names of those files. */
async function apply(edits: Edit[], { yes }: Input, { caller, notice }: Call): Promise<string[]> {
  const pending = edits.filter(
    ({ file, lines, isForced }) => isForced || !isDeepStrictEqual(file.ours(), lines.length ? lines : null),
  );
  if (!pending.length) return [];
  notice(`${pending.map(describe).join('\n\n')}\n`);
  if (!yes && !caller.size) throw new BoughError('Nothing was changed. To agree, run this again with --yes.');
  if (!yes && !(await confirm('Make these changes?', true))) throw new BoughError('Nothing was changed.');

  // One file's failure does not hold back the other.
  const failures = new Map<Edit, string>();
  for (const edit of pending) {
    try {
      if (!edit.file.save(edit.lines)) failures.set(edit, byHand(edit));
    } catch (error) {
      failures.set(edit, `Cannot write ${edit.file.name}: ${messageOf(error)}`);
    }
  }
  const changed = pending.filter((edit) => !failures.has(edit)).map(({ file }) => file.name);
  if (!failures.size) return changed;
  if (changed.length) notice(`Changed ${changed.join(' and ')}.`);
  throw new BoughError([...failures.values()].join('\n\n'));
}

function byHand({ file, lines }: Edit): string {
  if (!lines.length) return `${file.name} is read-only; remove the block marked "bough" from it yourself.`;
  const where = file.ours() ? 'put these lines in its block marked "bough"' : 'add these lines to it';
  return `${file.name} is read-only; ${where} yourself:\n\n${lines.join('\n')}`;
}
