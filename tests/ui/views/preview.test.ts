import { expect, onTestFinished, test } from 'vitest';
import type { Host } from '../../../src/ui/kit/view.ts';
import { terminalItem } from '../../../src/ui/views/agents.ts';
import { Preview } from '../../../src/ui/views/preview.ts';

test('cut text ends in an ellipsis, and a cut rule does not', async () => {
  const screen = ['A long reply', '─'.repeat(12)];
  const preview = new Preview({ client: async () => ({ screen }), redraw() {} } as unknown as Host);
  onTestFinished(() => preview.stop());
  preview.follow(terminalItem({ name: 'logs', cwd: '/', pane: '%1' }));
  const rows = () => preview.draw({ rows: 2, columns: 8 }).map((line) => line.map(({ text }) => text).join(''));
  await expect.poll(rows).toEqual(['A long …', '────────']);
});
