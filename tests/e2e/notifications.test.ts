import { readdir, stat, utimes } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { createWorld, Puppet, type World } from '../support/index.ts';
import { configureNotifications, fakeDesktop, type Lines, linesOf, recordNotices } from '../support/notices.ts';

const onLinux = test.runIf(process.platform === 'linux');

/** Notifications go out in order, so once a new task's has arrived, any that was due before it has too. */
async function allSoFar(world: World, notices: Lines) {
  const marker = await Puppet.start(world, 'Marker');
  await marker.asks(`marker ${marker.id}`);
  await expect.poll(notices).toContainEqual(expect.stringContaining(`marker ${marker.id}?`));
  return (await notices()).filter((line) => !line.includes('marker'));
}

test('each real transition notifies once, with no sidebar and no client', async () => {
  const world = await createWorld();
  const notices = await recordNotices(world);
  const puppet = await Puppet.start(world, 'One');
  await world.bough(['sidebar'], { env: { TMUX_PANE: puppet.pane } });
  expect(await world.tmux('list-panes', '-a', '-F', '#{@bough-role}')).not.toContain('sidebar');

  await puppet.asks('npm test');
  await expect.poll(notices).toHaveLength(1);
  await puppet.hook('Notification', { notification_type: 'permission_prompt' });
  await puppet.hook('PostToolBatch');
  await puppet.hook('Stop', { last_assistant_message: 'Serving', background_tasks: [{ id: 'b', type: 'shell' }] });
  await expect.poll(notices).toHaveLength(2);
  await puppet.hook('Notification', { notification_type: 'idle_prompt' });
  await puppet.works();
  await puppet.hook('StopFailure', { error: 'rate_limit' });
  await expect.poll(notices).toHaveLength(3);
  await puppet.works();
  await puppet.hook('Interrupt');
  await world.bough(['stop', puppet.id]);

  expect(await allSoFar(world, notices)).toEqual([
    'waiting: Allow Bash: npm test?',
    'finished: Finished: Serving',
    'error: API error: rate_limit',
  ]);
});

test('the pane being watched is quiet, until its terminal loses the focus', async () => {
  const world = await createWorld({ tmuxConfig: 'set -s focus-events on' });
  const notices = await recordNotices(world);
  const client = await world.attach();
  const [asking, finishing] = [await Puppet.start(world, 'One'), await Puppet.start(world, 'Two')];
  await world.bough(['open', asking.id]);
  await asking.asks('watched');
  expect(await allSoFar(world, notices)).toEqual([]);
  await world.bough(['open', finishing.id]);
  await finishing.finishes('Watched');
  expect(await allSoFar(world, notices)).toEqual([]);

  await client.type('\x1b[O');
  await expect.poll(() => world.tmux('list-clients', '-F', '#{client_flags}')).not.toContain('focused');
  await finishing.finishes('Away');
  await expect.poll(notices).toContain('finished: Finished: Away');
});

test('a restarted daemon repeats nothing, and leaves old news to the sidebar', async () => {
  const world = await createWorld();
  const notices = await recordNotices(world);
  const [asking, finished, late] = [
    await Puppet.start(world, 'One'),
    await Puppet.start(world, 'Two'),
    await Puppet.start(world, 'Three'),
  ];
  await asking.asks('npm test');
  await finished.finishes();
  await expect.poll(notices).toHaveLength(2);
  const before = await notices();

  await world.bough(['daemon', 'stop']);
  await asking.hook('Notification', { notification_type: 'permission_prompt' });
  await late.finishes('While it was down');
  const spool = `${world.home}/bough/state/spool`;
  for (const name of await readdir(spool)) {
    const aMinuteEarlier = (await stat(`${spool}/${name}`)).mtimeMs / 1000 - 60;
    await utimes(`${spool}/${name}`, aMinuteEarlier, aMinuteEarlier);
  }
  await late.reaches({ unseen: true, detail: 'While it was down' });
  expect(await allSoFar(world, notices)).toEqual(before);
});

onLinux('over SSH the terminal is told, and not the desktop of the machine', async () => {
  const world = await createWorld();
  const desktop = await fakeDesktop(world);
  const client = await world.attach({ env: { SSH_CONNECTION: '192.0.2.1 50000 192.0.2.2 22' } });
  await (await Puppet.start(world, 'Fix login')).asks('npm test');
  await expect.poll(() => client.rawOutput()).toContain('\x1b]9;Fix login: Allow Bash: npm test?');
  expect(await desktop()).toEqual([]);
});

onLinux('a click on the notification jumps to its task', async () => {
  const world = await createWorld();
  const desktop = await fakeDesktop(world, 'echo default');
  const client = await world.attach();
  const puppet = await Puppet.start(world, 'Fix <login>');
  await puppet.finishes('Used <b> & more');
  await expect.poll(desktop).toEqual(['Fix <login> | Finished: Used &lt;b&gt; &amp; more']);
  await expect.poll(() => client.activePane()).toBe(puppet.pane);
});

onLinux('when the desktop fails, the terminal is told, and `bough notify` says which routes were taken', async () => {
  const world = await createWorld();
  await world.program('notify-send', 'echo "no session bus" >&2; exit 1');
  await world.program('afplay', 'basename "$1" >"$HOME/played"');
  expect(await world.bough(['notify'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no session bus'),
  });

  await configureNotifications(world, { sounds: { error: 'knock' }, command: 'exit 3' });
  const client = await world.attach();
  expect(await world.json(['notify', 'error'])).toMatchObject([
    { channel: 'desktop', ok: false },
    { channel: 'terminal', ok: true },
    { channel: 'sound', ok: true, detail: 'afplay' },
    { channel: 'command', ok: false },
  ]);
  await expect.poll(() => client.rawOutput()).toContain('This is a test.');
  expect(await linesOf(`${world.home}/played`)()).toEqual(['knock.wav']);
});

test('the command gets the details as variables, for the kinds that are turned on', async () => {
  const world = await createWorld();
  const command = 'echo "$BOUGH_EVENT|$BOUGH_TASK|$BOUGH_PROJECT|$BOUGH_TITLE|$BOUGH_MESSAGE" >>"$HOME/notices"';
  const notices = await recordNotices(world, { command, when: 'waiting' });
  const [asking, finishing] = [await Puppet.start(world, 'It\'s "$(id)"'), await Puppet.start(world, 'Two')];
  await finishing.finishes();
  await asking.asks('echo `id`');
  expect(await allSoFar(world, notices)).toEqual(['waiting|1|shop|It\'s "$(id)"|Allow Bash: echo `id`?']);
});
