import { describeCommands as clientCommands } from '../../src/cli/client-commands.ts';
import { type Command, type CommandField, flagsOf, spellingOf } from '../../src/core/operation.ts';
import { describeCommands as daemonCommands } from '../../src/daemon/commands.ts';
import { block, code, codes, table } from './markdown.ts';

const CONVENTIONS = [
  '- `bough` alone enters tmux, with the sidebar.',
  '- A task is named by its id, its branch or an unambiguous part of its title. Left out, it is the task of the current directory or pane.',
  '- Any text can be `-`, to read it from stdin.',
  '- Every command takes `--json`, which prints one JSON value. Data goes to stdout and messages to stderr.',
  '- Exit code 0 is success, 1 a refusal or failure, and 2 a usage error.',
  "- A task's agent may run the commands marked under Agents, on itself and the tasks it made. See [Scope](agents.md#scope).",
].join('\n');

export function commandsPage(): string[] {
  const commands = [...daemonCommands(), ...clientCommands()].filter(({ hidden }) => !hidden);
  const index = commands.map(({ name, summary, callers }) => [
    `[${code(name)}](#${name.replaceAll(' ', '-')})`,
    summary,
    callers === 'anyone' ? 'yes' : '',
  ]);
  return ['# Commands', CONVENTIONS, table(['Command', 'What it does', 'Agents'], index), ...commands.flatMap(section)];
}

function section({ name, summary, fields }: Command): string[] {
  const at = (place: CommandField['place']): CommandField[] => fields.filter((field) => field.place === place);
  const usage = [
    ...at('positional').map((field) => spellingOf(field)),
    ...at('flag').flatMap((field) => (field.required ? spellingOf(field) : [])),
    ...(at('flag').some((field) => !field.required) ? ['[options]'] : []),
    ...at('rest').map((field) => spellingOf(field)),
  ];
  return [
    `## ${name}`,
    `${summary}.`,
    block('', ['bough', name, ...usage].join(' ')),
    table(['Argument', 'Meaning'], fields.map(fieldRow)),
  ];
}

function fieldRow(field: CommandField): string[] {
  const spellings =
    field.place === 'flag' ? flagsOf(field).map((flag) => spellingOf(field, flag)) : [spellingOf(field)];
  const hasDefault = ['string', 'number'].includes(typeof field.default);
  const sentences = [
    field.description,
    field.choices && `One of ${codes(field.choices)}`,
    hasDefault && `Default: ${code(String(field.default))}`,
  ];
  return [codes(spellings), sentences.filter(Boolean).join('. ')];
}
