import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { BoughError } from '../core/errors.ts';
import { type FieldHints, type OperationTable, toolName } from '../core/operation.ts';

/** The SDK's clients give up on a call after a minute. */
const MAX_WAIT_SECONDS = 50;

/** An agent is refused these, so it is not told of them. */
const FOR_PEOPLE = ['access', 'agentArgs', 'focus'];

type Property = FieldHints & { type?: string; description?: string; default?: unknown; items?: Property };

export interface OperationTool {
  operation: string;
  definition: Tool;
  properties: Record<string, Property>;
}

/** Leaves out the CLI's hints, and the bounds that zod gives every integer. */
function forModel({ value, short, hidden, ...schema }: Property): object {
  const kept = Object.entries(schema).filter(([, part]) => Math.abs(Number(part)) !== Number.MAX_SAFE_INTEGER);
  const bound = value === 'seconds' && {
    description: `${schema.description}, in seconds: ${MAX_WAIT_SECONDS} at most`,
  };
  // Such a field is described as its `--no-` flag.
  const negation = schema.default === true && { description: `When false: ${schema.description}` };
  return { ...Object.fromEntries(kept), ...bound, ...negation };
}

export function toolsOf<Context>(table: OperationTable<Context>): Map<string, OperationTool> {
  const tools = new Map<string, OperationTool>();
  for (const [operation, facts] of Object.entries(table)) {
    const name = toolName(operation, facts);
    if (!name) continue;
    const schema = z.toJSONSchema(facts.input as z.ZodObject, { io: 'input' });
    const fields = Object.entries((schema.properties ?? {}) as Record<string, Property>).filter(
      ([field, { hidden }]) => !hidden || facts.positionals?.includes(field),
    );
    const offered = fields.filter(([field]) => !FOR_PEOPLE.includes(field));
    const definition: Tool = {
      name,
      description: `${facts.summary}. The same as \`bough ${operation}\`.`,
      inputSchema: {
        type: 'object',
        properties: Object.fromEntries(offered.map(([field, property]) => [field, forModel(property)])),
        required: schema.required,
        additionalProperties: false,
      },
      annotations: { readOnlyHint: !!facts.readOnly },
    };
    tools.set(name, { operation, definition, properties: Object.fromEntries(fields) });
  }
  return tools;
}

/** Ids come out as numbers and go in as text, and a list of one is often given bare. */
function coerce(value: unknown, property: Property): unknown {
  if (property.type === 'array') return [value].flat().map((item) => coerce(item, property.items ?? {}));
  return property.type === 'string' && typeof value === 'number' ? String(value) : value;
}

/** The operation's input for a model's arguments. The gate checks it. */
export function inputFor({ definition, properties }: OperationTool, given: Record<string, unknown>): object {
  const unknown = Object.keys(given).find((field) => !Object.hasOwn(properties, field));
  if (unknown !== undefined) {
    const known = Object.keys(definition.inputSchema.properties ?? {}).join(', ');
    throw new BoughError(`${definition.name} has no field ${JSON.stringify(unknown)}; it takes ${known}.`, 'usage');
  }
  const fields = Object.entries(properties).flatMap(([field, property]) => {
    const value = given[field] ?? undefined;
    if (property.value !== 'seconds') return value === undefined ? [] : [[field, coerce(value, property)]];
    const isEndless = value === undefined && !('default' in property);
    return [[field, isEndless || Number(value) > MAX_WAIT_SECONDS ? MAX_WAIT_SECONDS : value]];
  });
  return Object.fromEntries(fields);
}
