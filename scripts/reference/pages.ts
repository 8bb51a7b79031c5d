import { commandsPage } from './commands.ts';
import { configPage } from './config.ts';
import { keysPage } from './keys.ts';

const NOTICE = '<!-- Written by `npm run docs`. Edit the code, or scripts/reference/, instead. -->';

/** Each page's text, by its path from the root. */
export function referencePages(): Record<string, string> {
  const page = (blocks: string[]): string => `${[NOTICE, ...blocks.filter(Boolean)].join('\n\n')}\n`;
  return {
    'docs/commands.md': page(commandsPage()),
    'docs/config.md': page(configPage()),
    'docs/keys.md': page(keysPage()),
  };
}
