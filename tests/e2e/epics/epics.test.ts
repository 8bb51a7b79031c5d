import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { TaskSummary } from '../../../src/core/model.ts';
import { createWorld, Puppet, until, type World } from '../../support/index.ts';
import { configure, sh } from '../../support/work.ts';

const record = async (world: World, ...args: string[]) =>
  new Puppet(world, await world.json(['new', '--no-focus', ...args]));
const states = async (world: World) =>
  (await world.json<TaskSummary[]>(['ls', '--all'])).map(
    ({ title, stage, queued }) => `${title} ${queued ? 'queued' : stage}`,
  );

/** Waits for a task to be started, and gives its agent's `bough`. */
async function started(world: World, task: Puppet) {
  const { run, prompt } = await task.launch();
  const puppet = new Puppet(world, await task.show());
  await puppet.hook('SessionStart', { source: 'startup' });
  await puppet.works();
  const options = { cwd: puppet.worktree, env: { BOUGH_TASK: puppet.id, BOUGH_RUN: run } };
  const bough = (...args: string[]) => world.bough(args, options);
  const finish = async (script: string) => {
    await sh(world, puppet.worktree, script);
    const { stdout } = await bough('wrap-up', '--summary', 'All done');
    await puppet.hook('Stop', { last_assistant_message: 'Done.', background_tasks: [] });
    return stdout;
  };
  return { puppet, prompt, bough, finish };
}

test('the tag and the plan decide what an agent is told, and a quick task is named by its first message', async () => {
  const world = await createWorld();
  await Puppet.install(world);
  await configure(world, 'prompts: { implement: "Do {title}: {prompt}" }');
  await world.write('plan.md', 'Step {title} one');
  const launch = async (...args: string[]) => {
    const { prompt, args: words } = await (await record(world, 'Cart', '-p', 'Add {id} totals', ...args)).launch();
    return { prompt, isPlanMode: words.includes('plan') };
  };
  expect(await launch('--tag', 'epic')).toEqual({
    prompt: expect.stringMatching(/think this epic through.*create_task/s),
    isPlanMode: true,
  });
  expect(await launch('--tag', 'feature')).toEqual({
    prompt: expect.stringMatching(/^Plan this feature.*totals$/s),
    isPlanMode: true,
  });
  expect(await launch('--tag', 'feature', '--plan', 'plan.md')).toEqual({
    prompt: 'Do Cart: Add {id} totals\n\nThe plan:\n\nStep {title} one',
    isPlanMode: false,
  });
  expect((await world.bough(['new', 'Lost', '--plan', 'none.md'])).stderr).toContain(
    'There is no plan at ~/shop/none.md',
  );

  const quick = await record(world);
  await quick.hook('UserPromptSubmit', { prompt: 'Fix the login test. It fails on CI.' });
  await quick.reaches({ title: 'Fix the login test', branch: 'fix-the-login-test' });
  expect(await sh(world, quick.worktree, 'git branch --show-current')).toBe('fix-the-login-test');
});

test('subtasks go in order, each from a base that holds the last, and asking twice starts one', async () => {
  const world = await createWorld();
  await Puppet.install(world);
  const epic = await record(world, 'Epic', '--backlog');
  const add = (title: string) => record(world, title, '--parent', epic.id, '--backlog');
  const [one, two, three] = [await add('One'), await add('Two'), await add('Three')];
  const refused = async (...args: string[]) => (await world.bough(args)).stderr;
  expect(await refused('edit', one.id, '--after', three.id)).toContain(
    'a cycle: task 2 waits for task 4 waits for task 2',
  );
  expect(await refused('new', 'Four', '--parent', epic.id, '--after', epic.id)).toContain('a cycle');
  expect(await refused('start', two.id)).toContain('it starts after task 2');

  await Promise.all([world.json(['dispatch', epic.id]), world.json(['dispatch-next', epic.id])]);
  const first = await started(world, one);
  expect(first.puppet.task.base).toBe('epic');
  await first.bough('dispatch-next');
  await first.bough('dispatch-next');
  expect(await states(world)).toEqual(['Epic running', 'One running', 'Two queued', 'Three backlog']);
  expect(await refused('land', epic.id)).toContain('is not finished');

  expect(await first.finish('echo 1 >one.txt')).toContain('The user is then asked');
  await world.json(['edit', one.id, '--stage', 'done']);
  await two.reaches({ queued: true, detail: expect.stringContaining('epic lacks the work of task 2 (One)') });
  await world.json(['edit', one.id, '--stage', 'review']);
  const [request] = await world.json(['inbox']);
  expect(request).toMatchObject({ kind: 'landing', task: 2, summary: 'Land on epic? All done' });
  await world.json(['answer', request.id, 'allow']);
  const second = await started(world, two);
  expect(await sh(world, second.puppet.worktree, 'cat one.txt')).toBe('1');
  await epic.reaches({ stage: 'running', epic: { done: 1, total: 3 } });
  expect(await world.git(['ls-tree', '--name-only', 'main'])).toBe('README.md');

  // Having had nothing to land is no leave to land what comes after.
  expect((await second.bough('wrap-up')).stdout).toContain('Recorded');
  await sh(world, second.puppet.worktree, 'echo 2 >two.txt');
  await second.puppet.hook('Stop', { background_tasks: [] });
  await expect.poll(() => world.json(['inbox']), { timeout: 20_000 }).toMatchObject([{ kind: 'landing', task: 3 }]);

  await second.puppet.works();
  await second.bough('wrap-up');
  await world.json(['stop', two.id]);
  expect(await world.json(['inbox'])).toEqual([]);

  await world.json(['dispatch', three.id]);
  await world.json(['rm', epic.id, '--force']);
  await three.reaches({ queued: true, detail: 'Held: its epic was put away' });
});

test('in an unattended epic a failure holds back only what follows it, and a nested epic lands by itself', async () => {
  const world = await createWorld();
  await Puppet.install(world);
  await configure(world, `notifications: { desktop: false, command: 'echo "$BOUGH_TITLE: $BOUGH_MESSAGE" >>~/told' }`);
  const epic = await record(world, 'Epic', '--backlog', '--unattended');
  const add = (title: string, parent: Puppet, ...args: string[]) =>
    record(world, title, '--parent', parent.id, '--backlog', ...args);
  const bad = await add('Bad', epic);
  const held = await add('Held', epic);
  const inner = await add('Inner', epic, '--after', 'none');
  const leaf = await add('Leaf', inner);
  await world.json(['dispatch', epic.id]);

  const [failing, nested] = await Promise.all([started(world, bad), started(world, leaf)]);
  expect(nested.prompt).toMatch(/^Leaf.*the epic "Inner".*Nobody is watching/s);
  expect((await nested.bough('edit', '--unattended')).stderr).toContain('Only the user');
  await sh(world, failing.puppet.worktree, 'echo x >id_rsa');
  await failing.bough('wrap-up');
  await world.bough(['daemon', 'stop']);
  await failing.puppet.hook('Stop', { background_tasks: [] });
  await world.bough(['daemon', 'start']);
  await nested.finish('echo leaf >leaf.txt');
  await bad.reaches({ landing: { state: 'failed' } });
  await expect
    .poll(() => states(world), { timeout: 20_000 })
    .toEqual(['Epic running', 'Bad review', 'Held queued', 'Inner done', 'Leaf done']);
  expect(await world.git(['ls-tree', '--name-only', 'epic'])).toBe('README.md\nleaf.txt');
  const told = () => sh(world, world.home, 'cat told');
  expect(await told()).toMatch(/^Bad: Not landed/m);

  await world.json(['rm', held.id]);
  await world.json(['rm', bad.id, '--force']);
  await epic.reaches({ stage: 'review', unseen: true });
  await until(async () => (await told()).includes('Epic: Ready for review: 1 subtask done'), 'the notification');
});

test('the cap queues tasks across a restart, and the usage limit holds only automatic starts', async () => {
  const world = await createWorld();
  await Puppet.install(world);
  await configure(world, 'maxWorking: 1');
  const all = await Promise.all(['A', 'B'].map((title) => record(world, title, '-p', 'Go')));
  const [running, waiting] = all.sort((a, b) => +a.task.queued - +b.task.queued) as [Puppet, Puppet];
  expect([running.task.queued, waiting.task.queued]).toEqual([false, true]);
  const first = await started(world, running);
  await first.bough('new', 'By agent', '-p', 'Go');

  await world.bough(['daemon', 'stop']);
  await first.puppet.hook('StopFailure', { error: 'rate_limit' });
  await world.bough(['ls']);
  const second = await started(world, waiting);
  await second.puppet.hook('Interrupt');
  const byAgent = new Puppet(world, await world.json(['show', 'By agent']));
  await byAgent.reaches({ queued: true, detail: 'Held until the usage limit lifts' });
  await second.puppet.finishes();
  await byAgent.reaches({ queued: false, stage: 'running' });
});

test('attempts are compared by their diffs and verify, and one is kept', async () => {
  const world = await createWorld();
  await configure(world, 'verify: echo run >>~/verified; grep -q good answer');
  const agents = ['good', 'bad'].flatMap((word) => ['--agent', `sh -c 'echo ${word} >answer'`]);
  const { attempts } = await world.json(['new', '-p', 'Answer it', '--attempts', '3', ...agents]);
  expect(attempts.map(({ title }: TaskSummary) => title)).toEqual([
    'Answer it (1/3)',
    'Answer it (2/3)',
    'Answer it (3/3)',
  ]);
  for (const { id } of attempts) await world.json(['wait', String(id), '--until', 'stopped']);

  expect((await world.json(['compare', '1'])).map(({ passed }: { passed: boolean }) => passed)).toEqual([
    true,
    false,
    true,
  ]);
  await world.write(join(attempts[1].worktree, 'answer'), 'good too\n');
  expect((await world.bough(['compare', '1'])).stdout.match(/passed/g)).toHaveLength(3);
  expect(await sh(world, world.home, 'wc -l <verified')).toMatch(/4$/);
  expect((await world.bough(['diff', '2', '--against', '1'])).stdout).toMatch(/\n-good\n\+good too/);

  await world.json(['keep', '2']);
  expect(await world.json(['ls'])).toMatchObject([{ id: 2, title: 'Answer it' }]);
  await world.json(['undo']);
  expect(await world.json(['ls'])).toHaveLength(3);
});
