import type { Environment } from '../../core/caller.ts';
import { messageOf } from '../../core/errors.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import { loadSqlite, repairAdvice } from '../../drivers/db/sqlite.ts';
import { findProgram, run } from '../../drivers/process.ts';
import { type Finding, fault, ok } from './finding.ts';

const REQUIRED = {
  git: { oldest: '2.38', flag: '--version' },
  tmux: { oldest: '3.3', flag: '-V' },
};

/** A build with no number in its version, such as tmux's `master`, counts as new. */
export function isTooOld(program: keyof typeof REQUIRED, version: string): boolean {
  const number = /\d+\.\d+/.exec(version)?.[0];
  return !!number && number.localeCompare(REQUIRED[program].oldest, 'en', { numeric: true }) < 0;
}

/** The launcher starts only a Node that is new enough. */
export function checkNode(): Finding {
  return ok('node', `${process.versions.node} at ${abbreviateHome(process.execPath)}`);
}

export function checkSqlite(): Finding {
  try {
    const db = new (loadSqlite())(':memory:');
    const version = db.prepare('SELECT sqlite_version()').pluck().get();
    db.close();
    return ok('sqlite', String(version));
  } catch (error) {
    return fault('sqlite', messageOf(error).split('\n')[0] ?? '', repairAdvice());
  }
}

export async function checkProgram(name: keyof typeof REQUIRED, env: Environment): Promise<Finding> {
  const { oldest, flag } = REQUIRED[name];
  const fix = `Install ${name} ${oldest} or later.`;
  const program = findProgram(name, env.PATH);
  if (!program) return fault(name, 'not found on PATH', fix);
  try {
    const version = (await run(program, [flag], { env })).replace(/^\S+ (version )?/, '');
    const detail = `${version} at ${abbreviateHome(program)}`;
    return isTooOld(name, version) ? fault(name, `${detail} is too old`, fix) : ok(name, detail);
  } catch (error) {
    return fault(name, messageOf(error), fix);
  }
}

export function checkAgent(line: string, env: Environment): Finding {
  const { program, driver } = agentFor(line);
  // A line of shell, or a path within each worktree, can only be tried.
  if (!program || /^[^/].*\//.test(program)) return ok('agent', `${line} (not checked)`);
  const found = findProgram(program, env.PATH);
  if (found) return ok('agent', abbreviateHome(found));
  return fault('agent', `${program} was not found on PATH`, `${driver.installHint.replace(/^i/, 'I')}.`);
}
