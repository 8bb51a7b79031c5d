import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { namesIn, watchDirectory } from '../../src/drivers/files.ts';
import { scratchFile } from '../support/scratch.ts';

test('a directory is watched before it or its parent exists, and again after it is replaced', async () => {
  const parent = scratchFile('claude');
  const directory = join(parent, 'sessions');
  let seen: string[] = [];
  const look = () => {
    seen = namesIn(directory).sort();
  };
  onTestFinished(watchDirectory(directory, look));
  for (const name of ['a', 'b', 'c']) {
    rmSync(parent, { recursive: true, force: true });
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, name), '');
    await expect.poll(() => seen).toEqual([name]);
    writeFileSync(join(directory, 'later'), '');
    await expect.poll(() => seen).toEqual([name, 'later']);
  }
});
