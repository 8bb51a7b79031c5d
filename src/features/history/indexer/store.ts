import { rmSync } from 'node:fs';
import { type Database, loadSqlite } from '../../../drivers/db/sqlite.ts';

/** Raise it whenever the tables, or what is read into them, change: the index is then built again. */
const VERSION = 1;

// The text itself stays in the transcripts. `words` knows only which lines hold each run of three characters.
const SCHEMA = `
  CREATE TABLE files (id INTEGER PRIMARY KEY, facts TEXT NOT NULL);
  CREATE TABLE usage (file INTEGER PRIMARY KEY, facts TEXT NOT NULL, messages BLOB NOT NULL);
  CREATE TABLE lines (id INTEGER PRIMARY KEY, file INTEGER NOT NULL, offset INTEGER NOT NULL, at INTEGER NOT NULL);
  CREATE INDEX linesByFile ON lines (file);
  CREATE VIRTUAL TABLE words USING fts5(
    text, content='', contentless_delete=1, detail=none, tokenize='trigram case_sensitive 1'
  );
  CREATE VIRTUAL TABLE trigrams USING fts5vocab(words, row);
  PRAGMA user_version = ${VERSION};
`;

export function discardStore(file: string): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true, recursive: true });
}

export function openStore(file: string): Database {
  const db = new (loadSqlite())(file);
  // The indexer of a daemon that has just been replaced may still be writing.
  db.pragma('locking_mode = EXCLUSIVE');
  db.pragma('journal_mode = WAL');
  db.pragma('synchronous = NORMAL');
  db.pragma(`journal_size_limit = ${8 * 1024 * 1024}`);
  const version = db.pragma('user_version', { simple: true });
  if (version === 0) db.transaction(() => db.exec(SCHEMA))();
  else if (version !== VERSION) {
    db.close();
    discardStore(file);
    return openStore(file);
  }
  return db;
}
