import { expect, test, vi } from 'vitest';
import type { Host } from '../../../src/ui/kit/view.ts';
import { graphView } from '../../../src/ui/views/graph.ts';

test('the graph reads on as it is scrolled, and after dispose() comes back to the same commit', async () => {
  let newest = 5000;
  const commit = (n: number) => ({
    id: `${n}`,
    parents: n > 1 ? [`${n - 1}`] : [],
    at: 0,
    author: '',
    subject: `No ${n}`,
  });
  const answers = {
    overview: () => ({ tasks: [] }),
    'graph refs': () => ({ project: 'shop', refs: [], tips: [`${newest}`], trunk: `${newest}`, currentBranch: null }),
    'graph commits': ({ from, count }: { from: string[]; count: number }) =>
      Array.from({ length: Math.min(count, Number(from[0])) }, (_, index) => commit(Number(from[0]) - index)),
  };
  const client = async (name: keyof typeof answers, input: never) => answers[name](input);
  const host = { client, redraw() {}, work: (_label: string, job: () => unknown) => job() } as unknown as Host;
  const openCommit = vi.fn();
  const view = graphView(host, {}, openCommit);
  const screen = () => {
    const { lines } = view.draw({ rows: 23, columns: 80 });
    return lines.map((line) => line.map(({ text }) => text).join('')).join('\n');
  };

  await view.refresh();
  expect(screen()).toContain('1/200+');
  for (let page = 0; page < 6; page++) view.handlers.pageDown();
  await expect.poll(screen).toContain('121/2200+');
  const rows = screen().split('─')[0];

  view.dispose?.();
  newest += 3;
  await view.refresh();
  await expect.poll(screen).toContain('124/');
  expect(screen().split('─')[0]).toBe(rows);
  view.handlers.open();
  expect(openCommit).toHaveBeenCalledWith('4880');
});
