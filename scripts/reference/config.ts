import { z } from 'zod';
import { projectSchema, userSchema } from '../../src/core/config/schema.ts';
import { code, codes, table } from './markdown.ts';

interface Setting {
  type?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  minimum?: number;
  maximum?: number;
  items?: Setting;
  properties?: Record<string, Setting>;
  additionalProperties?: Setting | boolean;
}

const FILES = [
  ['`~/.config/bough/config.yaml`', 'You, in every project. It follows `XDG_CONFIG_HOME` and `BOUGH_HOME`'],
  ['`.bough.yaml`', "A repository; read from its main checkout's root"],
  ['`.bough.local.yaml`', 'You, in that repository; keep it out of git'],
];
const HEAD = ['Setting', 'Value', 'Default', 'Meaning'];

export function configPage(): string[] {
  const { properties = {} } = z.toJSONSchema(userSchema, { io: 'input', unrepresentable: 'any' }) as Setting;
  const defaults: Record<string, unknown> = userSchema.parse({});
  const rowsFor = (isPerProject: boolean): string[][] =>
    Object.entries(properties)
      .filter(([name]) => name !== 'keys' && name in projectSchema.shape === isPerProject)
      .flatMap(([name, setting]) => rowsOf(name, setting, defaults[name]));
  return [
    '# Configuration',
    'Every setting is optional. Of these files, a later one overrides an earlier one:',
    table(['File', 'For'], FILES),
    'A save takes effect at once. A mistake is reported with its file and line, in the sidebar and by `bough new`, and the last good version of that file stays in force.',
    "Whatever a repository's files would run or loosen is ignored until you agree with `bough trust`, and again whenever it changes.",
    'Below, `sidebar.width` stands for `width:` indented under `sidebar:`. One item can be written in place of a list.',
    '## In any of the files',
    table(HEAD, rowsFor(true)),
    '## Only in config.yaml',
    table(HEAD, rowsFor(false)),
    '`keys` remaps the keys of the views; see [Keys](keys.md#inside-a-view).',
  ];
}

/** A row for the setting if it has a meaning of its own, and one for each setting inside it. */
function rowsOf(path: string, setting: Setting, fallback: unknown = setting.default): string[][] {
  const { properties = {}, additionalProperties: member, items, description = '' } = setting;
  const inner = [
    ...Object.entries(properties).flatMap(([name, child]) => rowsOf(`${path}.${name}`, child, Object(fallback)[name])),
    ...(typeof member === 'object' ? rowsOf(`${path}.<name>`, member) : []),
    ...(items?.properties ? rowsOf(`${path}[]`, items) : []),
  ];
  const shown = fallback === undefined || inner.length ? '' : codes([fallback].flat());
  return inner.length && !description ? inner : [[code(path), describeValue(setting), shown, description], ...inner];
}

function describeValue({ type, enum: choices, items, minimum, maximum }: Setting): string {
  if (choices) return codes(choices);
  if (items) return `list of ${describeValue(items)}`;
  if (type === 'boolean') return codes([true, false]);
  if (type === 'object') return 'settings';
  if (type !== 'integer' && type !== 'number') return 'text';
  return minimum === undefined || (maximum ?? Infinity) >= Number.MAX_SAFE_INTEGER
    ? 'number'
    : `${minimum} to ${maximum}`;
}
