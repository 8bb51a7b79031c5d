import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { shellWords } from '../../../src/core/shell.ts';
import type { Notice } from '../../../src/drivers/notify/desktop.ts';
import { notifyTerminal } from '../../../src/drivers/notify/terminal.ts';
import { run } from '../../../src/drivers/process.ts';
import { Scratch } from './scratch.ts';

type Tmux = (...args: string[]) => Promise<string>;

const notice: Notice = { title: 'Done', body: 'a\nb', urgent: true };

/** A private tmux whose one pane plays the terminal: `received` is every byte written to its pty. */
async function terminal(): Promise<{ scratch: Scratch; tmux: Tmux; tty: string; received: () => string }> {
  const scratch = new Scratch();
  const tmux = await server(scratch, 'outer');
  await tmux('pipe-pane', `cat > ${shellWords(join(scratch.dir, 'received'))}`);
  return { scratch, tmux, tty: await tmux('display', '-p', '#{pane_tty}'), received: () => scratch.read('received') };
}

async function server(scratch: Scratch, name: string): Promise<Tmux> {
  const env = { PATH: process.env.PATH, HOME: scratch.dir, SHELL: '/bin/sh' };
  const tmux: Tmux = (...args) => run('tmux', ['-S', join(scratch.dir, name), '-f', '/dev/null', ...args], { env });
  await tmux('new-session', '-d', 'cat', ';', 'set', '-g', 'remain-on-exit', 'on');
  onTestFinished(async () => void (await tmux('kill-server')));
  return tmux;
}

test.each([
  ['xterm-256color', 'WezTerm 20240203', 'osc777', '\x1b]777;notify;Done;a b\x1b\\'],
  ['xterm-ghostty', '', 'osc777', '\x1b]777;notify;Done;a b\x1b\\'],
  ['screen-256color', 'iTerm2 3.5.0', 'osc9', '\x1b]9;Done: a b\x1b\\'],
  ['screen-256color', 'tmux 3.3a', 'osc9-tmux', '\x1bPtmux;\x1b\x1b]9;Done: a b\x1b\x1b\\\x1b\\'],
  ['screen.xterm-256color', '', 'osc9-screen', '\x1bP\x1b]9;Done: a b\x07\x1b\\'],
  ['linux', '', 'bell', ''],
])('TERM %s calling itself "%s" gets %s alone', async (termName, termType, route, sequence) => {
  const { tty, received } = await terminal();
  expect(await notifyTerminal(notice, { tty, termName, termType })).toBe(route);
  await expect.poll(received).toBe(`${sequence}\x07`);
});

test('kitty gets a title and a body under one id, each within a chunk', async () => {
  const { tty, received } = await terminal();
  const huge = { ...notice, body: '🙂'.repeat(50_000) };
  expect(await notifyTerminal(huge, { tty, termName: 'xterm-kitty', termType: 'kitty(0.35.2)' })).toBe('osc99');
  await expect
    .poll(received)
    .toMatch(/^\x1b\]99;i=([\w-]+):d=0:u=2;Done\x1b\\\x1b\]99;i=\1:p=body;🙂{399}…\x1b\\\x07$/u);
});

test('text cannot end the sequence, add a field or select a command', async () => {
  const { tty, received } = await terminal();
  const awkward = { title: '4;1', body: 'a\x07\x9c\x18b\x1b[2J;c', urgent: false };
  await notifyTerminal(awkward, { tty, termName: 'foot', termType: '' });
  await notifyTerminal(awkward, { tty, termName: '', termType: 'iTerm2' });
  await expect.poll(received).toBe('\x1b]777;notify;4；1;ab；c\x1b\\\x07\x1b]9;bough: 4；1: ab；c\x1b\\\x07');
});

test('screen gets short pieces of ASCII, since it would cut other characters down to controls', async () => {
  const { tty, received } = await terminal();
  await notifyTerminal({ ...notice, title: 'ě🙂', body: 'x'.repeat(300) }, { tty, termName: 'screen', termType: '' });
  await expect.poll(received).toMatch(/^\x1bP\x1b\]9;e\?: x{192}\x1b\\\x1bPx{108}\x07\x1b\\\x07$/);
});

test('reaches the terminal through a tmux that is itself the terminal of a client', async () => {
  const { scratch, tmux, received } = await terminal();
  const middle = await server(scratch, 'middle');
  const inner = await server(scratch, 'inner');
  await middle('set', '-g', 'allow-passthrough', 'on');
  await tmux('respawn-pane', '-k', 'tmux', '-S', join(scratch.dir, 'middle'), 'attach');
  await middle('respawn-pane', '-k', 'tmux', '-S', join(scratch.dir, 'inner'), 'attach');
  for (const each of [middle, inner])
    await expect.poll(() => each('list-clients', '-F', '#{client_termtype}')).toMatch(/^tmux/);

  const formats = '#{client_tty}|#{client_termname}|#{client_termtype}';
  const [tty = '', termName = '', termType = ''] = (await inner('list-clients', '-F', formats)).split('|');
  expect(await notifyTerminal(notice, { tty, termName, termType })).toBe('osc9-tmux');
  await expect.poll(received).toContain('\x1b]9;Done: a b\x1b\\');
});

test('gives up on a terminal whose output is stopped', async () => {
  const { tmux, tty } = await terminal();
  await tmux('send-keys', 'C-s');
  const outcome = (): Promise<string> => notifyTerminal(notice, { tty, termName: 'foot', termType: '' }).catch(String);
  await expect.poll(outcome).toMatch(/not taking output/);
});

test('refuses what is gone or is no terminal', async () => {
  const scratch = new Scratch();
  const client = { tty: join(scratch.dir, 'file'), termName: 'foot', termType: '' };
  await expect(notifyTerminal(notice, client)).rejects.toThrow(/Could not notify.*ENOENT/);
  writeFileSync(client.tty, 'kept');
  await expect(notifyTerminal(notice, client)).rejects.toThrow(/not a terminal/);
  expect(scratch.read('file')).toBe('kept');
});
