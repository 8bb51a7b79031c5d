import { defineConfig } from 'vitest/config';
import { forbidSkips } from './tests/support/optional.ts';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 3,
    reporters: process.env.CI ? ['default', forbidSkips] : ['default'],
    expect: { poll: { timeout: 15_000, interval: 50 } },
  },
});
