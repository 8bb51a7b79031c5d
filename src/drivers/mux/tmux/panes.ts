import { randomUUID } from 'node:crypto';
import type { Environment } from '../../../core/caller.ts';
import { shellWords } from '../../../core/shell.ts';
import type { PaneRole } from '../layout.ts';
import { literal, literalPath, type TmuxCommand, type TmuxServer } from './server.ts';

/** What a new pane runs. With two or more words tmux starts it directly, whatever the user's shell is. */
export interface PaneSpec {
  argv: string[];
  cwd: string;
  /** Added to the environment that tmux gives any new pane. */
  variables?: Record<string, string>;
  /** The caller's environment, for its PATH, and for a server that has yet to start. */
  env: Environment;
}

export type PanePlace =
  | { kind: 'window'; session: string; name: string }
  | { kind: 'session'; session: string; name: string; project: string | null; size?: { width: number; height: number } }
  | { kind: 'beside'; pane: string; percent?: number }
  | { kind: 'below'; pane: string; percent: number }
  | { kind: 'replacing'; pane: string };

export interface NewPane {
  pane: string;
  pid: number;
  window: string;
  session: string;
}

const NEW_PANE = '#{pane_id} #{pane_pid} #{window_id} #{session_id}';

function placement(place: PanePlace): TmuxCommand {
  switch (place.kind) {
    case 'window':
      return ['new-window', '-t', `${place.session}:`, '-n', literal(place.name)];
    case 'session': {
      const size = place.size ? ['-x', String(place.size.width), '-y', String(place.size.height)] : [];
      return ['new-session', '-s', literal(place.session), ...(place.name ? ['-n', literal(place.name)] : []), ...size];
    }
    case 'beside':
      return ['split-window', '-h', '-l', `${place.percent ?? 50}%`, '-t', place.pane];
    case 'below':
      return ['split-window', '-v', '-l', `${place.percent}%`, '-t', place.pane];
    case 'replacing':
      return ['respawn-pane', '-k', '-t', place.pane];
  }
}

/** Makes a pane without taking the focus. */
export async function openPane(server: TmuxServer, place: PanePlace, spec: PaneSpec): Promise<NewPane> {
  const variables = Object.entries(spec.variables ?? {}).flatMap(([name, value]) => ['-e', `${name}=${value}`]);
  const launch = ['-c', literalPath(spec.cwd), ...variables, '--', ...spec.argv];
  const commands =
    place.kind === 'replacing'
      ? [
          [...placement(place), ...launch],
          ['display-message', '-p', '-t', place.pane, NEW_PANE],
        ]
      : [[...placement(place), '-d', '-P', '-F', NEW_PANE, ...launch]];
  const output = await server.runWith({ env: spec.env }, ...commands);
  const [, pane = '', pid, window = '', session = ''] = /^(%\d+) (\d+) (@\d+) (\$\d+)$/m.exec(output) ?? [];
  if (place.kind === 'session' && place.project) {
    await server.run(['set-option', '-t', session, '@bough-project', place.project]);
  }
  return { pane, pid: Number(pid), window, session };
}

export function tagPane(pane: string, role: PaneRole, owner: string = '', label: string = ''): TmuxCommand[] {
  return [
    ['set-option', '-p', '-t', pane, '--', '@bough-label', label],
    ['set-option', '-p', '-t', pane, '@bough-role', role],
    ['set-option', '-p', '-t', pane, '@bough-owner', owner],
  ];
}

/** For a pane that is one of bough's views: it closes with its process, and hears no keys meant for others. */
export function keepApart(pane: string): TmuxCommand[] {
  return ['remain-on-exit', 'synchronize-panes'].map((option) => ['set-option', '-p', '-t', pane, option, 'off']);
}

/** The pane that was started with this word in its command, whether or not it was ever tagged. */
export async function findPaneStartedWith(server: TmuxServer, word: string): Promise<string | undefined> {
  const lines = (await server.run(['list-panes', '-a', '-F', '#{pane_id} #{pane_start_command}'])).split('\n');
  return lines.find((line) => line.includes(word))?.split(' ')[0];
}

export function untagPane(pane: string): TmuxCommand[] {
  return ['@bough-role', '@bough-owner'].map((option) => ['set-option', '-pu', '-t', pane, option]);
}

export function killPane(pane: string): TmuxCommand {
  return ['kill-pane', '-t', pane];
}

export function renameWindow(window: string, name: string): TmuxCommand {
  return ['rename-window', '-t', window, '--', literal(name)];
}

/** Brings a pane to the front of a session, and that session to `client` if one is given. */
export function showPane(target: { session: string; window: string; pane: string }, client?: string): TmuxCommand[] {
  return [
    ['select-window', '-t', `${target.session}:${target.window}`],
    focusPane(target.pane),
    ...(client ? [['switch-client', '-c', client, '-t', target.session]] : []),
  ];
}

export function focusPane(pane: string): TmuxCommand {
  return ['select-pane', '-t', pane];
}

export function showMessage(client: string, text: string): TmuxCommand {
  // The message also passes through strftime.
  return ['display-message', '-c', client, '-d', '4000', '--', literal(text).replaceAll('%', '%%')];
}

/** The client that was last typed in, of those showing `session` or else of all. */
export function latestClient(server: TmuxServer, session?: string): Promise<string> {
  return server.run(['display-message', '-p', ...(session ? ['-t', `${session}:`] : []), '#{client_name}']);
}

/** The command line that attaches a terminal to a session. */
export function attachCommand(server: TmuxServer, session: string): string[] {
  return [server.program, '-S', server.socket, 'attach-session', '-t', session];
}

export interface Screen {
  /** The visible rows, with their colours as SGR escapes. */
  lines: string[];
  cursor: { x: number; y: number };
}

export async function captureScreen(server: TmuxServer, pane: string): Promise<Screen> {
  const output = await server.run(
    ['display-message', '-p', '-t', pane, '#{cursor_x} #{cursor_y}'],
    ['capture-pane', '-p', '-e', '-t', pane],
  );
  const [cursor = '', ...lines] = output.split('\n');
  const [x = 0, y = 0] = cursor.split(' ').map(Number);
  return { lines, cursor: { x, y } };
}

/** The last `count` lines as plain text, reaching into the scrollback. */
export async function captureText(server: TmuxServer, pane: string, count: number): Promise<string[]> {
  const output = await server.run(['capture-pane', '-p', '-J', '-S', `-${count}`, '-t', pane]);
  return output
    .trimEnd()
    .split('\n')
    .slice(-count)
    .map((line) => line.trimEnd());
}

/**
 * Pastes text and presses Enter as one step. With `cursor`, tmux first checks that the cursor is still there:
 * if it has moved, someone typed since the screen was read, and nothing is sent.
 */
export async function submitText(
  server: TmuxServer,
  pane: string,
  text: string,
  cursor?: Screen['cursor'],
): Promise<boolean> {
  const buffer = `bough-${randomUUID()}`;
  const unmoved = cursor ? `#{==:#{cursor_x} #{cursor_y},${cursor.x} ${cursor.y}}` : '1';
  const submit = [
    ['copy-mode', '-q', '-t', pane],
    ['paste-buffer', '-p', '-d', '-b', buffer, '-t', pane],
    // A pasted carriage return reaches this pane alone; send-keys would follow synchronize-panes.
    ['set-buffer', '-b', buffer, '\r'],
    ['paste-buffer', '-d', '-b', buffer, '-t', pane],
    ['display-message', '-p', 'sent'],
  ];
  const output = await server.runWith(
    { input: text },
    ['load-buffer', '-b', buffer, '-'],
    ['if-shell', '-F', '-t', pane, unmoved, script(submit), script([['delete-buffer', '-b', buffer]])],
  );
  return output === 'sent';
}

/** Commands as the text that `if-shell`, bindings and hooks take. */
export function script(commands: TmuxCommand[]): string {
  return commands.map((command) => shellWords(...command)).join(' ; ');
}

/** The environment that a new pane of `session` would get. */
export async function paneEnvironment(server: TmuxServer, session: string | undefined): Promise<Environment> {
  const output = await server.run(
    ['show-environment', '-g'],
    ...(session ? [['show-environment', '-t', session]] : []),
  );
  const env: Environment = {};
  for (const [, removed, name = '', value] of output.matchAll(/^(-?)(\w+)(?:=(.*))?$/gm)) {
    env[name] = removed ? undefined : value;
  }
  return env;
}
