import { CONFLICT_MARKS, markStyle } from '../../core/marks.ts';
import type { Terminal } from '../../core/operation.ts';
import { BOLD, DIM, type Line, type Span, span, toAnsi } from '../../core/styled.ts';
import { displayable, excerpt, someOf } from '../../core/text.ts';
import { landingOrder } from './order.ts';
import type { Conflict } from './trials.ts';

export interface ConflictEntry extends Conflict {
  project: string;
  /** Of `tasks`, in the same order. */
  titles: string[];
}

const MAX_LISTED_FILES = 20;

/** A name with anything unusual in it is quoted, so that it stays on one line and can be told from another. */
export function fileLabel(file: string): string {
  if (displayable(file) === file && !/[",]|^\s|\s$/.test(file)) return file;
  const spelled = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return JSON.stringify(file).replace(/[\p{C}\u2028\u2029]/gu, spelled);
}

export function conflictSpan({ base }: Conflict): Span {
  const mark = base ? CONFLICT_MARKS.base : CONFLICT_MARKS.siblings;
  return span(mark.glyph, markStyle(mark));
}

function nameOf({ tasks, titles }: ConflictEntry, index: number): string {
  return `task ${tasks[index]} (${excerpt(titles[index] ?? '', 40)})`;
}

/** The other side of a conflict, as one of its tasks sees it. */
export function rivalOf(entry: ConflictEntry, task: number): string {
  return entry.base ?? nameOf(entry, entry.tasks[0] === task ? 1 : 0);
}

function adviceOn(entries: ConflictEntry[]): string {
  const ids = [...new Set(entries.flatMap(({ tasks }) => tasks))].sort((a, b) => a - b);
  const { clean, afterRebase } = landingOrder(ids, entries);
  const rest = `${afterRebase.join(', ')} after a rebase (bough warn ${afterRebase[0]} asks its agent)`;
  return `Suggested order: ${clean.length ? `${clean.join(', ')}, then ` : ''}${rest}.`;
}

export function conflictList(entries: ConflictEntry[], terminal: Terminal): string {
  const linesOf = (entry: ConflictEntry): Line[] => {
    const rest = entry.files.length - MAX_LISTED_FILES;
    return [
      [conflictSpan(entry), span(` ${nameOf(entry, 0)} with ${entry.base ?? nameOf(entry, 1)}`)],
      ...entry.files.slice(0, MAX_LISTED_FILES).map((file) => [span(`    ${fileLabel(file)}`)]),
      ...(rest > 0 ? [[span(`    and ${rest} more`, DIM)]] : []),
    ];
  };
  const sections = [...new Set(entries.map(({ project }) => project))].map((project) => {
    const own = entries.filter((entry) => entry.project === project);
    const lines = [[span(project, BOLD)], ...own.flatMap(linesOf), [span(adviceOn(own))]];
    return lines.map((line) => toAnsi(line, terminal)).join('\n');
  });
  return sections.join('\n\n') || 'No conflicts.';
}

/** What a task's agent is told. */
export function warningFor(task: number, entries: ConflictEntry[]): string {
  const filesOf = ({ files }: ConflictEntry): string => someOf(files.map(fileLabel), MAX_LISTED_FILES) || 'a directory';
  const withBase = entries
    .filter(({ base }) => base)
    .map(
      (entry) =>
        `Your work conflicts with ${entry.base} in: ${filesOf(entry)}.\n` +
        `Commit what you have, rebase onto ${entry.base}, and resolve the conflicts so that both sides' changes are kept.`,
    );
  const overlaps = entries.filter(({ base }) => !base).map((entry) => `- ${rivalOf(entry, task)}: ${filesOf(entry)}`);
  const withSiblings = [
    'Your work conflicts with that of other tasks, which have not landed yet:',
    ...overlaps,
    'Leave their branches and worktrees alone. Where you can, keep your changes to these files small or put them elsewhere.',
  ];
  const parts = [...withBase, ...(overlaps.length ? [withSiblings.join('\n')] : [])];
  return [...parts, `To check again, run: bough conflicts ${task}`].join('\n\n');
}
