import { mayBe, recordOf, SPOKEN_TYPES, spokenIn, timeOf } from '../../../drivers/agents/claude/transcript-record.ts';
import { linesFrom } from '../../../drivers/lines.ts';
import { type Catalog, type Entry, isUnreadable } from './catalog.ts';

/** A question waits for at most one slice. */
const SLICE_MS = 80;

/** Lower case, with every character where it was. Of all letters only İ grows, and only Σ looks at its neighbours. */
export function folded(text: string): string {
  const lower = text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');
  // SQLite would end the text at the first, and change the others.
  return lower.replaceAll('\0', ' ').replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}

/** Indexes the text of these files, the latest first, for a moment. */
export function indexSomeText(catalog: Catalog, entries: Entry[]): void {
  const { db } = catalog;
  const addLine = db.prepare('INSERT INTO lines (file, offset, at) VALUES (?, ?, ?)');
  const addWords = db.prepare('INSERT INTO words (rowid, text) VALUES (?, ?)');
  const deadline = performance.now() + SLICE_MS;

  const reachesEnd = (entry: Entry): boolean => {
    for (const line of linesFrom(entry.path, entry.text.offset)) {
      if (line.end > entry.size) break;
      entry.text.offset = line.end;
      const record = mayBe(line, SPOKEN_TYPES) ? recordOf(line) : {};
      const { text } = spokenIn(record);
      // With the padding, every character starts a trigram, by which a shorter word can be found.
      if (text) addWords.run(addLine.run(entry.id, line.offset, timeOf(record)).lastInsertRowid, `${folded(text)}  `);
      if (performance.now() > deadline) return false;
    }
    entry.text.size = entry.size;
    return true;
  };

  db.transaction(() => {
    for (const entry of entries.toSorted((a, b) => Number(b.modified) - Number(a.modified))) {
      try {
        const isDone = reachesEnd(entry);
        catalog.save(entry);
        if (!isDone) return;
      } catch (error) {
        if (!isUnreadable(error)) throw error;
        catalog.forget(entry);
      }
    }
  })();
}
