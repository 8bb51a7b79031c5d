import { join } from 'node:path';
import { CommanderError } from 'commander';
import { allCommands, currentBuild } from '../core/build.ts';
import { BoughError, messageOf } from '../core/errors.ts';
import type { Command } from '../core/operation.ts';
import type { runClientCommand } from './client-commands.ts';
import { request } from './connection.ts';
import { confirm, currentCaller, currentTerminal, print, readStdin, runOnTerminal, say } from './console.ts';
import { type Invocation, parseCommandLine } from './program.ts';

/** The launcher keeps these from Node; the programs that bough runs should have them. */
function restoreHeldVariables(): void {
  for (const name of ['NODE_OPTIONS', 'NODE_EXTRA_CA_CERTS']) {
    const held = process.env[`BOUGH_HELD_${name}`];
    if (held) process.env[name] = held;
    delete process.env[`BOUGH_HELD_${name}`];
  }
}

function invocationFor(argv: string[]): Invocation {
  const commands = allCommands();
  // `--json` may come before the command too.
  const words =
    argv[0] === '--json' && argv[1] ? [argv[1], ...argv.slice(2).toSpliced(afterName(argv), 0, '--json')] : argv;
  if (words.length) return parseCommandLine(commands, words);
  return { command: commands.find(({ name }) => name === 'welcome') as Command, input: {}, json: false };

  function afterName([, first, second]: string[]): number {
    return commands.some(({ name }) => name === `${first} ${second}`) ? 1 : 0;
  }
}

async function readDashFromStdin({ command, input }: Invocation): Promise<void> {
  const [field, second] = command.fields.filter(({ name, value }) => value === 'text' && input[name] === '-');
  if (second) throw new BoughError('Only one argument can be read from stdin.', 'usage');
  if (field) input[field.name] = await readStdin();
}

async function execute({ command, input, json }: Invocation): Promise<number> {
  const caller = currentCaller();
  let next: string[] | undefined;
  const options = {
    terminal: json ? undefined : currentTerminal(),
    isRepeatable: command.readOnly,
    onNotice: say,
    onHandOver: (argv: string[]): void => {
      next = argv;
    },
  };
  const run = command.runsIn === 'daemon' ? request : loadClientCommands();
  try {
    const result = await run(caller, command.name, input, options);
    if (json || result) print(json ? JSON.stringify(result ?? null, null, 2) : String(result));
    return next ? runOnTerminal(next) : Number(process.exitCode ?? 0);
  } catch (error) {
    // Not `instanceof`: the client commands' bundle has its own copy of the class.
    const { confirmation } = error as BoughError;
    if (!confirmation) throw error;
    if (!caller.size) throw new BoughError(`${messageOf(error)}\nTo agree, run this again with --yes.`);
    say(messageOf(error));
    if (!(await confirm(confirmation.question, false))) return 1;
    return execute({ command, input: { ...input, confirmed: confirmation.token }, json });
  }
}

function loadClientCommands(): typeof runClientCommand {
  const file = join(currentBuild().directory, 'client-commands.cjs');
  return process.getBuiltinModule('node:module').createRequire(file)(file).runClientCommand;
}

async function main(): Promise<number> {
  try {
    restoreHeldVariables();
    const invocation = invocationFor(process.argv.slice(2));
    await readDashFromStdin(invocation);
    return await execute(invocation);
  } catch (error) {
    // commander has already printed its help or its complaint.
    if (error instanceof CommanderError) return error.exitCode && 2;
    say(`bough: ${messageOf(error)}`);
    return (error as BoughError).kind === 'usage' ? 2 : 1;
  }
}

main().then((code) => process.exit(code));
