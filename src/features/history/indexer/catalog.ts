import { closeSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { foldersIn, type TranscriptFile, transcriptsIn } from '../../../drivers/agents/claude/transcript-files.ts';
import { summarize, type Titles, type TranscriptSummary } from '../../../drivers/agents/claude/transcript-summary.ts';
import type { Database } from '../../../drivers/db/sqlite.ts';
import { resolvedPath } from '../../../drivers/files.ts';
import type { Sources } from './protocol.ts';

/** How far one stage has read a file. */
export interface Cursor {
  offset: number;
  /** The file's size when the stage last reached its end. A half-written line may lie between the two. */
  size: number;
}

export interface Entry extends TranscriptFile {
  id: number;
  /** Tells a file that has grown from one that was written anew. */
  seam: string;
  /** Null for a subagent's file, and for one that was rejected. */
  summary: TranscriptSummary | null;
  /** The last in the whole file, of which the summary has seen only the ends. */
  titles: Titles;
  usage: Cursor;
  text: Cursor;
}

const SEAM_BYTES = 96;

/** Samples the start of a file, and what comes before `size`. */
function seamOf(path: string, size: number): string {
  const length = Math.min(size, SEAM_BYTES);
  const bytes = Buffer.alloc(length * 2);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, bytes, 0, length, 0);
    readSync(descriptor, bytes, length, length, size - length);
    return bytes.toString('base64');
  } finally {
    closeSync(descriptor);
  }
}

/** The system's refusal to read a file, which costs that file alone. */
export function isUnreadable(error: unknown): boolean {
  return !!(error as NodeJS.ErrnoException).syscall;
}

function findFiles({ directories, tasks }: Sources): TranscriptFile[] {
  const roots = new Set(directories.map((directory) => resolvedPath(join(directory, 'projects'))));
  const originals = [...roots].flatMap(foldersIn).flatMap(transcriptsIn);
  const nameOf = (file: TranscriptFile): string => `${file.sessionId}/${basename(file.path)}`;
  const copies = foldersIn(tasks).flatMap((task) => transcriptsIn(join(task, 'conversations')));
  const names = new Set(copies.length ? originals.map(nameOf) : []);
  const largestFirst = copies.sort((a, b) => b.size - a.size);
  return [...originals, ...largestFirst.filter((file) => !names.has(nameOf(file)) && names.add(nameOf(file)))];
}

/** The transcripts that the index knows of, and how much of each it has read. */
export class Catalog {
  readonly db: Database;
  /** Rises when files come, go or change. */
  revision = 0;
  private readonly entries = new Map<string, Entry>();
  private nextId = 1;

  constructor(db: Database) {
    this.db = db;
    for (const facts of db.prepare<[], string>('SELECT facts FROM files ORDER BY id').pluck().iterate()) {
      const entry: Entry = JSON.parse(facts);
      this.entries.set(entry.path, entry);
      this.nextId = entry.id + 1;
    }
  }

  all(): Entry[] {
    return [...this.entries.values()];
  }

  /** False once its file has gone, or has been written anew. */
  has(entry: Entry): boolean {
    return this.entries.get(entry.path) === entry;
  }

  save(entry: Entry): void {
    this.db.prepare('REPLACE INTO files VALUES (?, ?)').run(entry.id, JSON.stringify(entry));
  }

  /** Catches up with the disk, reading only the ends of the files that have changed. */
  refresh(sources: Sources, onProgress: (fraction: number) => void): void {
    const files = findFiles(sources);
    const paths = new Set(files.map((file) => file.path));
    const changed = files.filter(({ path, size, modified }) => {
      const known = this.entries.get(path);
      return known?.size !== size || known.modified !== modified;
    });
    this.db.transaction(() => {
      for (const entry of this.all()) if (!paths.has(entry.path)) this.forget(entry);
      for (const [index, file] of changed.entries()) {
        onProgress(index / changed.length);
        this.update(file);
      }
    })();
  }

  /** If the file is still there, the next refresh starts on it afresh. */
  forget(entry: Entry): void {
    this.revision++;
    this.entries.delete(entry.path);
    this.db.transaction(() => {
      for (const sql of [
        'DELETE FROM words WHERE rowid IN (SELECT id FROM lines WHERE file = ?)',
        'DELETE FROM lines WHERE file = ?',
        'DELETE FROM usage WHERE file = ?',
        'DELETE FROM files WHERE id = ?',
      ])
        this.db.prepare(sql).run(entry.id);
    })();
  }

  private update(file: TranscriptFile): void {
    const known = this.entries.get(file.path);
    try {
      const hasGrown = known && file.size > known.size && seamOf(file.path, known.size) === known.seam;
      const seam = seamOf(file.path, file.size);
      const summary = file.isSubagent ? null : summarize(file.path, Math.floor(Number(file.modified) / 1e6));
      if (known && !hasGrown) this.forget(known);
      const unread = { titles: {}, usage: { offset: 0, size: 0 }, text: { offset: 0, size: 0 } };
      const entry = Object.assign(hasGrown ? known : { id: this.nextId++, ...unread }, file, { seam, summary });
      this.entries.set(file.path, entry);
      this.revision++;
      this.save(entry);
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      if (known) this.forget(known);
    }
  }
}
