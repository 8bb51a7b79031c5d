// Draws the README's picture from the running demo. Arguments: [file] [dark|light]
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../tests/support/paths.ts';
import { startWorld } from '../tests/support/world.ts';

const MAX_BYTES = 300_000;
const [file = join(ROOT, 'docs/screenshot.png'), theme] = process.argv.slice(2);

// The world's own tmux only plays the terminal, so it shows nothing and takes no key.
const world = await startWorld({ cols: 112, rows: 27, tmuxConfig: 'set -g status off\nset -g prefix None\n' });
try {
  const client = await world.attach();
  await client.type('TMUX= bough demo\r');
  await client.sees('Allow Bash: npm test?');
  const rows = (await client.sees(/✓ Cart totals/)).split('\n');
  await client.click(
    5,
    rows.findIndex((row) => row.includes('Fix the login test')),
  );
  await client.sees(/▌! Fix the login[\s\S]*1\. Yes/);
  await client.screenshot(file, theme === 'light' ? 'light' : 'dark');
  await client.keys('C-b', 'd');
  await client.sees('The demo is over');
} finally {
  await world.dispose();
}

const { size } = statSync(file);
if (size > MAX_BYTES) throw new Error(`${file} has ${size} bytes, and should have at most ${MAX_BYTES}.`);
console.log(`${file}: ${Math.round(size / 1000)} KB`);
