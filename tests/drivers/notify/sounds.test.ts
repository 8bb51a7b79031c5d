import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SOUND_NAMES } from '../../../src/core/sounds.ts';
import { playSound, soundPlayers } from '../../../src/drivers/notify/player.ts';
import { synthesise } from '../../../src/drivers/notify/sounds.ts';
import { powerShellTexts, Scratch } from './scratch.ts';

test.each(SOUND_NAMES)('%s is a short WAV, audible but unclipped, with quiet edges', (name) => {
  const wav = synthesise(name);
  expect(wav.toString('latin1', 0, 16)).toMatch(/^RIFF.{4}WAVEfmt $/s);
  expect([wav.readUInt32LE(4), wav.readUInt32LE(40)]).toEqual([wav.length - 8, wav.length - 44]);
  expect(wav.readUInt32LE(40) / wav.readUInt32LE(28)).toBeLessThan(1);
  const levels = Array.from({ length: (wav.length - 44) / 2 }, (_, index) => Math.abs(wav.readInt16LE(44 + index * 2)));
  expect(Math.max(...levels) / 0x7fff).toBeCloseTo(0.5);
  expect(Math.max(...levels.slice(0, 3), ...levels.slice(-50))).toBeLessThan(50);
});

test('the sounds differ from their start', () => {
  expect(new Set(SOUND_NAMES.map((name) => synthesise(name).toString('hex', 44, 2000))).size).toBe(5);
});

test('plays with the first player that works, and writes the file once', async () => {
  const scratch = new Scratch();
  scratch.fake('pw-play', 'exit 1');
  for (const name of ['aplay', 'play', 'powershell.exe']) scratch.fake(name);
  const cache = join(scratch.dir, 'new cache');
  const file = join(cache, 'ping.wav');
  const play = (): Promise<string> => playSound('ping', cache, scratch.env);

  expect(soundPlayers(scratch.env)).toEqual(['pw-play', 'aplay', 'play']);
  expect(await Promise.all([play(), play()])).toEqual(['aplay', 'aplay']);
  const { ino, mtimeMs } = statSync(file);
  await play();
  expect(statSync(file)).toMatchObject({ ino, mtimeMs });
  expect(readdirSync(cache)).toEqual(['ping.wav']);
  expect(readFileSync(file).equals(synthesise('ping'))).toBe(true);
  expect(scratch.args('aplay')).toEqual(['-q', file]);
  expect(scratch.pids('play')).toEqual([]);
});

test('on WSL, PowerShell gets the Windows path', async () => {
  const scratch = new Scratch();
  scratch.fake('wslpath', String.raw`printf '%s\n' "C:\it's\drop.wav"`);
  scratch.fake('powershell.exe');
  expect(await playSound('drop', scratch.dir, { ...scratch.env, WSL_DISTRO_NAME: 'Debian' })).toBe('powershell');
  expect(powerShellTexts(scratch.args('powershell.exe'))).toEqual([String.raw`C:\it's\drop.wav`]);
});

test('says why nothing was played', async () => {
  const scratch = new Scratch();
  await expect(playSound('rise', scratch.dir, scratch.env)).rejects.toThrow(/install pw-play/);
  scratch.fake('paplay', 'echo no server >&2; exit 1');
  scratch.fake('aplay', 'echo no card >&2; exit 1');
  await expect(playSound('rise', scratch.dir, scratch.env)).rejects.toThrow(/paplay: no server\n {2}aplay: no card/);
  await expect(playSound('rise', join(scratch.dir, 'aplay'), scratch.env)).rejects.toThrow(/Could not save/);
});
