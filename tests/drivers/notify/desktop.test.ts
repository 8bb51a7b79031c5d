import { chmodSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { BoughError } from '../../../src/core/errors.ts';
import { desktopRoutes, type Notice, notifyDesktop } from '../../../src/drivers/notify/desktop.ts';
import { LIFETIME_MS, MAX_LINGERING } from '../../../src/drivers/notify/linger.ts';
import type * as NodeNotifier from '../../../src/drivers/notify/node-notifier.ts';
import { attempt, run } from '../../../src/drivers/process.ts';
import { AWKWARD, powerShellTexts, Scratch } from './scratch.ts';

// node-notifier builds its real commands, but fakes in this directory stand in for its macOS and Windows binaries.
const vendor = vi.hoisted(() => ({ dir: '' }));
vi.mock('../../../src/drivers/notify/node-notifier.ts', async (original) => {
  const { notifierCommand } = await original<typeof NodeNotifier>();
  return {
    notifierCommand(...input: Parameters<typeof notifierCommand>): NodeNotifier.Command {
      const { program, args } = notifierCommand(...input);
      const fake = join(vendor.dir, `vendor-${basename(program).replace(/-x\d+\.exe$/, '')}`);
      return { program: program.includes('/vendor/') ? fake : program, args };
    },
  };
});

const LINUX = { platform: 'linux', arch: 'x64' };
const INTEL_MAC = { platform: 'darwin', arch: 'x64' };
const ARM_MAC = { platform: 'darwin', arch: 'arm64' };
const notice: Notice = { title: AWKWARD, body: AWKWARD, urgent: false };
const clickable: Notice = { ...notice, onClick: ['jump', 'a b', '$(c)'] };
const WAITS = 'echo 7; exec sleep 60';

function machine(programs: Record<string, string>): Scratch {
  const scratch = new Scratch();
  vendor.dir = scratch.dir;
  for (const [name, script] of Object.entries(programs)) scratch.fake(name, script);
  return scratch;
}

async function living(scratch: Scratch, name: string): Promise<number[]> {
  const { stdout } = await attempt('ps', ['-o', 'pid=,stat=', '-p', scratch.pids(name).join()], { env: process.env });
  const alive = stdout.split('\n').filter((line) => line && !line.includes('Z'));
  return scratch.pids(name).filter((pid) => alive.some((line) => Number.parseInt(line, 10) === pid));
}

function endAfterTest(scratch: Scratch, name: string): void {
  onTestFinished(async () => {
    for (const pid of await living(scratch, name)) process.kill(pid);
  });
}

test('lists the routes of each system, best first', () => {
  const { env } = machine({ 'notify-send': '', 'terminal-notifier': '', osascript: '', 'powershell.exe': '' });
  expect(desktopRoutes(env, LINUX)).toEqual(['node-notifier', 'notify-send']);
  expect(desktopRoutes({ ...env, WSL_DISTRO_NAME: 'Debian' }, LINUX)).toEqual([
    'node-notifier',
    'powershell',
    'notify-send',
  ]);
  expect(desktopRoutes(env, INTEL_MAC)).toEqual(['node-notifier', 'terminal-notifier', 'osascript']);
  expect(desktopRoutes(env, ARM_MAC)).toEqual(['terminal-notifier', 'osascript', 'node-notifier']);
  expect(desktopRoutes(machine({}).env, LINUX)).toEqual([]);
});

describe.runIf(process.platform === 'linux')('Linux', () => {
  const ESCAPED = `--help "a" 'b' $(echo c) \`echo d\` $HOME &lt;b&gt;e&lt;/b&gt; &amp; \\\\n; 🙂`;

  test('node-notifier gets the given environment alone, and text stays text', async () => {
    const scratch = machine({ 'notify-send': 'echo "$DISPLAY,$VITEST" > "$HOME/env"' });
    const env = { ...scratch.env, DISPLAY: ':given' };
    expect(await notifyDesktop({ ...notice, urgent: true }, env, LINUX)).toBe('node-notifier');
    expect(scratch.args('notify-send').slice(-3)).toEqual(['--', AWKWARD, ESCAPED]);
    expect(scratch.args('notify-send')).toContain('critical');
    expect(scratch.read('env')).toBe(':given,\n');
  });

  test('empty, huge and unprintable text is still delivered', async () => {
    const scratch = machine({ 'notify-send': '' });
    await notifyDesktop({ title: '', body: '', urgent: false }, scratch.env, LINUX);
    expect(scratch.args('notify-send').slice(-2)).toEqual(['bough', ' ']);
    await notifyDesktop(
      { title: 'a\0\x1b[31m\nb\u202e', body: '🙂'.repeat(50_000), urgent: false },
      scratch.env,
      LINUX,
    );
    expect(scratch.args('notify-send').slice(-2)).toEqual(['a b', `${'🙂'.repeat(399)}…`]);
  });

  test('resolves when shown, and runs onClick when clicked later', async () => {
    const scratch = machine({ jump: '', 'notify-send': 'mkfifo "$HOME/click"; echo 7; exec cat "$HOME/click"' });
    expect(await notifyDesktop(clickable, scratch.env, LINUX)).toBe('notify-send');
    expect(scratch.args('notify-send').slice(-3)).toEqual(['--', AWKWARD, ESCAPED]);
    expect(scratch.pids('jump')).toEqual([]);
    await run('/bin/sh', ['-c', 'echo default > "$HOME/click"'], { env: scratch.env });
    await expect.poll(() => scratch.args('jump')).toEqual(['a b', '$(c)']);
  });

  test('a notify-send without actions still shows the notice', async () => {
    const { env } = machine({ 'notify-send': 'case "$*" in *--action*) echo Unknown option >&2; exit 1; esac' });
    expect(await notifyDesktop(clickable, env, LINUX)).toBe('node-notifier');
  });

  test('a server without actions does not get the notice twice', async () => {
    const scratch = machine({ 'notify-send': 'echo Actions are not supported >&2; echo 7; exit 1' });
    expect(await notifyDesktop(clickable, scratch.env, LINUX)).toBe('notify-send');
    expect(scratch.pids('notify-send')).toHaveLength(1);
  });

  test('names each cause, or what to install', async () => {
    const { env } = machine({ 'notify-send': 'echo 0; echo no bus >&2; exit 1' });
    const failure = notifyDesktop(clickable, env, LINUX);
    await expect(failure).rejects.toThrow(BoughError);
    await expect(failure).rejects.toThrow(/notify-send: no bus\n.*node-notifier: .*no bus/);
    await expect(notifyDesktop(notice, machine({}).env, LINUX)).rejects.toThrow(/install notify-send/);
  });

  test('gives up on a notifier that hangs, and ends it', async () => {
    const scratch = machine({ stdbuf: 'shift; exec "$@"', 'notify-send': 'exec sleep 60' });
    await expect(notifyDesktop(clickable, scratch.env, LINUX)).rejects.toThrow(/no answer.*\n.*did not finish/);
    await expect.poll(() => living(scratch, 'notify-send')).toEqual([]);
  });

  test('only the newest notices wait for a click, and not for ever', async () => {
    const scratch = machine({ 'notify-send': WAITS });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    for (let count = 0; count < MAX_LINGERING + 2; count++) await notifyDesktop(clickable, scratch.env, LINUX);
    await expect.poll(() => living(scratch, 'notify-send')).toEqual(scratch.pids('notify-send').slice(2));
    vi.advanceTimersByTime(LIFETIME_MS);
    await expect.poll(() => living(scratch, 'notify-send')).toEqual([]);
  });

  test('a bundle loads node-notifier on first use, and exits leaving no process waiting', async () => {
    const scratch = machine({ 'notify-send': `case "$*" in *--action*) ${WAITS}; esac` });
    const resolveDir = join(import.meta.dirname, '../../../src');
    const outfile = join(scratch.dir, 'bundle.cjs');
    const contents = `
      import { notifyDesktop } from './drivers/notify/desktop.ts';
      const loaded = () => Object.keys(require.cache).some((file) => file.includes('node-notifier'));
      (async () => console.log(
        await notifyDesktop(${JSON.stringify(clickable)}, process.env), loaded(),
        await notifyDesktop(${JSON.stringify(notice)}, process.env), loaded(),
      ))();`;
    const define = { 'import.meta.url': JSON.stringify(pathToFileURL(join(resolveDir, 'main.ts'))) };
    await build({ stdin: { contents, resolveDir }, outfile, define, bundle: true, platform: 'node', format: 'cjs' });
    expect(await run(process.execPath, [outfile], { env: scratch.env })).toBe('notify-send false node-notifier true');
    await expect.poll(() => living(scratch, 'notify-send')).toEqual([]);
  });
});

describe('macOS', () => {
  test('terminal-notifier gets guarded text and a command that a shell reads back', async () => {
    const scratch = machine({ 'terminal-notifier': '', osascript: '', jump: '' });
    expect(await notifyDesktop(clickable, scratch.env, ARM_MAC)).toBe('terminal-notifier');
    const args = scratch.args('terminal-notifier');
    expect(args.slice(0, 5)).toEqual(['-title', `\\${AWKWARD}`, '-message', `\\${AWKWARD}`, '-execute']);
    await run('/bin/sh', ['-c', String(args[5]).slice(1)], { env: {} });
    expect(scratch.args('jump')).toEqual(['a b', '$(c)']);
  });

  test('osascript takes over, with the text outside its script', async () => {
    const scratch = machine({ 'terminal-notifier': 'exit 1', osascript: '' });
    expect(await notifyDesktop(notice, scratch.env, INTEL_MAC)).toBe('osascript');
    expect(scratch.args('osascript').slice(-3)).toEqual(['--', AWKWARD, AWKWARD]);
    expect(scratch.args('osascript').slice(0, -3).join()).not.toContain('echo');
  });

  test("node-notifier's binary counts as shown while it waits for a click", async () => {
    const scratch = machine({ 'vendor-terminal-notifier': 'exec sleep 60' });
    endAfterTest(scratch, 'vendor-terminal-notifier');
    expect(await notifyDesktop({ ...clickable, title: '-a "b"' }, scratch.env, INTEL_MAC)).toBe('node-notifier');
    const args = scratch.args('vendor-terminal-notifier');
    expect(args.slice(0, 2)).toEqual(['-title', String.raw`"\\-a \"b\""`]);
    expect(args).toContain('-execute');
    expect(args).not.toContain('-timeout');
  });
});

describe('WSL', () => {
  test("makes node-notifier's toaster executable and runs it", async () => {
    const scratch = machine({ 'vendor-snoretoast': '' });
    chmodSync(join(scratch.dir, 'vendor-snoretoast'), 0o644);
    expect(await notifyDesktop(notice, { ...scratch.env, WSL_DISTRO_NAME: 'Debian' }, LINUX)).toBe('node-notifier');
    expect(scratch.args('vendor-snoretoast').slice(2)).toEqual(['-m', AWKWARD, '-t', AWKWARD, '-silent']);
  });

  test('PowerShell takes over, with the text encoded', async () => {
    const scratch = machine({ 'vendor-snoretoast': 'exit 255', 'powershell.exe': '' });
    expect(await notifyDesktop(notice, { ...scratch.env, WSL_DISTRO_NAME: 'Debian' }, LINUX)).toBe('powershell');
    expect(powerShellTexts(scratch.args('powershell.exe'))).toEqual([AWKWARD, AWKWARD]);
    expect(scratch.args('powershell.exe').join()).not.toContain('"');
  });
});
