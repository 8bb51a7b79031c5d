import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readInputBox, readStartupDialog } from '../../../../src/drivers/agents/claude/screen.ts';
import type { Screen } from '../../../../src/drivers/mux/tmux/panes.ts';
import { ROOT } from '../../../support/paths.ts';

// Screens of Claude Code 2.1.358, filed by how they should be read. Each is the output of
// tmux display-message -p '#{cursor_x} #{cursor_y}' \; capture-pane -p -e
const SCREENS = join(ROOT, 'tests/fixtures/claude-screens');

function screen(path: string): Screen {
  const [cursor = '', ...lines] = readFileSync(join(SCREENS, path), 'utf8').split('\n');
  const [x = 0, y = 0] = cursor.split(' ').map(Number);
  return { lines, cursor: { x, y } };
}

function screensIn(...folders: string[]): string[] {
  return folders.flatMap((folder) => readdirSync(join(SCREENS, folder)).map((file) => `${folder}/${file}`));
}

describe('the input box', () => {
  for (const state of ['empty', 'draft', 'hidden']) {
    test.each(screensIn(state))(`is ${state} in %s`, (path) => {
      expect(readInputBox(screen(path))).toBe(state);
    });
  }

  test.each(screensIn('trust', 'other'))('is hidden behind %s', (path) => {
    expect(readInputBox(screen(path))).toBe('hidden');
  });

  test('is not mistaken for output that imitates it, wherever the cursor is', () => {
    const { lines, cursor } = screen('empty/idle-after-imitation.ansi');
    const found = [...lines.keys()].filter((y) => readInputBox({ lines, cursor: { x: 2, y } }) !== 'hidden');
    expect(found).toEqual([cursor.y]);
  });

  test('is hidden on a blank screen', () => {
    expect(readInputBox({ lines: [], cursor: { x: 0, y: 0 } })).toBe('hidden');
  });

  test.each([
    ['dimming carries over from the line above', '\x1b[2m', 'empty'],
    ['the 2 in a true colour is not dimming', '\x1b[38;2;2;2;2m', 'draft'],
  ])('%s', (_, style, state) => {
    const rule = '─'.repeat(30);
    expect(readInputBox({ lines: [rule + style, '❯\u00a0run the tests', rule], cursor: { x: 2, y: 1 } })).toBe(state);
  });
});

describe('a start-up dialog', () => {
  for (const kind of ['trust', 'other']) {
    test.each(screensIn(kind))(`is "${kind}" in %s`, (path) => {
      expect(readStartupDialog(screen(path).lines)).toBe(kind);
    });
  }

  test.each([...screensIn('empty', 'draft'), 'hidden/exited.ansi', 'hidden/trust-declined.ansi'])(
    'is not seen in %s',
    (path) => expect(readStartupDialog(screen(path).lines)).toBeNull(),
  );
});
