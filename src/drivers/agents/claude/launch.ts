import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { allCommands } from '../../../core/build.ts';
import { BoughError, messageOf } from '../../../core/errors.ts';
import { shellWords } from '../../../core/shell.ts';
import { readIfExists, writeAtomically } from '../../files.ts';
import type { Launch, LaunchRequest } from '../agent.ts';
import { allowHooks, allowRules } from './permissions.ts';
import { configDirectory } from './sessions.ts';

const settingsSchema = z.looseObject({
  hooks: z.record(z.string(), z.array(z.unknown())).optional().catch(undefined),
  permissions: z
    .looseObject({ allow: z.array(z.string()).optional() })
    .optional()
    .catch(undefined),
  statusLine: z.looseObject({ command: z.string() }).optional().catch(undefined),
});
type Settings = z.output<typeof settingsSchema>;

const CHOOSES_SESSION = /^(-c|-r|--(continue|resume|session-id|from-pr)(=.*)?)$/;

/** Everything goes in per launch: none of Claude's own files is edited. */
export function launchClaude(request: LaunchRequest): Launch {
  const given = takeOption(request.argv, /^--settings(=|$)/);
  const settingsFile = join(request.directory, 'settings.json');
  writeAtomically(settingsFile, JSON.stringify(launchSettings(request, given.value)));

  // The person's own `--resume` or `--continue` picks the first conversation; later launches follow the task's.
  const argv =
    request.resume || request.fork
      ? takeOption(given.rest, CHOOSES_SESSION).rest.filter((word) => word !== '--fork-session')
      : given.rest;
  const sessionId = request.resume ?? (argv.some((word) => CHOOSES_SESSION.test(word)) ? null : randomUUID());
  const [program = 'claude', ...ownArgs] = argv;
  const words = [
    ...[program, '--plugin-dir', request.paths.hooks, '--settings', settingsFile],
    ...(request.fork ? ['--resume', request.fork.sessionId, '--fork-session'] : []),
    ...(sessionId ? [request.resume ? '--resume' : '--session-id', sessionId] : []),
    ...(request.model ? ['--model', request.model] : []),
    ...(request.permissionMode ? ['--permission-mode', request.permissionMode] : []),
    ...ownArgs,
  ];
  // On stdin a prompt may be any size, and is never taken for an option or a command.
  const prompt = request.promptFile ? ` <${shellWords(request.promptFile)}` : '';
  return { command: `exec ${shellWords(...words)}${prompt}`, sessionId };
}

/** Removes an option, written `--name value` or `--name=value`, and returns its last value. */
function takeOption(argv: string[], option: RegExp): { value?: string; rest: string[] } {
  const rest: string[] = [];
  let value: string | undefined;
  for (let index = 0; index < argv.length; index++) {
    const word = argv[index] as string;
    if (!option.test(word)) rest.push(word);
    else if (word.includes('=')) value = word.slice(word.indexOf('=') + 1);
    else if (!argv[index + 1]?.startsWith('-')) value = argv[++index];
  }
  return { value, rest };
}

/** Only the last `--settings` counts and its status line replaces the user's, so theirs are folded into ours. */
function launchSettings(request: LaunchRequest, givenSettings: string | undefined): Settings {
  const given = givenSettings === undefined ? {} : readGivenSettings(givenSettings, request.cwd);
  const files = [
    join(request.cwd, '.claude', 'settings.local.json'),
    join(request.cwd, '.claude', 'settings.json'),
    join(configDirectory(request.env), 'settings.json'),
  ];
  const theirs = given.statusLine ?? files.map(statusLineIn).find(Boolean);
  const command = shellWords(join(request.paths.hooks, 'status-line'), ...(theirs ? [theirs.command] : []));
  // Without disableAgentView, a stray left arrow moves the agent out of its pane.
  const ours = { disableAgentView: true, ...attributionSettings(request.attribution) };
  const hooks = { ...given.hooks };
  const added = { SessionStart: noteHooks(request), PreToolUse: allowHooks(allCommands(), request.paths.hooks) };
  for (const [event, more] of Object.entries(added)) if (more.length) hooks[event] = [...(hooks[event] ?? []), ...more];
  const permissions = {
    ...given.permissions,
    allow: [...(given.permissions?.allow ?? []), ...allowRules(allCommands())],
    // This also holds against a wrapper script that adds the flag.
    ...(request.mayBypass ? {} : { disableBypassPermissionsMode: 'disable' }),
  };
  return { ...ours, ...given, hooks, permissions, statusLine: { ...theirs, type: 'command', command } };
}

function attributionSettings(attribution: string): Settings {
  const credit = attribution === 'none' ? '' : attribution;
  return attribution === 'default' ? {} : { attribution: { commit: credit, pr: credit } };
}

/** What a hook prints at the start of a session reaches the model, with no turn spent on it. */
function noteHooks({ fork, cwd, note }: LaunchRequest): object[] {
  // A copied conversation is full of the other worktree's paths.
  const moved =
    fork &&
    `This conversation was forked. You now work in ${cwd}, a copy of ${fork.from}. Change nothing in the latter.`;
  return [moved, note].flatMap((text) =>
    text ? { hooks: [{ type: 'command', command: shellWords('printf', '%s', text) }] } : [],
  );
}

function readGivenSettings(value: string, cwd: string): Settings {
  try {
    const json = value.trimStart().startsWith('{') ? value : readIfExists(resolve(cwd, value));
    if (json === null) throw new Error(`${value} does not exist`);
    return settingsSchema.parse(JSON.parse(json));
  } catch (error) {
    throw new BoughError(`The agent's --settings cannot be read: ${messageOf(error)}`);
  }
}

function statusLineIn(file: string): Settings['statusLine'] {
  try {
    return settingsSchema.parse(JSON.parse(readIfExists(file) ?? '{}')).statusLine;
  } catch {
    // Claude reports a broken settings file itself, and does not use it.
    return undefined;
  }
}
