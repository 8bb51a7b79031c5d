import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { shellWords } from '../../core/shell.ts';
import { type Client, viewersOf } from '../../drivers/mux/layout.ts';
import { attachCommand, latestClient, showPane } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import type { Located, Server } from './servers.ts';

/** The client that the caller is sitting at, as far as that can be known. */
export async function clientOf(app: App, server: Server, caller: Caller): Promise<Client | undefined> {
  const { clients } = server.layout;
  const named = clients.find((client) => client.name === caller.client);
  if (named) return named;
  const here = app.servers.callerPane(caller);
  const viewers = clients.filter((client) => client.window === here?.window.id);
  if (here && !viewers.length) viewers.push(...viewersOf(server.layout, here.pane.id));
  const nearby = here ? clients.filter((client) => here.window.sessions.includes(client.session)) : clients;
  const candidates = viewers.length ? viewers : nearby;
  if (candidates.length < 2) return candidates[0];
  const sessions = new Set(candidates.map((client) => client.session));
  const latest = await latestClient(server.tmux, sessions.size === 1 ? candidates[0]?.session : undefined);
  return candidates.find((client) => client.name === latest) ?? candidates[0];
}

/** Puts a pane in front of the caller: it moves the caller's own client, or attaches a terminal outside tmux. */
export async function jumpTo(app: App, { server, window, pane }: Located, call: Call): Promise<void> {
  const { caller } = call;
  const isInside = !!caller.env.TMUX;
  if (isInside && app.servers.of(caller) !== server) {
    const attach = shellWords(...attachCommand(server.tmux, pane.id));
    throw new BoughError(`That is on another tmux server; reach it from another terminal with: ${attach}`);
  }
  const attaches = !isInside && !!caller.size;
  const client = attaches ? undefined : await clientOf(app, server, caller);
  // A window in a session group is in several sessions; the client's own leaves the others alone.
  const session = window.sessions.find((id) => id === client?.session) ?? (window.sessions[0] as string);
  await server.tmux.run(...showPane({ session, window: window.id, pane: pane.id }, client?.name));
  await server.refresh();
  if (attaches) call.handOver(attachCommand(server.tmux, session));
}
