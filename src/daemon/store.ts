import { join } from 'node:path';
import { BoughError } from '../core/errors.ts';
import type { Paths } from '../core/paths.ts';
import { MIGRATIONS } from '../drivers/db/migrations.ts';
import { type Database, openDatabase } from '../drivers/db/sqlite.ts';
import { entryAt, namesIn } from '../drivers/files.ts';

/** Opens the database. SQLite takes an emptied file for a new one, which the tasks' directories would give the lie to. */
export function openStore(paths: Paths): Database {
  const lastId = Math.max(0, ...namesIn(join(paths.state, 'tasks')).map(Number).filter(Number.isInteger));
  const file = entryAt(paths.database);
  if (lastId && file && file.size < 512) {
    throw new BoughError(
      `${paths.database} is empty, though there have been tasks. Worktrees, branches and the trash are untouched; ` +
        'restore the file, or move it aside and take the worktrees back with bough adopt --all.',
    );
  }
  const db = openDatabase(paths.database, MIGRATIONS);
  // A new task must never be given the directory, and so the snapshots, of one that the old database knew.
  if (lastId && !file) db.prepare("INSERT INTO sqlite_sequence (name, seq) VALUES ('tasks', ?)").run(lastId);
  return db;
}
