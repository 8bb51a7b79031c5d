import { Argument, InvalidArgumentError, Option, Command as Parser } from 'commander';
import { currentBuild } from '../core/build.ts';
import { type Command, type CommandField, flagsOf, spellingOf } from '../core/operation.ts';

export interface Invocation {
  command: Command;
  input: Record<string, unknown>;
  json: boolean;
}

const GROUPS: Record<string, string> = {
  project: 'Add, list, move, archive or forget projects',
  daemon: 'Start, stop or inspect the background process',
  comment: "Write, list and send comments on a task's changes",
  trash: 'List, restore or empty removed tasks',
  landing: 'List the landing queue, cancel a landing or read its log',
  service: "List, start, stop or read a task's servers",
  sessions: 'List, read, search and resume Claude Code sessions',
  terminal: 'Open, list or close named shells',
};

/** Turns a command line into an operation and its input. Help and usage errors throw commander's error. */
export function parseCommandLine(commands: Command[], argv: string[]): Invocation {
  const program = new Parser('bough')
    .description('Run many coding agents at once in tmux. With no command: enter tmux, with the sidebar.')
    .version(currentBuild().version)
    .enablePositionalOptions()
    .showHelpAfterError('See --help.')
    .exitOverride();
  const visible = commands.filter((command) => !command.hidden);
  // Declaring every command takes longer than running most, so only help and typos pay for it.
  const named = visible.filter((command) => command.name.split(' ')[0] === argv[0]);
  const hasRest = named.some((command) => command.fields.some((field) => field.place === 'rest'));
  const split = hasRest && argv.includes('--') ? argv.indexOf('--') : argv.length;

  let invocation: Invocation | undefined;
  for (const command of named.length ? named : visible) {
    const parser = declare(program, command, visible).action(() => {
      const { json = false, ...input } = parser.opts();
      for (const [index, field] of fieldsAt(command, 'positional').entries())
        input[field.name] = parser.processedArgs[index];
      for (const [name, value] of Object.entries(input)) input[name] = unmasked(value);
      for (const field of fieldsAt(command, 'rest')) input[field.name] = argv.slice(split + 1);
      invocation = { command, input, json };
    });
  }
  const words = argv.slice(0, split).map((word) => (isDashedText(word, named) ? MASK + word : word));
  program.parse(words, { from: 'user' });
  return invocation as Invocation;
}

/** Hides a leading dash from commander. No argument can hold it. */
const MASK = '\0';

/** No flag has a space in its name, so "- one item" and "--force is broken" are text. */
function isDashedText(word: string, commands: Command[]): boolean {
  const hasShort = ({ fields }: Command): boolean => fields.some(({ short }) => short === word[1]);
  return /^-[^=\s]*\s/.test(word) && !commands.some(hasShort);
}

function unmasked(value: unknown): unknown {
  return Array.isArray(value) ? value.map(unmasked) : typeof value === 'string' ? value.replace(MASK, '') : value;
}

function fieldsAt(command: Command, place: CommandField['place']): CommandField[] {
  return command.fields.filter((field) => field.place === place);
}

function describeGroup(word: string, commands: Command[]): string {
  const members = commands.filter(({ name }) => name.startsWith(`${word} `));
  return GROUPS[word] ?? members.map(({ name }) => name.slice(word.length + 1)).join(', ');
}

function declare(program: Parser, command: Command, all: Command[]): Parser {
  const parser = command.name.split(' ').reduce((parent, word) => {
    const existing = parent.commands.find((child) => child.name() === word);
    return existing ?? parent.command(word).description(describeGroup(word, all));
  }, program);
  parser.description(command.summary);
  for (const field of fieldsAt(command, 'positional')) {
    parser.addArgument(withValue(new Argument(spellingOf(field), field.description), field));
  }
  for (const field of fieldsAt(command, 'flag')) {
    for (const flag of flagsOf(field)) {
      const isOpposite = flag !== flagsOf(field)[0];
      const option = new Option(
        spellingOf(field, flag),
        isOpposite ? `The opposite of --${flagsOf(field)[0]}` : field.description,
      );
      parser.addOption(withValue(option.makeOptionMandatory(field.required), field));
    }
  }
  parser.option('--json', 'Print the result as JSON');
  for (const field of fieldsAt(command, 'rest')) parser.usage(`${parser.usage()} ${spellingOf(field)}`);
  return parser;
}

function withValue<T extends Option | Argument>(target: T, field: CommandField): T {
  if (field.choices) target.choices(field.choices);
  if (field.type === 'number') target.argParser(parseNumber);
  if (field.type === 'list') target.argParser((value: string, earlier: string[] = []) => [...earlier, value]);
  return target;
}

function parseNumber(text: string): number {
  if (!text.trim() || !Number.isFinite(Number(text))) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}
