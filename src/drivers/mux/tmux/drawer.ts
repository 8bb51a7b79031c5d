import { type Layout, PARKING_SESSION } from '../layout.ts';
import { killPane } from './panes.ts';
import type { TmuxServer } from './server.ts';

/** tmux cannot hide a pane, so hidden ones wait, still running, in a session that lasts as long as it is needed. */
export async function inParking<T>(
  server: TmuxServer,
  layout: Layout,
  job: (session: string) => Promise<T>,
): Promise<T> {
  const session = `=${PARKING_SESSION}`;
  if (layout.sessions.some(({ isParking }) => isParking)) return job(session);
  const placeholder = await server.run(
    ['new-session', '-d', '-s', PARKING_SESSION, '-P', '-F', '#{pane_id}', 'cat', '-'],
    ['set-option', '-t', `${session}:`, 'destroy-unattached', 'off'],
  );
  return job(session).finally(() => server.run(killPane(placeholder)));
}

export async function parkPane(server: TmuxServer, layout: Layout, pane: string): Promise<void> {
  await inParking(server, layout, (session) => server.run(['break-pane', '-d', '-s', pane, '-t', `${session}:`]));
}

export async function unparkPane(server: TmuxServer, pane: string, below: string, percent: number): Promise<void> {
  await server.run(['join-pane', '-v', '-l', `${percent}%`, '-s', pane, '-t', below]);
}
