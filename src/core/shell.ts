/** Quotes words so that `sh`, and tmux's own parser, read each back unchanged. */
export function shellWords(...words: string[]): string {
  return words.map((word) => (/^[\w@+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}
