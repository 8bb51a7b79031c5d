/** A query with no capital letter matches in any case. */
export function ignoresCase(query: string): boolean {
  return query === query.toLowerCase();
}

/** Finds each occurrence of what was typed, as plain text. */
export function literalPattern(query: string): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), ignoresCase(query) ? 'gi' : 'g');
}
