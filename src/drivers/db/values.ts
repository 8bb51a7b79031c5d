import type BetterSqlite3 from 'better-sqlite3';
import type { Database } from './sqlite.ts';

/** Values of one kind, by key, for state too small to deserve a table. */
export class Values<T> {
  private readonly kind: string;
  private readonly select: BetterSqlite3.Statement<[string, string], string>;
  private readonly selectAll: BetterSqlite3.Statement<[string], { key: string; value: string }>;
  private readonly upsert: BetterSqlite3.Statement<[string, string, string]>;
  private readonly remove: BetterSqlite3.Statement<[string, string]>;

  constructor(db: Database, kind: string) {
    this.kind = kind;
    this.select = db.prepare<[string, string], string>('SELECT value FROM keyed WHERE kind = ? AND key = ?').pluck();
    this.selectAll = db.prepare('SELECT key, value FROM keyed WHERE kind = ?');
    this.upsert = db.prepare('INSERT OR REPLACE INTO keyed (kind, key, value) VALUES (?, ?, ?)');
    this.remove = db.prepare('DELETE FROM keyed WHERE kind = ? AND key = ?');
  }

  get(key: string | number): T | undefined {
    const value = this.select.get(this.kind, String(key));
    return value === undefined ? undefined : JSON.parse(value);
  }

  entries(): [string, T][] {
    return this.selectAll.all(this.kind).map(({ key, value }) => [key, JSON.parse(value)]);
  }

  set(key: string | number, value: T): void {
    this.upsert.run(this.kind, String(key), JSON.stringify(value));
  }

  delete(key: string | number): void {
    this.remove.run(this.kind, String(key));
  }
}
