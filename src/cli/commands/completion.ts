import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { currentBuild } from '../../core/build.ts';
import { ACTIVITIES, STAGES } from '../../core/model.ts';
import { type Command, type CommandField, flagName, flagsOf } from '../../core/operation.ts';
import { CLAUDE_MODELS, KNOWN_AGENTS } from '../../drivers/agents/registry.ts';
import { writeAtomically } from '../../drivers/files.ts';
import { clientOperation } from '../client-operation.ts';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

export function completionFile(shell: Shell): string {
  return join(currentBuild().root, 'completions', `bough.${shell}`);
}

export const completion = clientOperation({
  summary: 'Print the completion script for a shell; setup can install it for you',
  input: z.object({ shell: z.enum(SHELLS).describe('Which shell') }),
  positionals: ['shell'],
  callers: 'anyone',
  readOnly: true,
  run: (_context, { shell }) => readFileSync(completionFile(shell), 'utf8').trimEnd(),
  text: (script) => script,
});

type Row = string[];

/** The lists that need no daemon, by the `value` hint that asks for them. */
const FIXED_LISTS: Record<string, readonly string[]> = {
  agent: KNOWN_AGENTS,
  model: CLAUDE_MODELS,
  state: [...ACTIVITIES, ...STAGES],
};

/**
 * Called once, by the bundler: saves the commands as the tab-separated rows that `completions/complete.awk` reads.
 * A command is named by its path, such as `/project/add`.
 *
 *     <list>  <value>    <description>                  `word <command>` and `flag <command>` are lists too
 *     takes   <command>  <flag, position or "more">  <list>
 *     rest    <command>                                 it passes on what follows `--`
 */
export function writeGrammar(directory: string, commands: Command[]): void {
  const visible = commands.filter((command) => !command.hidden);
  const rows = [
    ['flag ', '--help', 'Show the commands'],
    ['flag ', '--version', 'Show the version'],
    ...visible.flatMap((command) => [...wordRows(command, visible), ...argumentRows(command)]),
    ...Object.entries(FIXED_LISTS).flatMap(([list, values]) => values.map((value) => [list, value])),
  ];
  const lines = new Set(rows.map((row) => `${row.join('\t')}\n`));
  writeAtomically(join(directory, 'grammar'), [...lines].join(''));
}

function pathOf(words: string[]): string {
  return words.map((word) => `/${word}`).join('');
}

/** Each word of a command's name. One that only groups others is described by listing them. */
function wordRows({ name }: Command, commands: Command[]): Row[] {
  return name.split(' ').map((word, index, words) => {
    const own = words.slice(0, index + 1).join(' ');
    const members = commands.flatMap((other) =>
      other.name.startsWith(`${own} `) ? other.name.slice(own.length + 1) : [],
    );
    const summary = commands.find((other) => other.name === own)?.summary ?? members.join(', ');
    return [`word ${pathOf(words.slice(0, index))}`, word, summary];
  });
}

function argumentRows({ name, fields }: Command): Row[] {
  const path = pathOf(name.split(' '));
  const takes = (slot: string, field: CommandField): Row[] => {
    const list = field.choices ? `choice ${path} ${field.name}` : (field.value ?? 'value');
    return [['takes', path, slot, list], ...(field.choices ?? []).map((choice) => [list, choice])];
  };
  const flagRows = (field: CommandField): Row[] =>
    flagsOf(field).flatMap((flag, index) => {
      const description = index ? `The opposite of --${flagName(field.name)}` : field.description;
      const spellings = [`--${flag}`, ...(field.short ? [`-${field.short}`] : [])];
      const values = field.type === 'boolean' ? [] : spellings.flatMap((spelling) => takes(spelling, field));
      return [[`flag ${path}`, `--${flag}`, description], ...values];
    });
  const at = (place: CommandField['place']): CommandField[] => fields.filter((field) => field.place === place);
  return [
    ...at('positional').flatMap((field, index) => takes(field.type === 'list' ? 'more' : String(index + 1), field)),
    ...at('flag').flatMap(flagRows),
    ...at('rest').map(() => ['rest', path]),
    [`flag ${path}`, '--json', 'Print the result as JSON'],
    [`flag ${path}`, '--help', 'Show how to use it'],
  ];
}
