import { ignoresCase, literalPattern } from '../../core/search.ts';
import { type Git, gitError, RAW, type RawPath, readable } from '../../drivers/git/git.ts';
import { readContent } from './content.ts';

export interface TextMatch {
  path: RawPath;
  /** From 1. Null when the match is past the part of the file that is read. */
  line: number | null;
  /** The line's text around the match. */
  text: string;
}

export interface TextSearch {
  matches: TextMatch[];
  /** False if there are more. */
  isComplete: boolean;
}

const MAX_MATCHES = 500;
const MAX_PER_FILE = 100;
const MAX_LISTING_BYTES = 16_000;
const MAX_PATHSPECS = 2000;
const LEAD = 200;
const SNIPPET_LENGTH = 500;

interface Found {
  paths: RawPath[];
  isComplete: boolean;
}

/**
 * git names the files only, since one line of a minified file could be megabytes. With `--untracked` it walks the
 * directories and follows no link, where by the index it would read through a folder that has become one.
 */
async function grep(git: Git, query: string, scope: string[], signal: AbortSignal): Promise<Found> {
  const settings = ['--no-color', '--no-textconv', '--no-recurse-submodules', ...(ignoresCase(query) ? ['-i'] : [])];
  const args = ['--literal-pathspecs', 'grep', '--untracked', '-lzIF', ...settings, '-e', query, ...scope];
  const result = await git.attempt(args, { ...RAW, signal, enoughBytes: MAX_LISTING_BYTES });
  if (result.exitCode > 1) throw gitError(result);
  return { paths: result.stdout.split('\0').slice(0, -1), isComplete: result.stdout.length < MAX_LISTING_BYTES };
}

/** The walk passes over files that are tracked though a pattern ignores them. */
async function grepIgnoredTracked(git: Git, query: string, signal: AbortSignal): Promise<Found> {
  const paths = await git.entries(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'], {
    ...RAW,
    signal,
  });
  if (!paths.length) return { paths, isComplete: true };
  const scope = ['--no-exclude-standard', '--', ...paths.slice(0, MAX_PATHSPECS).map(readable)];
  const found = await grep(git, query, scope, signal);
  return { ...found, isComplete: found.isComplete && paths.length <= MAX_PATHSPECS };
}

function* linesMatching(text: string, pattern: RegExp): Generator<Omit<TextMatch, 'path'>> {
  let [line, start] = [1, 0];
  const endOfLine = (): number => text.indexOf('\n', start) + 1 || text.length + 1;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    for (; endOfLine() <= match.index; line++) start = endOfLine();
    const from = Math.max(start, match.index - LEAD);
    // A copy, because a slice would keep the whole file in memory.
    const snippet = Buffer.from(text.slice(from, Math.min(endOfLine() - 1, from + SNIPPET_LENGTH))).toString();
    yield { line, text: snippet.trim() };
    pattern.lastIndex = endOfLine();
  }
}

/** The lines of tracked and untracked files that hold `query`, in order of path. */
export async function searchText(git: Git, query: string, signal: AbortSignal): Promise<TextSearch> {
  const found = await Promise.all([grep(git, query, [], signal), grepIgnoredTracked(git, query, signal)]);
  const matches: TextMatch[] = [];
  let isComplete = found.every((part) => part.isComplete);
  for (const path of [...new Set(found.flatMap(({ paths }) => paths))].sort()) {
    if (signal.aborted || matches.length >= MAX_MATCHES) return { matches, isComplete: false };
    const content = await readContent(git.directory, path);
    if (content.kind !== 'text') continue;
    const before = matches.length;
    for (const match of linesMatching(content.text, literalPattern(query))) {
      if (matches.length - before === MAX_PER_FILE) {
        isComplete = false;
        break;
      }
      matches.push({ path, ...match });
    }
    if (content.isCut && matches.length === before) matches.push({ path, line: null, text: '' });
    else if (content.isCut) isComplete = false;
  }
  return { matches, isComplete };
}
