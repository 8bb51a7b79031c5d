import { isMap, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { BoughError } from '../errors.ts';

/** Reads YAML against a schema. A mistake throws, naming its file and line. */
export function parseConfig<Schema extends z.ZodType>(text: string, file: string, schema: Schema): z.output<Schema> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const mistake = (offset: number, message: string): BoughError =>
    new BoughError(`${file}:${lineCounter.linePos(offset).line}: ${message}`);

  const [syntaxError] = document.errors;
  if (syntaxError) throw mistake(syntaxError.pos[0], syntaxError.message);

  // A key with nothing after it is one whose lines were commented out.
  visit(document, { Pair: (_, { value }) => (isScalar(value) && value.value === null ? visit.REMOVE : undefined) });
  const parsed = schema.safeParse(document.toJS() ?? {});
  if (parsed.success) return parsed.data;

  const issue = parsed.error.issues[0] as z.core.$ZodIssue;
  const isUnknown = issue.code === 'unrecognized_keys';
  const path = isUnknown ? [...issue.path, issue.keys[0]] : issue.path;
  let offset = 0;
  let node: unknown = document.contents;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
    if (isScalar(pair?.key)) offset = pair.key.range?.[0] ?? offset;
    node = pair?.value;
  }
  const setting = path.filter((step) => typeof step === 'string').join('.');
  if (!setting) throw mistake(0, 'expected settings, as lines of "name: value"');
  throw mistake(offset, isUnknown ? `there is no setting "${setting}"` : `${setting}: ${issue.message}`);
}
