// `npm run docs`: writes the pages that derive from the code.
import { writeFileSync } from 'node:fs';
import { referencePages } from './reference/pages.ts';

for (const [file, text] of Object.entries(referencePages())) {
  writeFileSync(file, text);
  console.log(file);
}
