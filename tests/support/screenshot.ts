import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import which from 'which';
import { outputOf } from './processes.ts';
import { pixelSize, screenHtml, type Theme } from './screen-html.ts';
import type { Size } from './tmux-server.ts';

export type { Theme };

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];
const FLAGS = [
  '--headless',
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--hide-scrollbars',
  '--force-device-scale-factor=2',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** Draws the output of `capture-pane -e` as a picture. */
export async function renderPng(ansi: string, options: Size & { theme: Theme }, file: string): Promise<void> {
  const browser = BROWSERS.find((name) => which.sync(name, { nothrow: true }));
  if (!browser) throw new Error(`A screenshot needs one of these on PATH: ${BROWSERS.join(', ')}.`);
  const scratch = await mkdtemp(join(tmpdir(), 'bough-screenshot-'));
  try {
    const page = join(scratch, 'screen.html');
    await writeFile(page, await screenHtml(ansi, options));
    await mkdir(dirname(file), { recursive: true });
    const { width, height } = pixelSize(options);
    const job = [
      `--user-data-dir=${scratch}/profile`,
      `--window-size=${width},${height}`,
      `--screenshot=${resolve(file)}`,
    ];
    await outputOf(browser, [...FLAGS, ...job, pathToFileURL(page).href], {
      env: { PATH: process.env.PATH, HOME: scratch },
    });
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
