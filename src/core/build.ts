import type { Command } from './operation.ts';

export interface Build {
  version: string;
  /** When the bundle was made. A client replaces any daemon that is older than itself. */
  builtAt: number;
  /** The installed package. */
  root: string;
  /** Where the bundles are. */
  directory: string;
}

declare const BOUGH_BUILD: Build;

/** Filled in by `scripts/bundle.ts`. */
export function currentBuild(): Build {
  return BOUGH_BUILD;
}

declare const BOUGH_COMMANDS: string;

/** Every operation as plain data. Only the CLI's and the daemon's bundles have it. */
export function allCommands(): Command[] {
  return JSON.parse(BOUGH_COMMANDS);
}
