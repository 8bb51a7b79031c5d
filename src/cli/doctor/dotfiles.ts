import type { Environment } from '../../core/caller.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { findProgram } from '../../drivers/process.ts';
import { chooseAmong } from '../setup/dotfile.ts';
import { dotfilesOf } from '../setup/locations.ts';
import { completionLine, completionLoaderAmong, loginShell, missingFromPath } from '../setup/shell-rc.ts';
import { loaderAmong, loadLine } from '../setup/tmux-conf.ts';
import { type Finding, ok, warning } from './finding.ts';

const RUN_SETUP = 'Run: bough setup';

export function checkTmuxConf(env: Environment): Finding {
  const files = dotfilesOf('tmux', env);
  const file = loaderAmong(files) ?? files.find((one) => one.ours()?.includes(loadLine()));
  if (file) return ok('tmux.conf', `${file.name} loads bough`);
  const usual = chooseAmong(files);
  const isStale = usual.ours()?.some((line) => line.includes('bough.tmux'));
  return warning('tmux.conf', `${usual.name} ${isStale ? 'loads another copy of' : 'does not load'} bough`, RUN_SETUP);
}

export function checkCommand(env: Environment): Finding {
  const found = findProgram('bough', env.PATH);
  if (found) return ok('command', abbreviateHome(found));
  const directory = missingFromPath(env);
  const fix = directory ? `Run ${directory}/bough setup, then open a new shell.` : "Put npm's bin directory on PATH.";
  return warning('command', 'bough is not on PATH', fix);
}

export function checkCompletions(env: Environment): Finding[] {
  const shell = loginShell(env);
  if (!shell) return [];
  const files = dotfilesOf(shell, env);
  const file = completionLoaderAmong(files) ?? files.find((one) => one.ours()?.includes(completionLine(shell)));
  if (file) return [ok('completions', `${file.name} loads them`)];
  return [warning('completions', `not found in ${shell}'s start-up files`, RUN_SETUP)];
}
