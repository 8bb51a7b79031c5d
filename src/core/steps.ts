/** A project's `setup`, `teardown` or `verify`, as the runner is given it. */
export interface StepsJob {
  steps: string[];
  /** The main checkout: a script is run from there, so that what runs is what was trusted. */
  project: string;
  log: string;
  /** A command line that takes a `Setup` as JSON on its stdin. */
  report?: string[];
}

/** Any other step is a line of shell. */
export function isScriptFile(step: string): boolean {
  return /^\S+\.mjs$/.test(step);
}
