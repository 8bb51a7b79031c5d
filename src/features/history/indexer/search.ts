import type { SearchHit } from '../../../core/history.ts';
import { type Fields, recordOf, spokenIn } from '../../../drivers/agents/claude/transcript-record.ts';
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
/** How many of the latest lines are tried first for the first letters typed, which the index is slow to look up. */
const RECENT_LINES = 400;
const LATEST_FIRST = 'ORDER BY at DESC, offset DESC';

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
  // A character or two of ASCII narrow little down, while two of Chinese are a word.
  const short = terms.filter((term) => !trigramsOf(term).length && !(trigrams.length && /^[ -~]+$/.test(term)));
  const startingWith = db.prepare<[string, string], string>('SELECT term FROM trigrams WHERE term >= ? AND term <= ?');
  for (const term of short.slice(0, MAX_TRIGRAMS)) {
    const longer = startingWith.pluck().all(term, `${term}\u{10ffff}\u{10ffff}`);
    if (!longer.length) return null;
    parts.push(`(${longer.map(quoted).join(' OR ')})`);
  }
  return parts.join(' AND ');
}

function recordAt(file: string, offset: number): Fields {
  for (const line of linesFrom(file, offset)) return recordOf(line);
  return {};
}

/** The index only narrows the search down. The transcript has the last word, so a hit is never stale. */
function hitAt(entry: Entry, { offset, at }: Candidate, terms: string[]): SearchHit | null {
  try {
    const { role, text } = spokenIn(recordAt(entry.path, offset));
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
  if (!terms.length) return [];
  const entries = catalog.all().filter(({ sessionId }) => sessionId === (query.sessionId ?? sessionId));
  const listed = entries.filter(({ summary }) => summary && (query.includeSdk || query.sessionId || !summary.isSdk));
  const sessions = new Set(listed.map((entry) => entry.sessionId));
  const files = new Map(entries.filter((entry) => sessions.has(entry.sessionId)).map((entry) => [entry.id, entry]));
  const hitsAmong = (source: string, value: string | number): SearchHit[] => {
    const hits: SearchHit[] = [];
    const sql = `SELECT file, offset, at FROM ${source}`;
    for (const candidate of catalog.db.prepare<[string | number], Candidate>(sql).iterate(value)) {
      const entry = files.get(candidate.file);
      const hit = entry && hitAt(entry, candidate, terms);
      if (hit && hits.push(hit) >= query.limit) break;
    }
    return hits;
  };

  const isJustBegun = terms.every((term) => /^[ -~]{1,2}$/.test(term));
  const recent = isJustBegun ? hitsAmong(`lines ${LATEST_FIRST} LIMIT ?`, RECENT_LINES) : [];
  if (recent.length >= query.limit) return recent;
  const match = matchFor(catalog.db, terms);
  return match
    ? hitsAmong(`words JOIN lines ON lines.id = words.rowid WHERE words MATCH ? ${LATEST_FIRST}`, match)
    : [];
}
