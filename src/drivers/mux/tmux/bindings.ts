import { join } from 'node:path';
import { GLOBAL_KEYS, type GlobalKey, type KeyState, type Keys } from '../../../core/keys.ts';
import { shellWords } from '../../../core/shell.ts';
import { script } from './panes.ts';
import { literalPath, type TmuxCommand, type TmuxServer } from './server.ts';

/** Killing a pane fires no `pane-exited`, and focus has no single hook, hence so many. */
const HOOKS = [
  'after-kill-pane',
  'client-attached',
  'client-detached',
  'client-focus-in',
  'client-focus-out',
  'client-session-changed',
  'pane-died',
  'pane-exited',
  'session-closed',
  'session-window-changed',
  'window-layout-changed',
  'window-linked',
  'window-pane-changed',
  'window-resized',
  'window-unlinked',
];

/** Hooks are arrays. A slot of our own leaves the user's alone, and loading twice fills the same one. */
const HOOK_SLOT = 77;

/** Our bindings carry this note, which is how they are told from the user's. */
const NOTE = 'bough: ';

export function installHooks(stubs: string): TmuxCommand[] {
  // Any output or failure would be shown over the user's pane.
  const poke = script([['run-shell', '-b', `${stubPath(stubs, 'poke')} >/dev/null 2>&1 || :`]]);
  return HOOKS.map((hook) => ['set-hook', '-g', `${hook}[${HOOK_SLOT}]`, poke]);
}

const KEY_CONTEXT = "'#{client_name}' '#{pane_id}'";

/** display-popup expands no formats in its command; `run-shell -C` does, and starts no process. */
function popupScript({ action, label, popup }: GlobalKey, stubs: string, client: string, args: string): string {
  // tmux refuses a popup that is larger than the client.
  const within = (size: string = '100%', limit: string): string =>
    size.endsWith('%') ? size : `#{?#{e|<:#{${limit}},${size}},100%,${size}}`;
  const size = `-w ${within(popup?.width, 'client_width')} -h ${within(popup?.height, 'client_height')}`;
  // The doubled # leaves the path for display-popup to expand, so that it is never parsed as a command.
  const where = `-c ${client} -d '##{pane_current_path}' -b rounded -T ' ${label} '`;
  return `display-popup -EE ${where} ${size} /bin/sh ${stubPath(stubs, 'view')} ${action} ${args}`;
}

/** Opens a key's popup for a client, without waiting for it to close. */
export function openPopup(key: GlobalKey, stubs: string, client: string, pane: string, argument: string): TmuxCommand {
  const words = (...list: string[]): string => literalPath(shellWords(...list));
  const popup = popupScript(key, stubs, words(client), words(client, pane, argument));
  return ['run-shell', '-b', '-C', '-t', pane, popup];
}

function stubPath(stubs: string, name: string): string {
  return literalPath(shellWords(join(stubs, name)));
}

function commandFor(key: GlobalKey, stubs: string): TmuxCommand {
  if (key.operation) return ['run-shell', '-b', `${stubPath(stubs, 'key')} ${KEY_CONTEXT} ${key.operation}`];
  if (key.popup) return ['run-shell', '-C', popupScript(key, stubs, "'#{client_name}'", KEY_CONTEXT)];
  const items = GLOBAL_KEYS.filter((item) => item.menuKey).flatMap((item) => [
    item.label,
    item.menuKey,
    // The menu expands each command once before running it.
    literalPath(script([commandFor(item, stubs)])),
  ]);
  return ['display-menu', '-T', ' bough ', '-x', 'C', '-y', 'C', ...items];
}

async function readBindings(
  server: TmuxServer,
): Promise<{ prefix: string; wanted: string[]; ours: Map<string, string> }> {
  const settings = ['prefix', ...GLOBAL_KEYS.map(({ action }) => `@bough-key-${action}`)];
  const [values = '', ...notes] = (
    await server.run(
      ['display-message', '-p', settings.map((name) => `#{${name}}`).join('\t')],
      ['list-keys', '-N', '-P', '', '-T', 'prefix'],
    )
  ).split('\n');
  const [prefix = '', ...wanted] = values.split('\t');
  const ours = notes.flatMap((line) => {
    const [, key, label] = new RegExp(`^\\s*(\\S+) +${NOTE}(.*?) *$`).exec(line) ?? [];
    return key && label ? [[key, label] as const] : [];
  });
  return { prefix, wanted, ours: new Map(ours) };
}

/** Which key each action wants, and whether it has it. */
export async function readKeys(server: TmuxServer): Promise<Keys> {
  const { prefix, wanted, ours } = await readBindings(server);
  const keys = GLOBAL_KEYS.map(async ({ action, label, key: fallback }, index): Promise<KeyState> => {
    const key = wanted[index] || fallback;
    if (!key || key === 'none') return { action, label, key: null, state: 'off' };
    if (ours.has(key)) return { action, label, key, state: ours.get(key) === label ? 'bound' : 'unbound' };
    const state = await server.run(['list-keys', '-T', 'prefix', '--', key]).then(
      (binding) => (binding ? 'taken' : 'unbound'),
      (error) => (/invalid key/.test(String(error)) ? 'invalid' : 'unbound'),
    );
    return { action, label, key, state };
  });
  return { prefix, keys: await Promise.all(keys) };
}

async function unbindOurs(server: TmuxServer): Promise<TmuxCommand[]> {
  return [...(await readBindings(server)).ours.keys()].map((key) => ['unbind-key', '-T', 'prefix', '--', key]);
}

/** Binds every key that is free or already ours, and releases any that an option has moved. */
export async function bindKeys(server: TmuxServer, stubs: string): Promise<Keys> {
  const [{ prefix, keys }, unbind] = await Promise.all([readKeys(server), unbindOurs(server)]);
  const bind = keys.flatMap((entry, index) => {
    if (entry.state !== 'bound' && entry.state !== 'unbound') return [];
    entry.state = 'bound';
    const command = commandFor(GLOBAL_KEYS[index] as GlobalKey, stubs);
    return [['bind-key', '-N', NOTE + entry.label, '-T', 'prefix', '--', entry.key ?? '', script([command])]];
  });
  // Through stdin, because a command line ends near 16 KB.
  const commands = [...unbind, ...bind, ...installHooks(stubs)];
  await server.runWith({ input: `${commands.map((command) => script([command])).join('\n')}\n` }, ['source-file', '-']);
  return { prefix, keys };
}

export async function removeKeysAndHooks(server: TmuxServer): Promise<void> {
  const hooks = HOOKS.map((hook) => ['set-hook', '-gu', `${hook}[${HOOK_SLOT}]`]);
  await server.run(...(await unbindOurs(server)), ...hooks, ['set-option', '-gu', '@bough-summary']);
}
