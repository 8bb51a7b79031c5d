import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../../src/drivers/db/migrations.ts';
import { openDatabase } from '../../../src/drivers/db/sqlite.ts';
import { Values } from '../../../src/drivers/db/values.ts';
import { Settings } from '../../../src/features/settings/settings.ts';
import { scratchFile } from '../../support/scratch.ts';

function settingsWith(text: string) {
  const file = scratchFile('config.yaml');
  writeFileSync(file, text);
  const db = openDatabase(scratchFile('bough.db'), MIGRATIONS);
  const lastGood = new Values<string>(db, 'last good config');
  return { file, db, lastGood, settings: new Settings(file, lastGood) };
}

test('when the last good text is no longer valid either, the defaults apply', () => {
  const { file, lastGood, settings } = settingsWith('retired: 2');
  lastGood.set(file, 'retired: 1');
  expect(settings.user().sidebar.width).toBe(32);
  expect(settings.problems([])).toEqual([expect.stringContaining('there is no setting "retired"')]);
});

test('a good file is in force even when its text cannot be stored', () => {
  const { db, settings } = settingsWith('sidebar: { width: 40 }');
  db.pragma('query_only = ON');
  expect(settings.user().sidebar.width).toBe(40);
  expect(settings.problems([])).toEqual([]);
});
