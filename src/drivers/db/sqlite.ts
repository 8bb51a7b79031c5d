import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type BetterSqlite3 from 'better-sqlite3';
import { BoughError, hasCode, messageOf } from '../../core/errors.ts';
import { shellWords } from '../../core/shell.ts';
import { excerpt } from '../../core/text.ts';

export type Database = BetterSqlite3.Database;

/** Loads the addon, or says how to repair it. */
export function loadSqlite(): typeof BetterSqlite3 {
  try {
    // The installer uses the same loader to choose a Node.
    return createRequire(import.meta.url)('../../../tmux/sqlite.cjs').load();
  } catch (error) {
    // Node's message runs on into advice that does not apply, or a list of paths.
    const cause = excerpt(messageOf(error).replace(/(Please try|Require stack|Tried:).*/s, ''), 400);
    throw new BoughError(`SQLite does not load on Node ${process.versions.node}: ${cause}\n${repairAdvice()}`);
  }
}

export function repairAdvice(): string {
  const installer = fileURLToPath(new URL('../../../tmux/install', import.meta.url));
  const compiler = process.versions.node.startsWith('20.') ? ' (Node 20 needs a C++ compiler for that)' : '';
  return `Repair it${compiler} with: sh ${shellWords(installer)}`;
}

/** Opens a database and applies the migrations that it lacks, each whole or not at all. */
export function openDatabase(file: string, migrations: string[]): Database {
  const Sqlite = loadSqlite();
  try {
    const db = new Sqlite(file);
    const version = db.pragma('user_version', { simple: true }) as number;
    if (version > migrations.length) throw new BoughError(`${file} was written by a newer bough; upgrade to open it.`);
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = NORMAL');
    for (const [index, sql] of migrations.entries()) {
      if (index >= version) db.transaction(() => db.exec(`${sql}; PRAGMA user_version = ${index + 1}`))();
    }
    const health = db.pragma('quick_check(1)', { simple: true });
    if (health !== 'ok') throw new Error(String(health).replaceAll('\n', ' '));
    return db;
  } catch (error) {
    if (error instanceof BoughError) throw error;
    throw new BoughError(
      `Cannot open ${file}: ${messageOf(error)}. Worktrees and branches are untouched; ` +
        'repair or restore the file, or move it aside to start with no tasks.',
    );
  }
}

/** Takes a lock that the system releases when this process dies, however it dies. Null if another holds it. */
export function tryLock(file: string): Database | null {
  const db = new (loadSqlite())(file, { timeout: 0 });
  try {
    return db.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    db.close();
    if (hasCode(error, 'SQLITE_BUSY')) return null;
    throw error;
  }
}
