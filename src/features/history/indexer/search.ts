import type { SearchHit } from '../../../core/history.ts';
import { recordOf, spokenIn } from '../../../drivers/agents/claude/transcript-record.ts';
import type { Database } from '../../../drivers/db/sqlite.ts';
import { linesFrom } from '../../../drivers/lines.ts';
import { type Catalog, type Entry, isUnreadable } from './catalog.ts';
import type { SearchQuery } from './protocol.ts';
import { snippetOf } from './snippet.ts';
import { folded } from './text.ts';

interface Candidate {
  file: number;
  offset: number;
  at: number;
}

/** More would narrow the candidates little, and each costs a pass over the lines that have it. */
const MAX_TRIGRAMS = 24;

/** Words, and phrases in double quotes. A quote anywhere else is a character like any other. */
export function termsOf(query: string): string[] {
  const matches = folded(query).matchAll(/"([^"]*[^"\s][^"]*)"(?=\s|$)|\S+/g);
  return [...new Set([...matches].map(([word, phrase]) => phrase ?? word))];
}

function trigramsOf(term: string): string[] {
  const characters = [...term];
  return characters.slice(2).map((_, index) => characters.slice(index, index + 3).join(''));
}

function quoted(trigram: string): string {
  return `"${trigram.replaceAll('"', '""')}"`;
}

/** An FTS5 query for the lines that may hold all the terms. Null if none can. */
function matchFor(db: Database, terms: string[]): string | null {
  const trigrams = [...new Set(terms.flatMap(trigramsOf))];
  const step = Math.ceil(trigrams.length / MAX_TRIGRAMS);
  const parts = trigrams.filter((_, index) => index % step === 0).map(quoted);
  // A letter or two of English narrow nothing down, while two of Chinese are a word.
  const short = terms.filter((term) => !trigramsOf(term).length && !(trigrams.length && /^\w+$/.test(term)));
  const startingWith = db.prepare<[string, string], string>('SELECT term FROM trigrams WHERE term >= ? AND term <= ?');
  for (const term of short.slice(0, MAX_TRIGRAMS)) {
    const longer = startingWith.pluck().all(term, `${term}\u{10ffff}\u{10ffff}`);
    if (!longer.length) return null;
    parts.push(`(${longer.map(quoted).join(' OR ')})`);
  }
  return parts.join(' AND ');
}

/** The index only narrows the search down. The transcript has the last word, so a hit is never stale. */
function hitAt(entry: Entry, { offset, at }: Candidate, terms: string[]): SearchHit | null {
  try {
    const [line] = linesFrom(entry.path, offset);
    const { role, text } = spokenIn(line ? recordOf(line) : {});
    const lower = folded(text);
    if (!terms.every((term) => lower.includes(term))) return null;
    return { sessionId: entry.sessionId, file: entry.path, offset, role, snippet: snippetOf(text, terms), at };
  } catch (error) {
    if (isUnreadable(error)) return null;
    throw error;
  }
}

/** The latest lines that hold every term of the query. */
export function search(catalog: Catalog, query: SearchQuery): SearchHit[] {
  const terms = termsOf(query.text);
  const match = matchFor(catalog.db, terms);
  if (!match) return [];
  const entries = catalog.all().filter(({ sessionId }) => sessionId === (query.sessionId ?? sessionId));
  const listed = entries.filter(({ summary }) => summary && (query.includeSdk || query.sessionId || !summary.isSdk));
  const sessions = new Set(listed.map((entry) => entry.sessionId));
  const files = new Map(entries.filter((entry) => sessions.has(entry.sessionId)).map((entry) => [entry.id, entry]));
  const candidates = catalog.db.prepare<[string], Candidate>(
    `SELECT file, offset, at FROM words JOIN lines ON lines.id = words.rowid
     WHERE words MATCH ? ORDER BY at DESC, offset DESC`,
  );
  const hits: SearchHit[] = [];
  for (const candidate of candidates.iterate(match)) {
    const entry = files.get(candidate.file);
    const hit = entry && hitAt(entry, candidate, terms);
    if (hit && hits.push(hit) >= query.limit) break;
  }
  return hits;
}
