import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { UsageGroup, UsageReport } from '../../src/core/usage.ts';
import { createWorld, isAlive, until, type World } from '../support/index.ts';
import { Puppet } from '../support/puppet.ts';
import { RECORDED, TranscriptLines } from '../support/transcript-lines.ts';
import { configure, filesIn } from '../support/work.ts';

const DAY_MS = 86_400_000;

async function indexerOf(world: World): Promise<number> {
  const { pid } = await world.json(['daemon', 'status']);
  return Number((await world.run('pgrep', ['-P', String(pid), '-f', 'indexer'])).stdout);
}

test('usage is current, and right again after its cache is deleted, damaged or its process killed', async () => {
  const world = await createWorld({ tmux: false });
  const [claude, other] = [join(world.home, 'claude'), join(world.home, 'other')];
  const cache = join(world.home, 'bough/state/history.db');
  cpSync(RECORDED, claude, { recursive: true });
  const before = filesIn(claude);
  const totals = async () => (await world.json<UsageReport>(['usage'], { env: { CLAUDE_CONFIG_DIR: claude } })).totals;

  await world.json(['ls']);
  expect([existsSync(cache), await indexerOf(world)]).toEqual([false, 0]);
  expect((await world.bough(['usage'])).stdout).toContain('No usage found');
  const recorded = await totals();
  expect(recorded).toMatchObject({ costUsd: expect.closeTo(0.132, 8), isEstimate: false });

  // Large enough to be read by threads.
  await configure(world, 'history: { directories: ~/other }');
  for (const id of ['one', 'two']) {
    const session = new TranscriptLines(other, id);
    session.write(session.prompt('Go'), session.result('x'.repeat(9e6)), session.reply('Done', { model: 'mystery' }));
  }
  const all = { ...recorded, inputTokens: recorded.inputTokens + 20, outputTokens: recorded.outputTokens + 40 };
  const expected = { ...all, unpricedTokens: 60 };
  expect(await totals()).toEqual(expected);
  expect((await world.bough(['usage', '--by', 'model'])).stdout).toMatch(
    /mystery +20 +40 +0 +0 +\?\nTotal.*\$0\.13\+\?/,
  );

  rmSync(cache);
  expect([await totals(), existsSync(cache)]).toEqual([expected, true]);
  process.kill(await indexerOf(world), 'SIGKILL');
  expect(await totals()).toEqual(expected);
  for (const damage of [(bytes: Buffer) => bytes.fill(7), (bytes: Buffer) => bytes.fill(7, 4096)]) {
    const indexer = await indexerOf(world);
    await world.bough(['daemon', 'stop']);
    await until(async () => !(await isAlive(indexer)), 'the indexer to follow the daemon');
    writeFileSync(cache, damage(readFileSync(cache)));
    expect(await totals()).toEqual(expected);
  }
  expect(filesIn(claude)).toEqual(before);
  expect((await world.bough(['usage', '--days', '0'])).exitCode).toBe(2);
});

test('usage by task and project, with gauges, in the shell and in its view', async () => {
  const world = await createWorld({ cols: 80, rows: 24 });
  const claude = join(world.home, '.claude');
  const agent = await Puppet.start(world, 'Cart totals');
  const { sessionId } = await agent.show();
  const own = new TranscriptLines(claude, sessionId ?? '', { cwd: agent.worktree });
  const byHand = new TranscriptLines(claude, 'by-hand', { cwd: '/work/\x1b[31mdot{bold}files' });
  own.time = Date.now() - 60_000;
  own.write(own.prompt('Go'), own.reply('Done', { tokens: [1e6, 1e5] }));
  byHand.write(byHand.prompt('Go'));
  for (let days = 40; days > 0; days--) {
    byHand.time = Date.now() - days * DAY_MS;
    byHand.write(byHand.reply('Done', { model: 'claude-opus-4-6', tokens: [((days * 7) % 11) * 1e5, 2e4, 3e4, 2e6] }));
  }
  const resets_at = Math.floor(Date.now() / 1000) + 2.5 * 3600;
  const rate_limits = {
    five_hour: { used_percentage: 93, resets_at },
    seven_day: { used_percentage: 9, resets_at: 1 },
  };
  const line = { session_id: sessionId, context_window: { used_percentage: 41 }, rate_limits };
  await agent.report(JSON.stringify(line), 'status-line');

  const costs = (groups: UsageGroup[]) => groups.map(({ name, costUsd }) => [name, costUsd?.toFixed(2)]);
  const report = await world.json<UsageReport>(['usage', '--project', 'shop']);
  expect([costs(report.tasks), costs(report.projects)]).toEqual([[['1 Cart totals', '4.50']], [['shop', '4.50']]]);
  const { stdout } = await world.bough(['usage', '--by', 'project', '--days', '7']);
  expect(stdout).toMatch(/5-hour limit .* 93% +resets in 2h\n1 Cart totals .* 41% +of its context/);
  expect(stdout).toContain('\ndot{bold}files ');
  expect(stdout).not.toContain('Weekly');

  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('e');
  await client.sees('Usage');
  await client.keys('U');
  await client.sees(/Last 30 days[\s\S]*93%[\s\S]*Dollars a day[\s\S]*[⠁-⣿]{9}[\s\S]*1-\d+ of 30/);
  await client.keys('p', 'j');
  await client.sees(/Last 90 days[\s\S]*2-\d+ of 41/);
  await client.keys('c', 'Tab', 'Tab');
  await client.sees(/Million tokens a day[\s\S]*1 Cart totals +1M +100k +0 +0 +~\$4\.50/);
  own.write(own.reply('More', { tokens: [1e6, 0] }));
  await agent.finishes();
  await client.sees('~$7.50');
  const rows = (await client.screen()).split('\n');
  const y = rows.findIndex((row) => row.includes(' Model '));
  await client.click(rows[y]?.indexOf('Model') ?? 0, y);
  await client.sees('claude-opus-4-6');
  await client.keys('q');

  await agent.hook('SessionStart', { source: 'resume', transcript_path: own.file });
  expect((await world.bough(['rm', agent.id, '--force'])).exitCode).toBe(0);
  await until(() => existsSync(join(world.home, `bough/state/tasks/1/conversations/${sessionId}.jsonl`)), 'the copy');
  const removed = async () => costs((await world.json<UsageReport>(['usage', '--project', 'shop'])).tasks);
  expect(await removed()).toEqual([['1 Cart totals', '7.50']]);
  rmSync(own.file);
  expect(await removed()).toEqual([['1 Cart totals', '7.50']]);
});
