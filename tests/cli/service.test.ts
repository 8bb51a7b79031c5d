import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judgeSchedules } from '../../src/cli/doctor/schedules.ts';
import { LoginService } from '../../src/cli/setup/service.ts';
import { createWorld, lacks } from '../support/index.ts';

const AWKWARD = `a b"c'd%h$HOME\\e<&>é`;

test.skipIf(lacks('systemd-analyze'))('setup installs a valid user unit, and takes away only its own', async () => {
  const world = await createWorld({ tmux: false });
  const units = join(world.home, '.config/systemd/user');
  const [unit, link] = [join(units, 'bough.service'), join(units, 'default.target.wants/bough.service')];
  const setup = (...flags: string[]) =>
    world.bough(['setup', '--yes', '--shell', 'none', ...flags], {
      env: { PATH: `${world.env.PATH}:/${AWKWARD}`, API_KEY: 'secret' },
    });
  const schedules = async () =>
    JSON.parse((await world.bough(['doctor', '--json'])).stdout).filter(
      ({ check }: { check: string }) => check === 'schedules',
    );
  await setup();
  expect(existsSync(unit)).toBe(false);
  await world.json(['auto', 'add', '-p', 'Tidy', '--agent', 'true', '--cron', '0 0 29 2 *']);
  expect(await schedules()).toMatchObject([
    { level: 'warning', detail: expect.stringContaining('after a reboot, 1 schedule') },
  ]);

  expect((await setup('--at-login')).stdout).toContain('bough.service');
  expect(realpathSync(link)).toBe(unit);
  expect(readFileSync(unit, 'utf8')).not.toContain('secret');
  const env = { XDG_RUNTIME_DIR: world.scratch };
  expect(await world.run('systemd-analyze', ['--user', '--man=no', 'verify', unit], { env })).toMatchObject({
    exitCode: 0,
    stderr: '',
  });
  expect((await setup()).stdout).toContain('Nothing needed changing');

  // Its command finds the same home with none of the shell's variables.
  await world.bough(['daemon', 'stop']);
  const command = /^ExecStart=(.*)/m.exec(readFileSync(unit, 'utf8'))?.[1];
  await world.run('env', [
    '-i',
    `HOME=${world.home}`,
    `PATH=${world.env.PATH}`,
    `TMUX_TMPDIR=${world.scratch}`,
    'sh',
    '-c',
    `${command}`,
  ]);
  expect(await world.json(['daemon', 'status'])).toMatchObject({ running: true });

  await setup('--undo');
  expect([existsSync(unit), existsSync(link)]).toEqual([false, false]);
  await world.write(unit, '[Unit]\n');
  expect((await setup('--at-login')).stderr).toContain('not one that setup wrote');
  await setup('--undo');
  expect(readFileSync(unit, 'utf8')).toBe('[Unit]\n');
});

test.skipIf(lacks('python3'))('the launchd agent is a valid plist, and doctor knows whether it is there', async () => {
  const world = await createWorld({ tmux: false });
  const env = { HOME: world.home, BOUGH_HOME: join(world.home, AWKWARD), PATH: `/${AWKWARD}` };
  const service = new LoginService(env, 'darwin');
  expect(judgeSchedules(0, service)).toEqual([]);
  expect(judgeSchedules(2, service)).toMatchObject([{ level: 'warning', fix: 'Run: bough setup --at-login' }]);
  service.save(service.lines());
  const file = join(world.home, 'Library/LaunchAgents/local.bough.plist');
  const parse = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  expect(JSON.parse((await world.run('python3', ['-c', parse, file])).stdout)).toMatchObject({
    ProgramArguments: ['/bin/sh', join(env.BOUGH_HOME, 'state/bin/bough'), 'daemon', 'start'],
    EnvironmentVariables: { PATH: env.PATH },
    RunAtLoad: true,
    AbandonProcessGroup: true,
  });
  expect(judgeSchedules(2, service)).toMatchObject([{ level: 'ok' }]);
  expect(judgeSchedules(2, new LoginService({ HOME: world.home }, 'darwin'))[0]?.detail).toContain(
    'another bough home',
  );
  service.save([]);
  expect(existsSync(file)).toBe(false);
});
