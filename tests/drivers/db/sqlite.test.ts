import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../../src/drivers/db/migrations.ts';
import { type Database, openDatabase, tryLock } from '../../../src/drivers/db/sqlite.ts';
import { scratchFile } from '../../support/scratch.ts';

const FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('first')";
const SECOND = 'ALTER TABLE notes ADD COLUMN done INTEGER DEFAULT 0';

function query(file: string, migrations: string[], sql: string) {
  const db: Database = openDatabase(file, migrations);
  try {
    return db.prepare(sql).all();
  } finally {
    db.close();
  }
}

test('each migration is applied once, and earlier rows survive it', () => {
  const file = scratchFile('bough.db');
  expect(query(file, [FIRST], 'PRAGMA journal_mode')).toEqual([{ journal_mode: 'wal' }]);
  for (let opening = 0; opening < 2; opening++) {
    expect(query(file, [FIRST, SECOND], 'SELECT * FROM notes')).toEqual([{ text: 'first', done: 0 }]);
  }
});

test('a migration that fails halfway changes nothing', () => {
  const file = scratchFile('bough.db');
  expect(() => openDatabase(file, [FIRST, `DELETE FROM notes; ${SECOND}; nonsense`])).toThrow(`Cannot open ${file}`);
  expect(query(file, [FIRST], 'SELECT * FROM notes')).toEqual([{ text: 'first' }]);
});

test('a database from a newer bough is refused', () => {
  const file = scratchFile('bough.db');
  openDatabase(file, [FIRST, SECOND]).close();
  expect(() => openDatabase(file, [FIRST])).toThrow('written by a newer bough');
});

test.for([...MIGRATIONS.keys()])("bough's own database reaches the same schema from version %i", (version) => {
  const schema = 'SELECT name, sql FROM sqlite_master ORDER BY name';
  const file = scratchFile('old.db');
  openDatabase(file, MIGRATIONS.slice(0, version)).close();
  const upgraded = query(file, MIGRATIONS, schema);
  expect(upgraded).toContainEqual(expect.objectContaining({ name: 'tasks' }));
  expect(upgraded).toEqual(query(scratchFile('new.db'), MIGRATIONS, schema));
});

test('a lock has one holder at a time', () => {
  const file = scratchFile('daemon.lock');
  const first = tryLock(file);
  expect(tryLock(file)).toBe(null);
  first?.close();
  expect(tryLock(file)?.close().open).toBe(false);
});
