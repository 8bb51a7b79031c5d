import { rename, rm } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { createWorld, type World } from '../support/index.ts';

const userFile = (world: World) => `${world.env.BOUGH_HOME}/config.yaml`;

async function nextTask(world: World) {
  const { stdout, stderr } = await world.bough(['new', 'Later', '--backlog', '--json']);
  return { ...JSON.parse(stdout), stderr };
}

test('a save takes effect at once; a mistake is shown with its line while the last good config stays', async () => {
  const world = await createWorld({ cols: 160 });
  const client = await world.attach();
  await world.bough(['sidebar']);
  await client.sees('No tasks yet');
  const width = () => world.tmux('display-message', '-p', '-t', 'main:0.0', '#{pane_width}');
  // As vim and most other editors save.
  const save = async (text: string) => rename(await world.write(`${userFile(world)}~`, text), userFile(world));

  await save('defaults:\n  model: opus\nsidebar:\n  width: 60\n');
  await expect.poll(width).toBe('60');
  await save('defaults:\n  model: haiku\nsidebar:\n  widht: 40\n');
  const mistake = '~/bough/config.yaml:4: there is no setting "sidebar.widht"';
  await client.sees(mistake);
  expect(await width()).toBe('60');

  await world.json(['daemon', 'stop']);
  expect(await nextTask(world)).toMatchObject({ model: 'opus', stderr: expect.stringContaining(mistake) });
  await client.sees('· Later');
  await rm(userFile(world));
  await expect.poll(width).toBe('32');
  await client.stopsSeeing('config.yaml');
  expect(await nextTask(world)).toMatchObject({ model: null, stderr: '' });
});

test("the repository's config overrides the user's, setting by setting, and its local file overrides both", async () => {
  const world = await createWorld({ tmux: false });
  await world.write(userFile(world), 'defaults: { model: opus, base: trunk, agent: cat }');
  await world.write('.bough.yaml', 'defaults: { model: sonnet, base: develop }');
  await world.write('.bough.local.yaml', 'defaults: { model: haiku }');
  expect(await nextTask(world)).toMatchObject({ model: 'haiku', base: 'develop', agent: 'cat', stderr: '' });

  await world.write('.bough.local.yaml', '# Mine\ndefaults: { model: [ }');
  expect(await nextTask(world)).toMatchObject({
    model: 'haiku',
    stderr: expect.stringContaining('~/shop/.bough.local.yaml:2: '),
  });
});
