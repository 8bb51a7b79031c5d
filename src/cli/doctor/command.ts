import { z } from 'zod';
import type { Environment } from '../../core/caller.ts';
import { type UserConfig, userSchema } from '../../core/config/schema.ts';
import { messageOf } from '../../core/errors.ts';
import type { Terminal } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { shellWords } from '../../core/shell.ts';
import { BOLD, COLORS, span, toAnsi } from '../../core/styled.ts';
import { pad, plural } from '../../core/text.ts';
import { type ClientContext, clientOperation } from '../client-operation.ts';
import { daemonStatus } from '../commands/daemon.ts';
import { readUserConfig } from '../user-config.ts';
import { checkCommand, checkCompletions, checkTmuxConf } from './dotfiles.ts';
import { type Finding, fault, ok, warning } from './finding.ts';
import { checkNotifications, checkSounds } from './notifications.ts';
import { checkAgent, checkNode, checkProgram, checkSqlite } from './programs.ts';
import { checkSchedules } from './schedules.ts';
import { checkServer } from './tmux.ts';

const DAEMON_DEADLINE_MS = 10_000;

export const doctor = clientOperation({
  summary: 'Check the installation, and say how to fix what is wrong',
  input: z.object({}),
  callers: 'person',
  readOnly: true,
  async run(context, _input, { caller }) {
    const findings = await examine(context, caller.env);
    if (findings.some(({ level }) => level === 'fault')) process.exitCode = 1;
    return findings;
  },
  text: describe,
});

async function examine(context: ClientContext, env: Environment): Promise<Finding[]> {
  const sqlite = checkSqlite();
  const { config, mistakes } = userConfig(context.paths.configFile);
  // Without SQLite it could only fail for the same reason.
  const daemon = sqlite.level === 'ok' ? await askDaemon(context) : { findings: [], mistakes: [] };
  const allMistakes = [...new Set([...mistakes, ...daemon.mistakes])];
  const findings = await Promise.all([
    checkNode(),
    sqlite,
    checkProgram('git', env),
    checkProgram('tmux', env),
    checkAgent(config.defaults.agent ?? 'claude', env),
    daemon.findings,
    allMistakes.length
      ? allMistakes.map((mistake) => fault('config', mistake, 'Correct it; until then the last good config applies.'))
      : ok('config', 'no mistakes'),
    checkCommand(env),
    guarded('completions', () => checkCompletions(env)),
    guarded('tmux.conf', () => checkTmuxConf(env)),
    guarded('tmux server', () => checkServer(env)),
    daemon.findings[0]?.level === 'ok' ? guarded('schedules', () => checkSchedules(context, env)) : [],
    checkNotifications(config.notifications, env),
    checkSounds(config.notifications, env),
  ]);
  return findings.flat();
}

/** A check that cannot be made must not hide the others. */
async function guarded(check: string, make: () => Finding | Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return [await make()].flat();
  } catch (error) {
    return [warning(check, `not checked: ${messageOf(error)}`, 'Mend that, and run bough doctor again.')];
  }
}

function userConfig(file: string): { config: UserConfig; mistakes: string[] } {
  try {
    return { config: readUserConfig(file), mistakes: [] };
  } catch (error) {
    return { config: userSchema.parse({}), mistakes: [messageOf(error)] };
  }
}

/** Starts it if need be. Only the daemon knows the projects, and so the mistakes in their configs. */
async function askDaemon({ client, paths }: ClientContext): Promise<{ findings: Finding[]; mistakes: string[] }> {
  const signal = AbortSignal.timeout(DAEMON_DEADLINE_MS);
  const log = abbreviateHome(paths.log);
  try {
    const { problems } = await client('overview', {}, { signal });
    const untrusted = (await client('trust pending', {}, { signal })).map((name) =>
      warning(
        'trust',
        `part of ${name}'s config is ignored until you agree to it`,
        `Run: bough trust ${shellWords(name)}`,
      ),
    );
    const { pid } = await daemonStatus(paths);
    return { findings: [ok('daemon', `pid ${pid}, logging to ${log}`), ...untrusted], mistakes: problems };
  } catch (error) {
    const finding = signal.aborted
      ? fault('daemon', `no answer in ${DAEMON_DEADLINE_MS / 1000} s`, 'Run: bough daemon stop')
      : fault('daemon', messageOf(error), `Mend that, then run bough daemon start. Its log is ${log}`);
    return { findings: [finding], mistakes: [] };
  }
}

const MARKS = {
  ok: span('✓ ', { fg: COLORS.green }),
  warning: span('! ', { fg: COLORS.yellow }),
  fault: span('✗ ', { fg: COLORS.red }),
};

function describe(findings: Finding[], terminal: Terminal): string {
  const width = Math.max(...findings.map(({ check }) => check.length)) + 2;
  const lines = findings.flatMap(({ check, level, detail, fix }) => [
    [MARKS[level], span(pad(check, width)), span(detail)],
    ...(fix ? [[span(pad('', width + 2)), span(fix, BOLD)]] : []),
  ]);
  const count = (level: Finding['level']): string =>
    plural(findings.filter((finding) => finding.level === level).length, level);
  return [...lines.map((line) => toAnsi(line, terminal)), '', `${count('fault')}, ${count('warning')}.`].join('\n');
}
