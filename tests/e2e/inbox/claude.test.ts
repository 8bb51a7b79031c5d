import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { createWorld, TaskAgent, type World } from '../../support/index.ts';
import { until } from '../../support/until.ts';
import { entryFor, hooksOf, inboxOf, noHookIsLeft } from './support.ts';

const heard = (world: World, text: string) =>
  expect.poll(() => JSON.stringify(world.api.requests()).includes(text), { timeout: 30_000 }).toBe(true);

const options = (...labels: string[]) => labels.map((label) => ({ label, description: `It is ${label}` }));
const QUESTIONS = [
  { question: 'Which size?', header: 'Size', multiSelect: false, options: options('Small', 'Large') },
  { question: 'Which toppings?', header: 'Toppings', multiSelect: true, options: options('Egg', 'Ham', 'Leek') },
  { question: 'Which day?', header: 'Day', multiSelect: false, options: options('Monday', 'Friday') },
];

test('a plan, a permission and some questions are each answered from the popup, without leaving the window', async () => {
  const world = await createWorld({ claude: true });
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  const ask = `[[tool AskUserQuestion ${JSON.stringify({ questions: QUESTIONS })}]]`;
  const prompt = `Go [[plan]] [[tool ExitPlanMode {}]] [[bash git tag allowed]] [[bash git tag denied]] ${ask}`;
  const claude = await TaskAgent.create(world, 'Lunch', '--prompt', prompt, '--permission-mode', 'plan');
  await client.prefix('G');

  await entryFor(world, 'Approve the plan?');
  await client.sees(/Make the change\.[\s\S]*y approve/);
  await client.keys('r');
  await client.type('Add a test first');
  await client.keys('Enter');
  await heard(world, 'Add a test first');
  await client.sees(/Make the change\.[\s\S]*y approve/);
  await client.keys('y');
  await heard(world, 'approved your plan');

  await client.sees(/│ git tag allowed[\s\S]*y allow/);
  await client.keys('y');
  await client.sees(/│ git tag denied[\s\S]*y allow/);
  await client.keys('n');

  await client.sees(/Question 1 of 3[\s\S]*1-2 choose/);
  await client.keys('1', 'Left', '2', '1', '3');
  await client.sees(/Size: Large[\s\S]*\[x\] Egg[\s\S]*\[ \] Ham[\s\S]*\[x\] Leek/);
  await client.keys('Enter', 'r');
  await client.type('Whenever suits');
  await client.keys('Enter');
  await claude.reaches({ activity: 'idle', detail: 'Done.' });
  await claude.sees('Which size? → Large');
  for (const answer of ['\\"=\\"Large', '\\"=\\"Egg, Leek', 'Whenever suits']) await heard(world, answer);

  await client.sees('Nothing is waiting for you.');
  expect(await world.git(['tag'])).toBe('allowed');
  expect(await client.activePane()).toBe(world.pane);
  await noHookIsLeft(world);
});

test("the first answer wins, in the inbox or in Claude's own dialog, and no hook is left", async () => {
  const world = await createWorld({ claude: true });
  const gated = (name: string) => `[[bash mkfifo ${name}; cat ${name}]]`;
  const claude = await TaskAgent.create(world, '--prompt', `Go ${gated('one')} ${gated('two')} [[bash touch three]]`);
  const open = async (name: string) => {
    await expect.poll(() => existsSync(`${claude.worktree}/${name}`)).toBe(true);
    await world.write(`${claude.worktree}/${name}`, 'open');
  };

  const first = await entryFor(world, 'mkfifo one');
  expect(await hooksOf(world)).toHaveLength(1);
  await claude.choose('1. Yes');
  expect(await world.bough(['answer', first.id, 'deny'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/is waiting/),
  });
  // The tool is still running, so no later hook has told of the approval.
  await noHookIsLeft(world);
  await open('one');

  const second = await entryFor(world, 'mkfifo two');
  expect((await world.bough(['answer', first.id, 'allow'])).exitCode).toBe(1);
  expect((await world.bough(['answer', second.id, 'allow'])).stdout).toMatch('Allowed.');
  expect(await claude.show()).toMatchObject({ activity: 'working', detail: 'Bash mkfifo two; cat two' });
  await open('two');

  await entryFor(world, 'touch three');
  await claude.sees('Do you want to proceed?');
  await claude.choose('. No');
  await claude.reaches({ activity: 'idle', detail: 'Interrupted' });
  await noHookIsLeft(world);
  expect(await inboxOf(world)).toEqual([]);

  // Not asking again holds for the session, and writes no settings.
  await claude.send('Again [[bash git tag -f again]] [[bash git tag -f again]] [[say Twice.]]');
  const standing = await entryFor(world, 'git tag');
  expect(standing.always).toMatch(/^Bash\(git tag/);
  await world.json(['answer', standing.id, 'allow', '--always']);
  await claude.reaches({ activity: 'idle', detail: 'Twice.' });
  expect([claude.worktree, world.repo].filter((root) => existsSync(`${root}/.claude`))).toEqual([]);
});

test('a request outlives a killed daemon, several can be open at once, and a subagent is never held', async () => {
  const world = await createWorld({ claude: true });
  const edit = { file_path: `${world.repo}/new.txt`, content: 'Hello\n' };
  const prompt = `Write [[tool Write ${JSON.stringify(edit)}]] [[say Written.]]`;
  const claude = await TaskAgent.create(world, '--no-worktree', '--prompt', prompt);
  const write = await entryFor(world, 'Write: new.txt');
  expect(write).toMatchObject({
    always: null,
    content: [{ path: 'new.txt', patch: expect.stringContaining('+Hello') }],
  });
  process.kill((await world.json(['daemon', 'status'])).pid, 'SIGKILL');
  expect((await entryFor(world, 'Write: new.txt')).id).toBe(write.id);
  expect(existsSync(edit.file_path)).toBe(false);
  await world.json(['answer', write.id, 'allow']);
  await claude.reaches({ activity: 'idle', detail: 'Written.' });
  expect(await readFile(edit.file_path, 'utf8')).toBe('Hello\n');

  // Tools that run side by side ask at once, and are answered in any order and place.
  const reads = [];
  for (const name of ['a', 'b', 'c'])
    reads.push({ file_path: await world.write(`../far/${name}.txt`, `Text of ${name}`) });
  await claude.send(`Read [[each Read ${JSON.stringify(reads)}]] [[say Read.]]`);
  const [a, b, c] = [await entryFor(world, 'a.txt'), await entryFor(world, 'b.txt'), await entryFor(world, 'c.txt')];
  await world.json(['answer', c.id, 'deny']);
  expect(await claude.show()).toMatchObject({ activity: 'waiting', detail: expect.not.stringContaining('c.txt') });
  // Their dialogs come in any order, and each ignores keys for a moment.
  const onScreen = async () => /^ Read\(.*\/([ab])\.txt\)/m.exec(await world.paneText(claude.pane))?.[1];
  const first = await until(onScreen, 'a dialog');
  const approve = () =>
    claude.keys('Enter').then(() => until(async () => ((await onScreen()) ?? first) !== first, 'the next', 2000));
  await until(() => approve().catch(() => false), 'Enter to approve it');
  const { id } = first === 'a' ? b : a;
  await expect.poll(() => inboxOf(world)).toMatchObject([{ id }]);
  await world.json(['answer', id, 'allow']);
  await claude.reaches({ activity: 'idle', detail: 'Read.' });
  expect(
    JSON.stringify(world.api.requests().at(-1))
      .match(/Text of ./g)
      ?.sort(),
  ).toEqual(['Text of a', 'Text of b']);

  // A background subagent's dialog opens only because its request is not held.
  await claude.send('Delegate [[bgsub bash touch sub]]');
  await claude.sees('Do you want to proceed?');
  const sub = await entryFor(world, 'touch sub', false);
  expect(await hooksOf(world)).toEqual([]);
  expect((await world.bough(['answer', sub.id, 'allow'])).stderr).toMatch(
    'A subagent is asking. Answer it in its pane',
  );
});

test('a trust dialog and a session started by hand are listed with a jump, and take no answer', async () => {
  const world = await createWorld({ claude: true });
  await world.bough(['init', 'tmux']);
  const client = await world.attach();
  const untrusted = await TaskAgent.create(world, 'Stranger', '--project', await world.makeRepo('other'));
  const trust = await entryFor(world, 'Trust this folder?', false);
  expect(trust).toMatchObject({ kind: 'trust', task: untrusted.task.id });
  expect(await world.bough(['answer', trust.id, 'allow'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/never answers/),
  });

  const command = `${world.scratch}/bin/claude 'Go [[bash touch mine]]'`;
  const pane = await world.tmux('new-window', '-d', '-P', '-F', '#{pane_id}', '-c', world.repo, command);
  expect(await entryFor(world, 'Asks for permission', false)).toMatchObject({ task: null, kind: 'permission' });
  await client.prefix('G');
  await client.sees('bough never answers a trust dialog.');
  await client.keys('y');
  await client.sees('Only its pane can answer it');
  await client.keys('j');
  await client.sees('This session was started by hand.');
  await client.keys('Enter');
  await expect.poll(() => client.activePane()).toBe(pane);
  expect((await untrusted.show()).activity).toBe('needs-trust');
});
