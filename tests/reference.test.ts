import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { referencePages } from '../scripts/reference/pages.ts';
import { parseConfig } from '../src/core/config/parse.ts';
import { userSchema } from '../src/core/config/schema.ts';
import { ROOT } from './support/paths.ts';

const pages = referencePages();

test.for(Object.keys(pages))('%s is up to date', (file) => {
  expect(readFileSync(join(ROOT, file), 'utf8'), 'run npm run docs').toBe(pages[file]);
});

test('the example of remapping keys is a valid config', () => {
  const example = /```yaml\n([^`]*)```/.exec(pages['docs/keys.md'])?.[1] ?? '';
  expect(parseConfig(example, 'example', userSchema).keys).toMatchObject({ sidebar: { stop: [] } });
});
