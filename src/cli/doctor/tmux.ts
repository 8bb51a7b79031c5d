import type { Environment } from '../../core/caller.ts';
import type { KeyState } from '../../core/keys.ts';
import { readKeys } from '../../drivers/mux/tmux/bindings.ts';
import { runningServer, ServerMismatchError, socketFor, type TmuxServer } from '../../drivers/mux/tmux/server.ts';
import { EXTRAS, type Extra, linesOf } from '../setup/tmux-conf.ts';
import { type Finding, fault, ok, warning } from './finding.ts';
import { isTooOld } from './programs.ts';

export async function checkServer(env: Environment): Promise<Finding[]> {
  const server = await runningServer(env).catch((error) => {
    if (error instanceof ServerMismatchError) return 'foreign' as const;
    throw error;
  });
  if (!server) return [ok('tmux server', 'not running, so its keys and options were not checked')];
  if (server === 'foreign') {
    const fix = 'Put the tmux that started it first on PATH, or end its sessions and start it again.';
    return [fault('tmux server', `running at ${socketFor(env)}, but the tmux on PATH cannot talk to it`, fix)];
  }
  // A server goes on running the old version after an upgrade.
  const version = await server.run(['display-message', '-p', '#{version}']);
  if (isTooOld('tmux', version)) {
    return [fault('tmux server', `${version} is too old`, 'End it with tmux kill-server, and start a newer one.')];
  }
  const extras = EXTRAS.map((extra) => checkExtra(server, extra));
  const findings = await Promise.all([checkKeys(server), ...extras, checkClients(server)]);
  return [ok('tmux server', `${version} at ${server.socket}`), ...findings.flat()];
}

async function checkKeys(server: TmuxServer): Promise<Finding[]> {
  const { prefix, keys } = await readKeys(server);
  const named = (state: KeyState['state']): string =>
    keys.flatMap((entry) => (entry.state === state ? [entry.key] : [])).join(' ');
  const skipped = keys.flatMap(({ action, label, key, state }) => {
    const reason = { taken: 'you have bound it', invalid: 'tmux has no such key' }[state as string];
    const fix = `In tmux.conf, set @bough-key-${action} to another key, or to none.`;
    return reason ? warning('keys', `${prefix} ${key} (${label}) is skipped: ${reason}`, fix) : [];
  });
  const [bound, unbound] = [named('bound'), named('unbound')];
  return [
    bound ? ok('keys', `${prefix}, then ${bound}`) : [],
    unbound ? warning('keys', `not bound in this server: ${unbound}`, 'Run: bough init tmux') : [],
    skipped,
  ].flat();
}

async function checkExtra(server: TmuxServer, extra: Extra): Promise<Finding> {
  const value = await server.run(['show-options', '-sv', extra.option]);
  if (value !== 'off') return ok(extra.option, value);
  return warning(extra.option, `off; with it, ${extra.benefit}`, `Add to tmux.conf: ${linesOf(extra).join('; ')}`);
}

async function checkClients(server: TmuxServer): Promise<Finding[]> {
  const plain = await server.run(['list-clients', '-F', '#{?client_utf8,,#{?client_control_mode,,#{client_name}}}']);
  const fix = 'Set LANG to a UTF-8 locale, or attach with tmux -u.';
  return plain
    .split('\n')
    .filter(Boolean)
    .map((client) => warning('locale', `${client} is not in UTF-8, so status marks show as _`, fix));
}
