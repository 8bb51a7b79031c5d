import type { Layout } from '../layout.ts';
import { killPane } from './panes.ts';
import type { TmuxServer } from './server.ts';

/** tmux cannot hide a pane, so a closed drawer waits, still running, in a session that lasts as long as it is needed. */
export async function parkPane(server: TmuxServer, layout: Layout, pane: string): Promise<void> {
  const park = (session: string): string[] => ['break-pane', '-d', '-s', pane, '-t', `${session}:`];
  const parking = layout.sessions.find((session) => session.isParking);
  if (parking) {
    await server.run(park(parking.id));
    return;
  }
  const name = 'bough-drawers';
  const placeholder = await server.run(
    ['new-session', '-d', '-s', name, '-P', '-F', '#{pane_id}', 'cat', '-'],
    ['set-option', '-t', `=${name}:`, 'destroy-unattached', 'off'],
    ['set-option', '-t', `=${name}:`, '@bough-parking', '1'],
    park(`=${name}`),
  );
  await server.run(killPane(placeholder));
}

export async function unparkPane(server: TmuxServer, pane: string, below: string, percent: number): Promise<void> {
  await server.run(['join-pane', '-v', '-l', `${percent}%`, '-s', pane, '-t', below]);
}
