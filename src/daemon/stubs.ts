import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { currentBuild } from '../core/build.ts';
import { HOME_VARIABLES, type Paths } from '../core/paths.ts';
import { shellWords } from '../core/shell.ts';
import { readIfExists, writeAtomically } from '../drivers/files.ts';

/** Copies the scripts that agents and tmux call to paths that an upgrade or a moved package does not change. */
export function installStubs(paths: Paths): void {
  const { root } = currentBuild();
  const update = (file: string, content: string): void => {
    if (readIfExists(file) !== content) writeAtomically(file, content, 0o700);
  };
  for (const folder of ['tmux', 'hooks']) {
    for (const name of readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })) {
      const source = join(root, folder, name);
      if (statSync(source).isFile()) update(join(paths.state, folder, name), readFileSync(source, 'utf8'));
    }
  }
  // Whoever runs this one reaches this daemon, whatever their own environment says.
  const home = HOME_VARIABLES.map((name) => {
    const value = process.env[name];
    return value ? `export ${name}=${shellWords(resolve(value))}` : `unset ${name}`;
  });
  const launch = `exec /bin/sh ${shellWords(join(root, 'tmux', 'bough'))} "$@"`;
  update(join(paths.bin, 'bough'), ['#!/bin/sh', ...home, launch, ''].join('\n'));
}
