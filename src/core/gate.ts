import { z } from 'zod';
import { callingAgent } from './caller.ts';
import { BoughError } from './errors.ts';
import {
  type Call,
  type Command,
  type CommandField,
  type FieldHints,
  flagName,
  type OperationTable,
  toolName,
} from './operation.ts';

/** The one way into a table: checks who is calling and what they sent, then runs the handler. */
export async function invoke<Context>(
  table: OperationTable<Context>,
  context: Context,
  name: string,
  input: unknown,
  call: Call,
): Promise<unknown> {
  const operation = Object.hasOwn(table, name) ? table[name] : undefined;
  if (!operation) throw new BoughError(`There is no command "${name}"; see bough --help.`, 'usage');
  if (operation.callers === 'person' && callingAgent(call.caller) !== null) {
    throw new BoughError(`An agent may not run "bough ${name}"; ask the user to.`);
  }
  const parsed = (operation.input as z.ZodObject).safeParse(input);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const field = String(issue?.path[0] ?? 'input');
    const label = operation.positionals?.includes(field) ? `<${field}>` : `--${flagName(field)}`;
    throw new BoughError(`${label}: ${issue?.message}`, 'usage');
  }
  return operation.run(context, parsed.data, call);
}

interface FieldSchema extends FieldHints {
  type?: string;
  description?: string;
  enum?: string[];
  default?: unknown;
}

const FIELD_TYPES: Record<string, CommandField['type']> = {
  number: 'number',
  integer: 'number',
  boolean: 'boolean',
  array: 'list',
};

export function describeTable<Context>(table: OperationTable<Context>, runsIn: Command['runsIn']): Command[] {
  return Object.entries(table).map(([name, operation]) => {
    const schema = z.toJSONSchema(operation.input as z.ZodObject, { io: 'input' });
    const positionals: string[] = operation.positionals ?? [];
    const properties = (schema.properties ?? {}) as Record<string, FieldSchema>;
    const visible = Object.keys(properties).filter((field) => !properties[field]?.hidden);
    const fields = [...new Set([...positionals, ...visible])].map((field): CommandField => {
      const property = properties[field] ?? {};
      return {
        name: field,
        description: property.description ?? '',
        type: FIELD_TYPES[property.type ?? ''] ?? 'string',
        place: positionals.includes(field) ? 'positional' : field === operation.rest ? 'rest' : 'flag',
        required: schema.required?.includes(field) ?? false,
        choices: property.enum,
        default: property.default,
        value: property.value,
        short: property.short,
      };
    });
    const { summary, callers, readOnly = false, hidden = false, isHarmless = false } = operation;
    const tool = runsIn === 'daemon' ? toolName(name, operation) : null;
    return { name, summary, runsIn, callers, readOnly, hidden, tool, isHarmless, fields };
  });
}
