import type { Reporter } from 'vitest/node';
import which from 'which';

/** For `skipIf`. In CI nothing counts as lacking, so a missing program fails its tests. */
export function lacks(program: string): boolean {
  return !process.env.CI && !which.sync(program, { nothrow: true });
}

/** Fails a run in which any test was skipped. */
export const forbidSkips: Reporter = {
  onTestRunEnd(modules) {
    for (const test of modules.flatMap((module) => [...module.children.allTests('skipped')])) {
      console.error(`Skipped, which CI forbids: ${test.fullName}`);
      process.exitCode = 1;
    }
  },
};
