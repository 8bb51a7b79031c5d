import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A path in an empty directory that is removed when the running test ends. */
export function scratchFile(name: string): string {
  const directory = mkdtempSync(join(tmpdir(), 'bough-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return join(directory, name);
}
