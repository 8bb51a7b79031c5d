import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Finding } from '../../src/cli/doctor/finding.ts';
import { createWorld, type Env, type World } from '../support/index.ts';

async function examine(world: World, env?: Env) {
  const { exitCode, stdout } = await world.bough(['doctor', '--json'], { env });
  const findings: Finding[] = JSON.parse(stdout);
  const at = (level: string) =>
    findings
      .filter((finding) => finding.level === level)
      .map(({ check, detail, fix }) => `${check}: ${detail} | ${fix}`);
  return { exitCode, faults: at('fault'), warnings: at('warning'), passed: at('ok') };
}

test('warnings leave the exit code at 0, and following their fixes clears them', async () => {
  const tmuxConfig = 'bind g display-message mine\nset -g @bough-key-drawer Nonsense';
  const world = await createWorld({ tmuxConfig, env: { SHELL: '/bin/bash' } });
  await world.program('claude', 'exit 1');
  await world.program('notify-send', 'exit 1');
  await world.write('.bough.yaml', 'setup: make');
  await world.json(['project', 'add']);
  expect(await examine(world)).toMatchObject({
    exitCode: 0,
    faults: [],
    warnings: [
      "trust: part of shop's config is ignored until you agree to it | Run: bough trust shop",
      expect.stringMatching(/^completions: .*bough setup$/),
      'tmux.conf: ~/.tmux.conf does not load bough | Run: bough setup',
      expect.stringMatching(/^keys: not bound in this server: a A .*bough init tmux$/),
      expect.stringMatching(/^keys: C-b g .* you have bound it .*@bough-key-next/),
      expect.stringMatching(/^keys: C-b Nonsense .* no such key .*@bough-key-drawer/),
      expect.stringMatching(/^focus-events: off.*set -s focus-events on$/),
      expect.stringMatching(/^extended-keys: off.*set -s extended-keys on/),
    ],
  });

  await world.tmux('set', '-g', '@bough-key-next', 'N', ';', 'set', '-g', '@bough-key-drawer', 'none');
  await world.json(['setup', '--yes']);
  await world.json(['trust', 'shop', '--yes']);
  const { exitCode, stdout } = await world.bough(['doctor']);
  expect(stdout).toMatch(/^✓ node +\d.*\n✓ sqlite +3\.[\s\S]*✓ daemon +pid \d+[\s\S]*\n0 faults, 0 warnings\.$/);
  expect(exitCode).toBe(0);
});

test('old programs, a missing agent and config mistakes are faults', async () => {
  const world = await createWorld({ tmux: false });
  await world.write('.bough.yaml', '\ndefualts: {}\n');
  await world.json(['project', 'add']);
  const config = join(world.home, 'bough/config.yaml');
  await world.write(config, 'defaults: { agent: no-such-agent --fast }');
  await world.program('git', 'echo "git version 2.9.5 (Apple Git-1)"');
  await world.program('tmux', '[ "$1" = -V ] && echo "tmux 3.2a" && exit; echo "no server running" >&2; exit 1');
  expect(await examine(world)).toMatchObject({
    exitCode: 1,
    faults: [
      expect.stringMatching(/^git: 2\.9\.5 .* too old \| Install git 2\.38 or later/),
      expect.stringMatching(/^tmux: 3\.2a .* too old \| Install tmux 3\.3 or later/),
      expect.stringMatching(/^agent: no-such-agent was not found on PATH \| Install it/),
      expect.stringMatching(/^config: ~\/shop\/\.bough\.yaml:2: there is no setting "defualts"/),
    ],
  });

  await world.program('tmux', '[ "$1" = -V ] && echo "tmux next-3.10" && exit; echo "no server running" >&2; exit 1');
  await world.write(config, 'sidebar:\n  width: wide');
  const { faults, passed } = await examine(world);
  expect(faults.filter((fault) => fault.startsWith('config: ~/bough/config.yaml:2: sidebar.width'))).toHaveLength(1);
  expect(passed).toContainEqual(expect.stringMatching(/^tmux: next-3\.10/));
});

test('a daemon that cannot start is one fault, and the other checks still run', async () => {
  const world = await createWorld({ tmux: false });
  await world.program('claude', 'exit 1');
  await world.write(join(world.home, 'bough/state/bough.db'), 'not a database '.repeat(100));
  await world.write(join(world.home, '.tmux.conf'), '# <<< bough <<<\n');
  const { exitCode, faults, warnings, passed } = await examine(world, { SSH_CONNECTION: '::1 1 ::1 22' });
  expect({ exitCode, faults }).toEqual({
    exitCode: 1,
    faults: [expect.stringMatching(/^daemon: Cannot open .*bough\.db/)],
  });
  expect(warnings).toEqual([expect.stringMatching(/^tmux\.conf: not checked: .*mend it by hand/)]);
  expect(passed).toContainEqual(expect.stringMatching(/^notifications: through the terminal, as you are on SSH/));
});

test('a server that the tmux on PATH cannot talk to is not taken for none', async () => {
  const world = await createWorld();
  // What tmux 3.3 says to a 3.6 server.
  const script = '[ "$1" = -V ] && echo "tmux 3.3a" && exit; echo "server exited unexpectedly" >&2; exit 1';
  await world.write(join(world.home, 'old/tmux'), `#!/bin/sh\n${script}\n`, 0o755);
  const { faults } = await examine(world, { PATH: `${world.home}/old:${world.env.PATH}` });
  expect(faults).toContainEqual(expect.stringMatching(/^tmux server: running at .* cannot talk to it/));
  const env = { PATH: `${world.home}/old:${world.env.PATH}` };
  await world.json(['daemon', 'stop']);
  expect((await world.bough(['new', 'Try', '--agent', 'cat'], { env })).stderr).toContain('may be of another version');
});

test('a client whose locale is not UTF-8 is named', async () => {
  const world = await createWorld();
  await world.tmux('new-session', '-d', '-s', 'terminal', 'env -u TMUX LANG=C tmux attach -t main');
  await expect.poll(() => world.tmux('list-clients')).not.toBe('');
  expect((await examine(world)).warnings).toContainEqual(expect.stringMatching(/^locale: \/dev\/.* is not in UTF-8/));
});
