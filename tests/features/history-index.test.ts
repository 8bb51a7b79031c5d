import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { addSpend, costLabel, NO_SPEND } from '../../src/core/usage.ts';
import { Catalog } from '../../src/features/history/indexer/catalog.ts';
import { Indexer } from '../../src/features/history/indexer/indexer.ts';
import type { Question, Questions, SearchQuery, Topic } from '../../src/features/history/indexer/protocol.ts';
import { openStore } from '../../src/features/history/indexer/store.ts';
import { awkwardText } from '../support/awkward-text.ts';
import { scratchFile } from '../support/scratch.ts';
import { RECORDED, TranscriptLines } from '../support/transcript-lines.ts';

const SONNET = 'claude-sonnet-4-5';

function createIndex(directory = scratchFile('claude'), file = scratchFile('history.db')) {
  const db = openStore(file);
  onTestFinished(() => void db.close());
  const catalog = new Catalog(db);
  const sources = { directories: [directory], tasks: join(dirname(file), 'tasks') };
  const answers: unknown[] = [];
  const indexer = new Indexer(catalog, {
    program: null,
    send: (message) => 'answer' in message && answers.push(message.answer),
    lowerPriority() {},
  });
  const ask = async <T extends Topic>(topic: T, input: Questions[T]['input']) => {
    await indexer.ask({ id: 1, topic, input, sources } as Question);
    return answers.pop() as Questions[T]['answer'];
  };
  const rows = async (timeZone = 'UTC') =>
    (await ask('usage', { timeZone })).sessions.flatMap(({ id, rows }) => rows.map((row) => ({ id, ...row })));
  const search = (text: string, more: Partial<SearchQuery> = {}) =>
    ask('search', { text, limit: 50, includeSdk: false, isPartial: false, ...more });
  return {
    ...{ directory, file, catalog, sources, rows, search },
    session: (id: string, fields = {}) => new TranscriptLines(directory, id, fields),
    list: () => ask('sessions', null),
    found: async (text: string) => (await search(text)).map(({ snippet }) => snippet.text),
    async total(id = '') {
      const sum = { ...NO_SPEND };
      for (const row of await rows()) if (row.id.startsWith(id)) addSpend(sum, row);
      return sum;
    },
  };
}

test('lists and searches what Claude Code really wrote', async () => {
  const { list, search } = createIndex(RECORDED);
  const sessions = await list();
  const named = (prefix: string) => sessions.find(({ id }) => id.startsWith(prefix));
  expect(sessions.map(({ ending }) => ending)).toEqual(Array(11).fill('clean'));
  expect(named('8b07')).toMatchObject({ title: 'my-name', lastPrompt: 'Back', branch: 'main', version: '2.1.358' });
  expect(named('0774')).toMatchObject({ title: 'New topic' });
  expect(named('8fc1')).toMatchObject({ lastPrompt: 'hello fork' });
  expect(named('9d3e')).toMatchObject({ lastPrompt: 'mid-tool message' });
  expect(named('2084')).toMatchObject({ repo: '/home/user/repo', worktree: '/home/user/repo/.claude/worktrees/ew' });

  const [hit, ...repeats] = await search('"mid-tool message"');
  expect([hit?.role, repeats]).toEqual(['user', []]);
  expect(
    readFileSync(hit?.file ?? '')
      .subarray(hit?.offset)
      .toString(),
  ).toMatch(/^\{"parentUuid".*queued_command/);
  expect((await search('"Check it"')).map(({ file }) => file)).toContainEqual(expect.stringContaining('/subagents/'));
});

test("counts each recorded message once, and each of Claude's dollars", async () => {
  const { total, list, catalog } = createIndex(RECORDED);
  await list();
  const records = catalog.all().flatMap(({ path }) => readFileSync(path, 'utf8').trim().split('\n'));
  const replies = records.map((line) => JSON.parse(line)).filter(({ type }) => type === 'assistant');
  const count = new Set(replies.filter(({ isApiErrorMessage }) => !isApiErrorMessage).map(({ message }) => message.id))
    .size;
  expect(await total()).toEqual({
    ...{ inputTokens: 100 * count, outputTokens: 50 * count, cacheCreationTokens: 200 * count },
    // The last totals come to $0.138, of which the fork inherited $0.006.
    ...{ cacheReadTokens: 3000 * count, costUsd: expect.closeTo(0.132, 8), isEstimate: false, unpricedTokens: 0 },
  });
  expect(await total('8fc1')).toMatchObject({ outputTokens: 50, costUsd: expect.closeTo(0.003, 8) });
  expect(await total('6850')).toMatchObject({ outputTokens: 200, costUsd: expect.closeTo(0.012, 8) });
});

test('tells how a session ended, what ran it, and whether its version is behind', async () => {
  const { session, list, search } = createIndex();
  const [tool, stopped, killed, sdk, side] = [
    session('tool', { version: '2.1.10' }),
    session('stopped'),
    session('killed'),
    session('sdk', { entrypoint: 'sdk-py' }),
    session('side', { isSidechain: true }),
  ];
  tool.write(tool.prompt('Go'), tool.reply({ command: 'make' }));
  stopped.write(stopped.prompt('Go'), stopped.prompt('[Request interrupted by user]'));
  killed.write(killed.prompt('Go'), killed.prompt('[Request interrupted by user]', { interruptedByShutdown: true }));
  sdk.write(sdk.prompt('Batch job'), sdk.reply('Done'));
  side.write(side.prompt('Go'));
  session('noise').write('not JSON\n', { type: 'mode' });
  expect(Object.fromEntries((await list()).map((one) => [one.id, [one.ending, one.isSdk, one.isBehind]]))).toEqual({
    tool: ['died', false, false],
    stopped: ['clean', false, true],
    killed: ['died', false, true],
    sdk: ['clean', true, true],
  });
  expect(await search('batch')).toEqual([]);
  expect(await search('batch', { includeSdk: true })).toHaveLength(1);
});

test('finds identifiers, paths, punctuation and CJK, and takes any query', async () => {
  const { session, search, found } = createIndex();
  const one = session('one');
  const texts = [
    'call parseHTTPReply(x)',
    'see src/cart_v2.ts:12',
    'a?.b ?? c',
    '请修复登录页面',
    'say "hi" NOT*',
    'İÉ ΟΔΟΣ 🙂',
  ];
  one.write(...texts.map((text) => one.prompt(text)), one.result('\x1b[31mred\x1b[m\x07\0 alert'));
  const queries = [
    ['httprep', 'Reply(x)', 'x)', 'parse call'],
    ['/cart_v2.ts', 'V2', '_'],
    ['?.', '??', '"b ?? c"'],
    ['登录', '面', '修复登录', '登录 页面'],
    ['NOT*', '*', '"', 'i"'],
    ['İé', 'οδος', '🙂'],
  ];
  for (const [index, group] of queries.entries())
    for (const query of group) expect(await found(query), query).toEqual([texts[index]]);
  expect(await found('"call parse x"')).toEqual([]);
  expect((await search('alert RED'))[0]?.snippet).toEqual({
    text: 'red alert',
    ranges: [
      [0, 3],
      [4, 9],
    ],
  });
  expect(await search('a', { limit: 2 })).toMatchObject([{ role: 'tool' }, { snippet: { text: texts[4] } }]);

  const anyText = fc.oneof(awkwardText, fc.string(), fc.string({ unit: 'binary' }));
  const isFindable = fc.asyncProperty(anyText, async (text) => {
    const offset = statSync(one.file).size;
    one.write(one.prompt(text));
    const hits = await search(text, { limit: 1 });
    expect(hits.map((hit) => hit.offset)).toEqual(/[^\s\0]/.test(text) ? [offset] : []);
    expect(hits[0]?.snippet.text ?? '').not.toMatch(/\p{Cc}/u);
  });
  await fc.assert(isFindable, { seed: 1, numRuns: 200 });
});

test('bad lines cost only themselves, and a half-written one is read once it is whole', async () => {
  const { session, list, found, total } = createIndex();
  const one = session('one');
  const odd = [
    '{"type":"assistant","mess\n',
    'null\n',
    '[]\n',
    '\n',
    { type: 'new-kind' },
    { type: 'user', message: 7 },
  ];
  const spaced = `${JSON.stringify(one.reply('spaced out'), null, 1).replaceAll('\n', '')}\r\n`;
  const huge = one.result('x'.repeat(50e6));
  one.write(...odd, one.prompt('the first word'), spaced, huge, { type: 'assistant', message: { usage: 'x' } });
  const last = `${JSON.stringify(one.reply('the last word'))}\n`;
  one.write(one.prompt('after it'), last.slice(0, 90));
  expect(await list()).toMatchObject([{ title: 'the first word', lastPrompt: 'after it' }]);
  expect([await found('word'), await found('spaced')]).toEqual([['the first word'], ['spaced out']]);
  one.write(last.slice(90));
  expect(await found('word')).toEqual(['the last word', 'the first word']);
  expect((await total()).outputTokens).toBe(40);
});

test('follows files that grow, shrink, are rewritten, move and vanish, and rereads no other', async () => {
  const index = createIndex();
  const { session, list, found, total, catalog } = index;
  const one = session('one');
  one.write(one.prompt('apple'), one.reply('ripe'));
  session('noise').write('rejected\n');
  const start = readFileSync(one.file, 'utf8');
  await found('apple');
  const entryId = () => catalog.all().find(({ sessionId }) => sessionId === 'one')?.id;
  const first = entryId();
  one.write(one.prompt('pear'), one.reply('ripe'));
  expect([await found('ripe'), (await total()).outputTokens, entryId()]).toEqual([['ripe', 'ripe'], 40, first]);

  writeFileSync(one.file, start);
  utimesSync(one.file, 1000.001, 1000.001);
  expect([await found('pear'), (await total()).outputTokens]).toEqual([[], 20]);
  writeFileSync(one.file, start.replace('apple', 'mango'));
  utimesSync(one.file, 1000.002, 1000.002);
  expect(await found('mango')).toEqual(['mango']);
  writeFileSync(one.file, start.replace('apple', 'a longer pineapple'));
  expect(await found('pineapple')).toEqual(['a longer pineapple']);

  const moved = session('one', { cwd: '/elsewhere' }).write('').file;
  renameSync(one.file, moved);
  expect([await list(), await found('ripe')]).toMatchObject([[{ file: moved }], ['ripe']]);

  catalog.db.close();
  const again = createIndex(index.directory, index.file);
  expect([await again.found('ripe'), again.catalog.revision]).toEqual([['ripe'], 0]);

  const copies = join(again.sources.tasks, '1/conversations');
  mkdirSync(copies, { recursive: true });
  cpSync(moved, join(copies, 'one.jsonl'));
  expect([await again.list(), await again.found('ripe')]).toMatchObject([[{ file: moved }], ['ripe']]);
  rmSync(moved);
  expect(await again.list()).toMatchObject([{ file: join(copies, 'one.jsonl') }]);
  expect((await again.total()).outputTokens).toBe(20);
  rmSync(copies, { recursive: true });
  expect([await again.list(), await again.found('ripe'), await again.rows()]).toEqual([[], [], []]);
});

test('a title far from both ends is found once the whole file has been read', async () => {
  const { session, list, rows } = createIndex();
  const one = session('one');
  const filler = one.result('x'.repeat(200_000));
  one.write(one.prompt('Start'), filler, { type: 'custom-title', customTitle: 'Named' }, filler, one.prompt('Last'));
  await rows();
  expect(await list()).toMatchObject([{ title: 'Named' }]);
  one.write(one.reply('More'));
  expect(await list()).toMatchObject([{ title: 'Named' }]);
});

test("cost is Claude's where it gave one, else an estimate, and never zero for want of a price", async () => {
  const { session, total, rows } = createIndex();
  const label = async (id: string) => costLabel(await total(id));
  const million = { tokens: [1e6, 0] };
  const one = session('one');
  one.write(one.reply('a', { id: 'm', tokens: [1e6, 0] }), one.reply('b', { id: 'm', tokens: [1e6, 1e5] }));
  expect([await label('one'), (await total()).outputTokens]).toEqual(['~$4.50', 1e5]);
  one.write(one.total({ [`${SONNET}[1m]`]: [5, 1e6, 1e5], 'claude-haiku-4-5': [1, 9, 9] }));
  expect(await label('one')).toBe('$6.00');
  // Killed after one reply and resumed for another, Claude has counted only the second.
  one.write(one.reply('lost', million), one.reply('counted', million));
  expect(await label('one')).toBe('~$12.00');
  one.write(one.total({ [`${SONNET}[1m]`]: [9, 2e6, 1e5], 'claude-haiku-4-5': [1, 9, 9] }));
  expect(await label('one')).toBe('~$13.00');

  const novel = session('novel');
  novel.write(novel.reply('a', { ...million, model: 'claude-novel-9' }));
  novel.write(novel.total({ 'claude-novel-9': [2, 1e6, 0] }, { startTime: 1, hasUnknownModelCost: true }));
  expect([await label('novel'), (await total('novel')).costUsd, await label('')]).toEqual(['?', null, '~$13.00+?']);

  const late = session('late');
  late.time = Date.parse('2026-03-11T23:00:00Z');
  late.write(late.reply('a', { ...million, model: 'claude-novel-9' }));
  late.time += 2 * 3_600_000;
  late.write(late.reply('b', { tokens: [3e6, 0], model: 'claude-novel-9' }));
  late.write(late.total({ 'claude-novel-9': [28, 4e6, 0] }, { startTime: 2 }));
  const days = async (zone: string) =>
    (await rows(zone)).flatMap((row) => (row.id === 'late' ? [row.day, row.costUsd] : []));
  expect(await days('Asia/Tokyo')).toEqual(['2026-03-12', 28]);
  expect(await days('UTC')).toEqual(['2026-03-11', 7, '2026-03-12', 21]);
  expect(await label('novel')).toBe('~$7.00');
});

test('a fork of a running session is estimated, since its total holds an unknown part of the parent', async () => {
  const { session, total } = createIndex();
  const [parent, fork] = [session('z-parent'), session('fork')];
  const shared = parent.reply('shared', { tokens: [1e6, 0] });
  parent.write(shared, parent.reply('own', { tokens: [1e6, 0] }), parent.total({ [SONNET]: [8, 2e6, 0] }));
  fork.write({ ...shared, sessionId: 'fork', requestSessionId: 'z-parent' }, fork.reply('own', { tokens: [1e6, 0] }));
  fork.write(fork.total({ [SONNET]: [8, 2e6, 0] }));
  expect([costLabel(await total('z-parent')), costLabel(await total('fork'))]).toEqual(['$8.00', '~$3.00']);
  rmSync(parent.file);
  expect(costLabel(await total())).toBe('$8.00');
});

test('a search that will not wait is answered from what has been read, and the rest fills in behind', async () => {
  const { session, search } = createIndex();
  const one = session('one');
  one.write(one.prompt('needle'));
  expect(await search('needle', { isPartial: true })).toHaveLength(1);
  one.write(one.result('x'.repeat(2e6)), one.prompt('needle'));
  expect(await search('needle', { isPartial: true })).toHaveLength(1);
  expect(await search('needle', { isPartial: true })).toHaveLength(2);
});
