import { readFileSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { type StructuredPatchHunk, structuredPatch } from 'diff';
import { hasCode } from '../../../core/errors.ts';
import { isInside } from '../../../core/paths.ts';
import type { Passage } from '../../../core/requests.ts';

/** These keep the reading and comparing, which hold up the daemon, to a few milliseconds. */
const MAX_FILE_BYTES = 512 * 1024;
const MAX_EDIT_LINES = 300;

/** What an edit would do to the file as it is now. */
export function editPassages(cwd: string, path: string, old: string, next: string, isEverywhere: boolean): Passage[] {
  const before = textOf(resolve(cwd, path));
  if (before === '' && !old) return [diffOf(cwd, path, '', next)];
  if (before !== null && old && before.includes(old)) {
    const after = isEverywhere ? before.split(old).join(next) : before.replace(old, () => next);
    if (after.length <= MAX_FILE_BYTES + next.length) return [diffOf(cwd, path, before, after)];
  }
  const where = isEverywhere ? 'everywhere' : 'once';
  const text = `Only the text that is replaced ${where} is shown, not its place in the file.`;
  return [{ type: 'note', text }, diffOf(cwd, path, `${old}\n`, `${next}\n`)];
}

export function writePassages(cwd: string, path: string, content: string): Passage[] {
  const before = textOf(resolve(cwd, path));
  const note: Passage = { type: 'note', text: 'This replaces a file that is too large to compare, or is not text.' };
  return [...(before === null ? [note] : []), diffOf(cwd, path, before ?? '', content)];
}

/** Empty for a file that does not exist; null for one that cannot be compared. */
function textOf(file: string): string | null {
  try {
    const stat = statSync(file);
    const text = stat.isFile() && stat.size <= MAX_FILE_BYTES ? readFileSync(file, 'utf8') : null;
    return text?.includes('\0') ? null : text;
  } catch (error) {
    return hasCode(error, 'ENOENT') ? '' : null;
  }
}

export function diffOf(cwd: string, path: string, before: string, after: string): Passage {
  const compared = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_EDIT_LINES });
  return diffFrom(cwd, path, compared?.hunks ?? [replacement(before, after)]);
}

export function diffFrom(cwd: string, path: string, hunks: StructuredPatchHunk[]): Passage {
  const file = resolve(cwd, path);
  const patch = hunks
    .map(
      (hunk) =>
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join('\n')}\n`,
    )
    .join('');
  return { type: 'diff', path: isInside(file, cwd) ? relative(cwd, file) : file, patch };
}

/** One hunk, from the first line that differs to the last. */
function replacement(before: string, after: string): StructuredPatchHunk {
  const [old = [], next = []] = [before, after].map((text) => (text ? text.replace(/\n$/, '').split('\n') : []));
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const removed = old.slice(head, old.length - tail).map((line) => `-${line}`);
  const added = next.slice(head, next.length - tail).map((line) => `+${line}`);
  const start = head + 1;
  return {
    oldStart: start,
    oldLines: removed.length,
    newStart: start,
    newLines: added.length,
    lines: [...removed, ...added],
  };
}
