import type BetterSqlite3 from 'better-sqlite3';
import type { Database } from './sqlite.ts';

type Row = Record<string, unknown>;

/**
 * A small table, held in memory and written through. Columns are named as the record's fields;
 * those declared `JSON_TEXT` or `BOOLEAN` are converted. Records are updated in place, so one that is
 * held across an `await` stays current.
 */
export class Table<T extends { id: number }> {
  private readonly records = new Map<number, T>();
  private readonly statements = new Map<string, BetterSqlite3.Statement>();
  private readonly types: Map<string, string>;
  private readonly db: Database;
  private readonly name: string;
  private readonly onChange: () => void;

  constructor(db: Database, name: string, onChange: () => void) {
    this.db = db;
    this.name = name;
    this.onChange = onChange;
    const columns = db.pragma(`table_info(${name})`) as { name: string; type: string }[];
    this.types = new Map(columns.map((column) => [column.name, column.type]));
    this.reload();
  }

  /** After a transaction that failed, memory is ahead of the file. */
  reload(): void {
    const rows = this.statement(`SELECT * FROM ${this.name} ORDER BY id`).all() as Row[];
    const ids = new Set(rows.map((row) => this.remember(row).id));
    for (const id of this.records.keys()) if (!ids.has(id)) this.records.delete(id);
  }

  all(): T[] {
    return [...this.records.values()];
  }

  get(id: number): T | undefined {
    return this.records.get(id);
  }

  /** Fields that are left out take their column's default. */
  insert(fields: Partial<T>): T {
    const row = this.toRow(fields);
    const names = Object.keys(row);
    const sql = `INSERT INTO ${this.name} (${names}) VALUES (${names.map((name) => `@${name}`)}) RETURNING *`;
    const record = this.remember(this.statement(sql).all(row)[0] as Row);
    this.onChange();
    return record;
  }

  update(record: T, fields: Partial<Omit<T, 'id'>>): void {
    const changed = Object.entries(fields).filter(
      ([name, value]) => value !== undefined && value !== record[name as keyof T],
    );
    if (!changed.length) return;
    const sql = `UPDATE ${this.name} SET ${changed.map(([name]) => `${name} = @${name}`)} WHERE id = @id`;
    const patch = Object.fromEntries(changed);
    this.statement(sql).run({ ...this.toRow(patch), id: record.id });
    Object.assign(record, patch);
    this.onChange();
  }

  delete(record: T): void {
    this.statement(`DELETE FROM ${this.name} WHERE id = ?`).run(record.id);
    this.records.delete(record.id);
    this.onChange();
  }

  private statement(sql: string): BetterSqlite3.Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private toRow(fields: object): Row {
    const encode = (name: string, value: unknown): unknown => {
      if (typeof value === 'boolean') return Number(value);
      return this.types.get(name) === 'JSON_TEXT' && value !== null ? JSON.stringify(value) : value;
    };
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    return Object.fromEntries(given.map(([name, value]) => [name, encode(name, value)]));
  }

  private remember(row: Row): T {
    const decode = (name: string, value: unknown): unknown => {
      if (this.types.get(name) === 'BOOLEAN') return value === 1;
      return this.types.get(name) === 'JSON_TEXT' && value !== null ? JSON.parse(value as string) : value;
    };
    const fields = Object.fromEntries(Object.entries(row).map(([name, value]) => [name, decode(name, value)])) as T;
    const record = Object.assign(this.records.get(fields.id) ?? {}, fields);
    this.records.set(record.id, record);
    return record;
  }
}
