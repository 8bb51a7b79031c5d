import { expect, test } from 'vitest';
import { createWorld, Puppet } from '../../support/index.ts';
import { historyReaches, workingAgent } from './story.ts';

test('an automation is made, run, edited, paused, opened and removed by keys, from the menu', async () => {
  const world = await createWorld({ cols: 100, rows: 32 });
  await Puppet.install(world);
  await world.json(['init', 'tmux']);
  const client = await world.attach();
  const openView = async () => {
    await client.prefix('e');
    await client.sees('Automations');
    await client.keys('S');
  };
  await openView();
  await client.sees('Press n to make one');
  await client.keys('n');
  await client.sees('only on demand');
  await client.type('Review the new commits\t\t0 9 29 2');
  await client.sees('does not have five fields');
  await client.keys('Enter');
  await client.type(' *\tAsia/Shang\tq\t');
  await client.sees(/Next: \d{4}-02-29 09:00/);
  // Leaving the form loses nothing.
  await client.keys('Escape');
  await client.sees('Press n to make one');
  await client.keys('n');
  await client.sees('0 9 29 2 *');
  await client.keys('Enter');
  await client.sees(/Next run \d{4}-02-29 09:00 Asia\/Shanghai/);
  expect(await world.json(['auto', 'ls'])).toMatchObject([
    { name: 'review-the-new', overlap: 'queue', project: 'shop' },
  ]);

  await client.keys('r');
  const [run] = await historyReaches(world, '1', [{ task: 1 }]);
  const agent = await workingAgent(world, run?.task);
  await agent.finishes('Nothing to report.');
  await client.sees(/finished +1 +<1m +Nothing to report\. \(by hand\)/);

  await client.keys('e');
  await client.sees('Edit the automation');
  await client.type(' twice\r');
  await client.sees(/Review the new commits twice[\s\S]*Next run/);
  await client.keys('p');
  await client.sees('It is paused.');
  await client.keys('d');
  await client.sees('Remove "review-the-new"');
  await client.keys('y');
  await client.sees('Press u to undo');
  await client.keys('u');
  await client.sees('Undo the removal');
  await client.keys('y');
  await client.sees('Nothing to report.');
  await client.keys('Tab');
  await client.sees(/review-the-new, by hand.*\n.*Nothing to report/);
  await client.keys('Enter');
  await client.stopsSeeing('LAST RUN');
  await client.sees('puppet 1');
});
