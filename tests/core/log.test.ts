import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { openLog } from '../../src/core/log.ts';
import { scratchFile } from '../support/scratch.ts';

test('it rotates into one older file, and the two hold the latest lines with no gap', () => {
  const file = scratchFile('bough.log');
  const log = openLog(file, 1000);
  for (let line = 0; line < 200; line++) log.info(`line ${line}`);

  expect(readdirSync(dirname(file))).toEqual(['bough.log', 'bough.log.1']);
  const texts = [`${file}.1`, file].map((name) => readFileSync(name, 'utf8'));
  for (const text of texts) expect(text.length).toBeLessThan(1050);
  const kept = [...texts.join('').matchAll(/line (\d+)/g)].map((match) => Number(match[1]));
  expect(kept.length).toBeGreaterThan(25);
  expect(kept).toEqual(kept.map((_, index) => 200 - kept.length + index));
});

test('it is private, keeps the stack of an error, and is safe to print', () => {
  const file = scratchFile('bough.log');
  openLog(file).error('Reading \x1b[2Jit', new Error('boom'));
  expect(readFileSync(file, 'utf8')).toMatch(/^\d{4}-\S+Z error Reading {2}\[2Jit: Error: boom\n +at /);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('a line that cannot be written is dropped, and later ones are written', () => {
  const file = scratchFile('missing/bough.log');
  const log = openLog(file);
  log.info('lost');
  mkdirSync(dirname(file));
  log.info('kept');
  expect(readFileSync(file, 'utf8')).toMatch(/^\S+ info kept\n$/);
});
