import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/index.ts';
import { called, replied, returned, said, transcriptText, writeSession } from '../../support/transcript.ts';

const HUNK = { oldStart: 41, oldLines: 1, newStart: 41, newLines: 1, lines: ['-const tax = 0;', '+const tax = 0.2;'] };

test('a person finds a session, reads it, follows it, searches it and leaves a note that outlives it', async () => {
  const world = await createWorld({ cols: 80, rows: 24 });
  const worktree = join(world.home, 'vat');
  await world.git(['worktree', 'add', '-q', worktree]);
  const filler = Array.from({ length: 400 }, (_, turn) => [said(`Question ${turn}`), replied(`Answer ${turn}`)]);
  const cart = join(worktree, 'cart.ts');
  const tax = await writeSession(world, 'aaaa1111', worktree, [
    said('Add sales tax'),
    called('grep', 'Bash', { command: 'grep -r rate' }),
    returned('grep', 'one\ntwo needle_in_haystack\n\x1b]0;pwned\x07three'),
    ...['left', 'right'].map((id) => called(id, 'Read', { file_path: id })),
    ...['right', 'left'].map((id) => returned(id, `needle_in_${id}`)),
    ...filler.flat(),
    { type: 'system', subtype: 'compact_boundary', compactMetadata: { trigger: 'auto', preTokens: 150_000 } },
    called('sub', 'Agent', { description: 'Check the rates', prompt: 'Look it up' }),
    returned('sub', 'Twenty', { toolUseResult: { agentId: 'a1' } }),
    called('edit', 'Edit', { file_path: cart, old_string: '0', new_string: '0.2' }),
    returned('edit', 'Updated', { toolUseResult: { filePath: cart, structuredPatch: [HUNK] } }),
    { type: 'attachment', attachment: { type: 'queued_command', prompt: 'Round it too' } },
    replied('The tax is **in**:\n\n- rounded `half up`'),
  ]);
  const nested = [said('Look it up', { isSidechain: true }), replied('The rate is twenty percent.')];
  await world.write(tax.file.replace('.jsonl', '/subagents/agent-a1.jsonl'), transcriptText(nested));
  const old = { version: '2.0.1', timestamp: new Date(Date.now() - 7_200_000).toISOString() };
  await writeSession(world, 'bbbb2222', world.repo, [said('Fix the login test', old)]);
  await world.json(['init', 'tmux']);
  const client = await world.attach();
  await client.prefix('H');
  await client.sees(/shop ▸ vat[\s\S]*Add sales tax .*ended[\s\S]*Fix the login test .*died +2h[\s\S]*2\.0\.1↓/);

  await client.keys('U');
  await client.sees('cost/tokens');
  await client.keys('q');
  await client.sees('2 sessions');

  await client.keys('Enter');
  const screen = await client.sees('The tax is in:');
  expect(screen).toMatch(/Compacted automatically from 150,000 tokens/);
  expect(screen).toMatch(/Edit cart\.ts .*\+1 -1[\s\S]*41 .*const tax = 0\.2;[\s\S]*You, mid-turn[\s\S]*Round it too/);
  const line = transcriptText([replied('Written in two goes.')]);
  await tax.append('{"broken\n', line.slice(0, 60));
  await tax.append(line.slice(60));
  await client.sees('Written in two goes.');
  await client.keys('BTab', 'BTab', 'l');
  await client.sees(/↳ Agent Check the rates[\s\S]*The rate is twenty percent/);
  await client.keys('h', 'G');
  await client.type('/needle_in\r');
  await client.sees(/▌.*needle_in_right/);
  await client.keys('N');
  await client.sees(/▌.*needle_in_left/);
  await client.keys('N');
  expect(await client.sees(/▌ +two needle_in_haystack/)).not.toContain('pwned');
  await client.keys(...Array(300).fill(']'));
  await client.sees(/▌ You.*\n.*Question 299/);
  await client.keys('g');
  await client.sees(/▌ You.*\n.*Add sales tax/);
  await world.write(tax.file, transcriptText([said('Add sales tax'), ...filler.flat(), replied('Shrunk.')], worktree));
  await client.sees('Shrunk.');

  await client.keys('h');
  await client.type('/"answer 123"');
  await client.sees(/Claude: Answer 123/);
  await client.keys('Enter');
  await client.sees(/Question 123[\s\S]*▌ Answer 123[\s\S]*Answer 124/);
  await client.type('3mAsk Ada about Spain\r');
  await client.sees(/Note +Ask Ada about Spain/);
  await client.type('sblocked\re\x15VAT\r');
  await client.sees(/VAT \[blocked\]/);
  await client.type('E\x15~/vat.md\r');
  await client.sees('Wrote ');
  expect(await readFile(join(world.home, 'vat.md'), 'utf8')).toMatch(
    /^# VAT\n[\s\S]*## You\n\nAdd sales tax[\s\S]*Shrunk/,
  );

  await world.write(join(worktree, 'draft.txt'), 'unsaved');
  await client.keys('2');
  await client.sees(/Belongs to .*shop[\s\S]*Branch +vat[\s\S]*Upstream +none[\s\S]*main: level[\s\S]*1 untracked/);
  const refused = await world.bough(['sessions', 'rm-worktree', 'VAT']);
  expect(refused.stderr).toContain('~/vat has:\n  - 1 untracked file: draft.txt');
  expect(await world.json(['ls', '--all'])).toEqual([]);
  await client.keys('d');
  await client.sees('Remove it anyway?');
  await client.keys('y');
  await client.sees('That directory is gone.');
  expect(existsSync(worktree)).toBe(false);
  expect((await world.bough(['sessions', 'resume', 'aaaa'])).stderr).toMatch(/directory of "VAT" is gone: .*vat/);
  await client.keys('u');
  await client.sees('Undo the removal');
  await client.keys('y');
  await client.sees('Undid');
  expect(await readFile(join(worktree, 'draft.txt'), 'utf8')).toBe('unsaved');
  expect((await world.bough(['sessions', 'rm-worktree', 'login'])).stderr).toContain(
    'did not work in a linked worktree',
  );

  await rm(tax.file);
  await world.json(['daemon', 'stop']);
  expect(await world.json(['sessions', 'ls'])).toMatchObject([
    {
      id: 'aaaa1111',
      title: 'VAT',
      cwd: worktree,
      file: null,
      note: { text: 'Ask Ada about Spain', status: 'blocked' },
    },
    { id: 'bbbb2222', title: 'Fix the login test', cwd: world.repo, state: 'died' },
  ]);
  const [task] = await world.json(['ls']);
  await world.json(['sessions', 'note', '--task', String(task.id), 'Ship on Friday', '--status', 'needs-review']);
  expect(await world.json(['sessions', 'note', '--task', String(task.id)])).toEqual({
    name: 'VAT',
    status: 'needs-review',
    text: 'Ship on Friday',
  });
  expect(await world.json(['sessions', 'search', 'login', 'test'])).toMatchObject([{ id: 'bbbb2222', role: 'user' }]);
});
