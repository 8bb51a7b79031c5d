import type { z } from 'zod';
import type { Caller } from './caller.ts';

/** One request in flight. */
export interface Call {
  caller: Caller;
  /** Aborted when the caller goes away. */
  signal: AbortSignal;
  /** Progress or a warning, shown while the operation runs. */
  notice(message: string): void;
  /** Has an interactive caller run a program on its terminal once the operation is done. */
  handOver(argv: string[]): void;
}

export interface Terminal {
  columns: number;
  color: boolean;
  /** False for a pipe or a file, which gets data as it is. */
  isTerminal?: boolean;
}

/** What a field holds, for the CLI's parsing and for completions. Set with zod's `.meta()`. */
export interface FieldHints {
  /** The placeholder in help, and the list that completes it: task, project, branch, agent, path, text... */
  value?: string;
  short?: string;
  /** Set by clients, and no flag. */
  hidden?: boolean;
}

export type Harmlessness = boolean | { when: string };

/** A capability, defined once. Commands, help, completions and the reference all derive from it. */
export interface Operation<Context, Input extends z.ZodObject, Result> {
  summary: string;
  input: Input;
  /** Fields given as bare arguments, in order. The others are flags. */
  positionals?: (keyof z.input<Input> & string)[];
  /** The field that takes whatever follows `--`. */
  rest?: keyof z.input<Input> & string;
  /** `person` shuts out task agents. `anyone` admits them, to themselves and the tasks they made. */
  callers: 'person' | 'anyone';
  /** Changes nothing, so it is safe to repeat when the daemon is replaced mid-request. */
  readOnly?: boolean;
  /** Its name as an MCP tool, by default the command's with underscores. `false` keeps it to the command line. */
  tool?: string | false;
  /**
   * An agent needs no permission to call it as a tool: always, or `when` a flag is set. It must run nothing of the
   * agent's choosing. Starting a task does, since set-up runs the scripts of whatever commit the task is based on.
   */
  isHarmless?: Harmlessness;
  /** For views and stubs: left out of help and completions. */
  hidden?: boolean;
  run(context: Context, input: z.output<Input>, call: Call): Result | Promise<Result>;
  /** What a person sees without `--json`. */
  text?(result: Result, terminal: Terminal): string;
}

// biome-ignore lint/suspicious/noExplicitAny: a table holds operations of every input and result type
export type OperationTable<Context> = Record<string, Operation<Context, any, any>>;

export type InputOf<O> = O extends { input: infer Input extends z.ZodType } ? z.input<Input> : never;
export type ResultOf<O> = O extends { run(...args: never[]): infer Result } ? Awaited<Result> : never;

/** Fixes the context type and leaves input and result to be inferred. */
export function operationsFor<Context>(): <Input extends z.ZodObject, Result>(
  operation: Operation<Context, Input, Result>,
) => Operation<Context, Input, Result> {
  return (operation) => operation;
}

/** An operation as plain data: all that the CLI needs, without zod or the handler. */
export interface Command {
  name: string;
  summary: string;
  runsIn: 'daemon' | 'client';
  callers: 'person' | 'anyone';
  readOnly: boolean;
  hidden: boolean;
  /** Its name as an MCP tool, if it is one. */
  tool: string | null;
  isHarmless: Harmlessness;
  fields: CommandField[];
}

export interface CommandField extends FieldHints {
  name: string;
  description: string;
  type: 'string' | 'number' | 'boolean' | 'list';
  place: 'positional' | 'flag' | 'rest';
  required: boolean;
  choices?: string[];
  /** A boolean with no default: it takes `--x` and `--no-x`. With a default of true, only `--no-x`. */
  default?: unknown;
}

type ToolFacts = Pick<Operation<never, z.ZodObject, never>, 'callers' | 'hidden' | 'tool'>;

/** Every visible operation of the daemon's that agents may call is a tool. */
export function toolName(name: string, { callers, hidden, tool }: ToolFacts): string | null {
  return callers === 'person' || hidden || tool === false ? null : (tool ?? name.replace(/[ -]/g, '_'));
}

export function flagName(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** The flags that set a field, without their dashes. */
export function flagsOf(field: CommandField): string[] {
  const name = flagName(field.name);
  if (field.type !== 'boolean' || field.default === false) return [name];
  return field.default === true ? [`no-${name}`] : [name, `no-${name}`];
}

/** A field as help writes it: `<task>`, `[-- agent-args...]`, or one of its flags, such as `-p, --prompt <text>`. */
export function spellingOf(field: CommandField, flag: string | undefined = flagsOf(field)[0]): string {
  const name = flagName(field.name);
  if (field.place === 'rest') return `[-- ${name}...]`;
  if (field.place === 'positional') {
    const word = field.type === 'list' ? `${name}...` : name;
    return field.required ? `<${word}>` : `[${word}]`;
  }
  const short = field.short && flag === name ? `-${field.short}, ` : '';
  return `${short}--${flag}${field.type === 'boolean' ? '' : ` <${field.value ?? 'value'}>`}`;
}
