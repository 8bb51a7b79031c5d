import type { SearchHit } from '../../core/history.ts';
import type { Terminal } from '../../core/operation.ts';
import {
  type HistorySession,
  type Note,
  placeOf,
  snippetLine,
  stateMark,
  stateWords,
  statusBadge,
  versionLine,
} from '../../core/sessions.ts';
import { BOLD, DIM, joined, type Line, span, table, toAnsi } from '../../core/styled.ts';
import { age, excerpt, printable } from '../../core/text.ts';

const SHORT_ID = 8;

export function formatSessions(sessions: HistorySession[], terminal: Terminal): string {
  const rows = sessions.map((session): Line[] => [
    [stateMark(session), span(` ${session.id.slice(0, SHORT_ID)}`, DIM)],
    joined([[span(excerpt(session.title, 60), BOLD)], statusBadge(session)]),
    [span(placeOf(session))],
    [span(stateWords(session), DIM)],
    [span(age(Date.now() - session.updatedAt), DIM)],
    versionLine(session),
  ]);
  return table(rows, terminal) || 'No sessions. They appear here once you have used Claude Code.';
}

export function formatHits(hits: (SearchHit & { title: string })[], terminal: Terminal): string {
  const lines = hits.flatMap(({ sessionId, title, role, at, snippet }): Line[] => [
    [
      span(`${sessionId.slice(0, SHORT_ID)}  `, DIM),
      span(title, BOLD),
      span(`  ${role}, ${age(Date.now() - at)}`, DIM),
    ],
    [span('  '), ...snippetLine(snippet)],
  ]);
  return lines.map((line) => toAnsi(line, terminal)).join('\n') || 'No session holds that.';
}

export function formatNote({ name, status, text }: Note): string {
  const lines = [name && `Name: ${name}`, status && `Status: ${status}`, text.trimEnd()];
  return printable(lines.filter(Boolean).join('\n')) || 'It has no note.';
}
