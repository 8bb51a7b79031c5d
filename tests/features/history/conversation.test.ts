import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { encode } from 'uqr';
import { afterAll, expect, test } from 'vitest';
import { type Direction, type Entry, pairResults, textOf } from '../../../src/core/conversation.ts';
import { qrLines } from '../../../src/core/qr.ts';
import type { HistorySession } from '../../../src/core/sessions.ts';
import { lineWidth } from '../../../src/core/styled.ts';
import { findText, readPage } from '../../../src/drivers/agents/claude/conversation.ts';
import { entriesIn } from '../../../src/drivers/agents/claude/conversation-entries.ts';
import { remoteUrlOf } from '../../../src/features/history/control.ts';
import { exportMarkdown } from '../../../src/features/history/markdown.ts';
import { blockLines } from '../../../src/ui/views/history/blocks.ts';
import { Transcript } from '../../../src/ui/views/history/transcript.ts';
import { ROOT } from '../../support/paths.ts';
import { called, replied, returned, said, transcriptText } from '../../support/transcript.ts';

const RECORDED = join(ROOT, 'tests/fixtures/transcripts/projects/-home-user-repo');
const scratch = mkdtempSync(join(tmpdir(), 'bough-conversation-'));
const { signal } = new AbortController();
afterAll(() => rmSync(scratch, { recursive: true }));

function written(name: string, records: (object | string)[]): string {
  writeFileSync(join(scratch, name), transcriptText(records));
  return join(scratch, name);
}

async function everyEntry(file: string, direction: Direction, count = 3): Promise<Entry[]> {
  let entries: Entry[] = [];
  for (let from: number | undefined; ; ) {
    const page = await readPage({ file, from, direction }, count);
    entries = direction === 'forward' ? [...entries, ...page.entries] : [...page.entries, ...entries];
    from = direction === 'forward' ? page.end : page.start;
    if (page.isLast) return entries;
  }
}

const labelsIn = async (id: string) =>
  (await everyEntry(join(RECORDED, `${id}.jsonl`), 'forward')).map((one) => one.label);

test('recorded sessions show what was said and done, and none of the context that Claude adds', async () => {
  expect(await labelsIn('9d3e1f82-88b3-4abc-85b8-61538e7138d9')).toContain('You, mid-turn');
  expect(await labelsIn('6d459218-7af3-474f-8abc-7ba8acae2c46')).toContain('Interrupted');
  expect(await labelsIn('8b072d20-c7a5-44f9-97c7-75ed77babec8')).toContain('Compacted from 3,350 tokens');
  expect(await labelsIn('34ef7237-60c7-4eae-af25-725ae3118185')).toContain('Agent "Check the repo" finished');
  const file = join(RECORDED, '52c50767-a296-4a2d-8d88-2a9a5413a443.jsonl');
  const entries = await everyEntry(file, 'forward');
  expect(await everyEntry(file, 'backward')).toEqual(entries);
  expect(entries.map(textOf).join()).not.toContain('elided');
  const calls = pairResults(entries).filter(({ entry }) => entry.callId);
  expect(calls.every(({ entry, result }) => entry.kind === 'call' && result)).toBe(true);
  expect(calls.filter(({ result }) => result?.isError)).toHaveLength(1);
});

test('an export quotes a subagent under its call, fences any output, and overwrites nothing', async () => {
  const session = { title: 'T', id: 'id', cwd: '/', repo: '/', state: 'ended', note: {} } as HistorySession;
  const target = join(scratch, 'nested.md');
  const parent = join(RECORDED, '3d51b0d6-b4f4-4a6e-b261-baafa3f97ce7.jsonl');
  await exportMarkdown(session, parent, target, signal);
  expect(readFileSync(target, 'utf8')).toMatch(
    /`Agent Check the repo`[\s\S]*> ## Its parent[\s\S]*> \*\*Tool:\*\* `Bash/,
  );
  await expect(exportMarkdown(session, parent, target, signal)).rejects.toThrow('exists already');

  const output = `\`\`\`\n\x1b[2J${'x'.repeat(40_000)}end`;
  const file = written('fence.jsonl', [called('a', 'Bash', { command: 'cat' }), returned('a', output)]);
  await exportMarkdown(session, file, join(scratch, 'fence.md'), signal);
  expect(readFileSync(join(scratch, 'fence.md'), 'utf8')).toMatch(/````text\n```\nx{40000}end\n````/);
});

test('broken, huge, unknown and half-written lines hide nothing else', async () => {
  const file = written('bad.jsonl', [
    said('Before'),
    '{"type":"user","mess\n\0\0\n[]\n',
    { type: 'hologram', message: 7 },
    returned('lost', 'x'.repeat(50 * 2 ** 20)),
    replied('After'),
    '{"type":"assistant","message":{"con',
  ]);
  for (const direction of ['forward', 'backward'] as const) {
    expect((await everyEntry(file, direction)).map(textOf)).toEqual(['Before', 'A line of 50 MB is left out', 'After']);
  }
  expect(await findText({ file, direction: 'backward' }, 'before')).toBe(0);
  expect(await findText({ file, direction: 'forward' }, '.*')).toBeNull();
});

test('whatever a line holds is drawn as text that fits', () => {
  const text = fc.array(
    fc.constantFrom('\x1b[2J', '\x9b', '\r', '\n', '```', '| a |', '漢', '<bash-input>', '@@ -', ' word'),
  );
  const value = fc.oneof(
    text.map((parts) => parts.join('')),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const input = fc.dictionary(fc.constantFrom('command', 'file_path', 'old_string', 'edits', 'content', 'plan'), value);
  const block = fc.record({
    type: fc.constantFrom('text', 'thinking', 'tool_use', 'tool_result', 'image'),
    name: fc.oneof(fc.constantFrom('Bash', 'Edit', 'MultiEdit', 'Write', 'Agent', 'ExitPlanMode'), value),
    ...{ text: value, thinking: value, content: value, input },
  });
  const message = fc.record({ content: fc.oneof(value, fc.array(block, { maxLength: 3 })) });
  const record = fc.record({ type: fc.constantFrom('user', 'assistant'), message, toolUseResult: value, cwd: value });
  const check = fc.property(record, (one) => {
    const entries = entriesIn({ offset: 0, end: 1, bytes: Buffer.from(JSON.stringify(one)) });
    for (const shown of pairResults(entries)) {
      const lines = blockLines(shown, { columns: 40, isOpen: true, needsGap: false, subagentKey: 'l' });
      expect(lines.flatMap((line) => line.map((part) => part.text)).join('')).not.toMatch(/\p{Cc}/u);
      expect(Math.max(...lines.map(lineWidth))).toBeLessThanOrEqual(40);
    }
  });
  fc.assert(check, { seed: 6, numRuns: 300 });
});

test('reading a long transcript from end to end holds only a few pages at a time', async () => {
  const file = written(
    'long.jsonl',
    Array.from({ length: 3000 }, (_, turn) => said(`Turn ${turn}`)),
  );
  const transcript = new Transcript(((_name, input) => readPage(input)) as never, file);
  await transcript.load();
  const seen = new Set<string>();
  while (transcript.hasMore('backward')) {
    await transcript.extend('backward');
    transcript.keepAround(transcript.start);
    for (const { entry } of transcript.blocks) seen.add(textOf(entry));
    expect(transcript.blocks.length).toBeLessThan(300);
  }
  expect(seen.size).toBe(3000);
});

test("only this run's Remote Control link, on Claude's own site, becomes a QR code", async () => {
  const url = 'https://claude.ai/code/session_01ABCDEFGHIJKLMNOPQRSTUV';
  const offer = (url: string) => ({ type: 'system', subtype: 'bridge_status', content: 'Active', url });
  const file = written('remote.jsonl', [offer(url), offer('https://example.com/'), replied('Later')]);
  const since = (startedAt: number) =>
    remoteUrlOf({ session: { file, title: 'T' }, process: { startedAt } } as never, { signal } as never);
  expect(await since(0)).toBe(url);
  await expect(since(Date.now() + 1000)).rejects.toThrow('Remote Control is off');
  const drawn = qrLines(url).flatMap(([row]) =>
    ['▄ ', '▀ '].map((dark) => [...(row?.text ?? '')].map((cell) => dark.includes(cell))),
  );
  expect(drawn.slice(0, -1)).toEqual(encode(url, { ecc: 'L', border: 2 }).data);
});
