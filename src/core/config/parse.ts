import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Scalar, visit } from 'yaml';
import type { z } from 'zod';
import { BoughError } from '../errors.ts';

/** Reads YAML against a schema. A mistake throws, naming its file and line. */
export function parseConfig<Schema extends z.ZodType>(text: string, file: string, schema: Schema): z.output<Schema> {
  const lineCounter = new LineCounter();
  // yaml takes a lone return for part of its line, so one comment could swallow the file.
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false, merge: true });
  const mistake = (offset: number, message: string): BoughError =>
    new BoughError(`${file}:${lineCounter.linePos(offset).line}: ${message}`);

  if (text.includes('\0')) throw mistake(0, 'this is not UTF-8 text; save it as that');
  const [syntaxError] = document.errors;
  if (syntaxError?.code === 'MULTIPLE_DOCS') throw mistake(syntaxError.pos[0], 'remove this "---" between settings');
  const oddSpace = text.search(/(?<=^\s*|:)\u00a0/m);
  if (syntaxError && oddSpace >= 0) throw mistake(syntaxError.pos[0], 'replace the no-break spaces with plain ones');
  if (syntaxError) throw mistake(syntaxError.pos[0], syntaxError.message);
  visit(document, {
    // A key with nothing after it is one whose lines were commented out.
    Pair: (_, { value }) => (isScalar(value) && value.value === null ? visit.REMOVE : undefined),
    Alias(_, alias) {
      if (!alias.resolve(document)) throw mistake(alias.range?.[0] ?? 0, `put *${alias.source} in quotes`);
    },
  });

  const parsed = validate(document, schema);
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0] as z.core.$ZodIssue;
  const isUnknown = issue.code === 'unrecognized_keys';
  const path = isUnknown ? [...issue.path, issue.keys[0] ?? ''] : issue.path;
  const setting = path.filter((step) => typeof step === 'string').join('.');
  if (!setting) throw mistake(0, 'expected settings, as lines of "name: value"');
  throw mistake(
    offsetOf(document, path),
    isUnknown ? `there is no setting "${setting}"` : `${setting}: ${issue.message}`,
  );
}

const TYPE_NAMES: Record<string, string> = {
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
  string: 'text',
  array: 'a list',
  object: 'settings, as indented lines of "name: value"',
};

/** YAML reads the branch `1.10` as the number 1.1, so such a value stays as spelled unless the schema refuses that. */
function validate<Schema extends z.ZodType>(
  document: Document,
  schema: Schema,
): z.ZodSafeParseResult<z.output<Schema>> {
  const check = (): z.ZodSafeParseResult<z.output<Schema>> =>
    schema.safeParse(document.toJS() ?? {}, {
      error: (issue) =>
        issue.code === 'invalid_type' ? `expected ${TYPE_NAMES[issue.expected] ?? issue.expected}` : undefined,
    });
  const numbers = new Map<unknown, number>();
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value !== 'number' || String(scalar.value) === scalar.source) return;
      numbers.set(scalar, scalar.value);
      scalar.value = scalar.source;
    },
  });
  for (const { path } of (numbers.size && check().error?.issues) || []) {
    const node = document.getIn(path, true);
    if (numbers.has(node)) (node as Scalar).value = numbers.get(node);
  }
  return check();
}

/** Where the last part of `path` that the text has begins. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let offset = 0;
  let node: unknown = document.contents;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}
