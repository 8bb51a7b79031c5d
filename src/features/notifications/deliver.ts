import { join } from 'node:path';
import type { Environment } from '../../core/caller.ts';
import type { NotificationKind } from '../../core/config/schema.ts';
import { messageOf } from '../../core/errors.ts';
import type { Client } from '../../drivers/mux/layout.ts';
import { type Notice, notifyDesktop } from '../../drivers/notify/desktop.ts';
import { playSound } from '../../drivers/notify/player.ts';
import { notifyTerminal } from '../../drivers/notify/terminal.ts';
import { run } from '../../drivers/process.ts';
import { processTable } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';

export interface Notification extends Notice {
  kind: NotificationKind;
  /** For the user's command. */
  variables: Record<string, string>;
}

export interface Attempt {
  channel: 'desktop' | 'terminal' | 'sound' | 'command';
  ok: boolean;
  /** The route that worked, or why none did. */
  detail: string;
}

/** What says where a client's user is sitting, and how to reach their desktop. */
const SEAT_VARIABLES =
  /^(SSH_(CONNECTION|TTY)|(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|PULSE_SERVER|WSL_\w+)$/;

interface Seat {
  client: Client;
  env: Environment;
  isRemote: boolean;
}

/** The daemon outlives logins, so the attached clients say where the person is now. */
function seats(app: App): Promise<Seat[]> {
  const clients = app.servers
    .running()
    .flatMap((server) => server.layout.clients.filter((client) => !client.isControl));
  return Promise.all(
    clients.map(async (client) => {
      const own = await processTable.environmentOf(client.pid).catch((): Environment => ({}));
      const seat = Object.fromEntries(Object.entries(own).filter(([name]) => SEAT_VARIABLES.test(name)));
      return { client, env: { ...app.env, ...seat }, isRemote: !!(own.SSH_CONNECTION || own.SSH_TTY) };
    }),
  );
}

/** Sends a notification by every channel that is on. It never throws: each attempt says how it went. */
export async function deliver(app: App, notification: Notification): Promise<Attempt[]> {
  const { desktop, sounds, command } = app.settings.user().notifications;
  const all = await seats(app);
  const local = all.filter((seat) => !seat.isRemote);
  const isAtThisMachine = local.length > 0 || all.length === 0;
  const env = local[0]?.env ?? app.env;
  const attempt = (channel: Attempt['channel'], work: Promise<string>): Promise<Attempt> =>
    work.then(
      (detail) => ({ channel, ok: true, detail }),
      (error) => ({ channel, ok: false, detail: messageOf(error) }),
    );

  const show = async (): Promise<Attempt[]> => {
    const onDesktop = isAtThisMachine ? [await attempt('desktop', notifyDesktop(notification, env))] : [];
    const unreached = all.filter((seat) => seat.isRemote || !onDesktop[0]?.ok);
    const inTerminals = unreached.map(({ client }) => attempt('terminal', notifyTerminal(notification, client)));
    return [...onDesktop, ...(await Promise.all(inTerminals))];
  };
  const sound = sounds[notification.kind];
  const { kind, title, body, variables } = notification;
  const commandEnv = { ...env, ...variables, BOUGH_EVENT: kind, BOUGH_TITLE: title, BOUGH_MESSAGE: body };
  const attempts = await Promise.all([
    desktop ? show() : [],
    sound && isAtThisMachine ? attempt('sound', playSound(sound, join(app.paths.state, 'sounds'), env)) : [],
    command
      ? attempt(
          'command',
          run('/bin/sh', ['-c', command], { env: commandEnv }).then(() => 'ran'),
        )
      : [],
  ]);
  return attempts.flat();
}

export function describeAttempts(attempts: Attempt[]): string[] {
  return attempts.map(({ channel, ok, detail }) => `${channel}: ${ok ? detail : `failed (${detail})`}`);
}
