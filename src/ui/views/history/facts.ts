import { abbreviateHome } from '../../../core/paths.ts';
import { type HistorySession, type Note, stateWords, versionLine } from '../../../core/sessions.ts';
import { BOLD, COLORS, DIM, type Line, span } from '../../../core/styled.ts';
import { ago, pad, plural } from '../../../core/text.ts';
import type { Result } from '../../../features/operations.ts';
import type { Host } from '../../kit/view.ts';
import { textLines } from '../inbox/content.ts';

const LABEL_WIDTH = 12;

function fact(label: string, value: string | Line): Line {
  return [span(`  ${pad(label, LABEL_WIDTH)}`, DIM), ...(typeof value === 'string' ? [span(value)] : value)];
}

function divergence(name: string, ahead: number | null, behind: number | null): string {
  if (ahead === null) return `${name}, which has been deleted`;
  return ahead || behind ? `${name}: ${ahead} ahead, ${behind} behind` : `${name}: level`;
}

export function gitLines(host: Host, session: HistorySession, checkout: Result<'sessions git'> | undefined): Line[] {
  const { repo, worktree, cwd } = session;
  const place = worktree
    ? [fact('Worktree', abbreviateHome(worktree)), fact('Belongs to', abbreviateHome(repo))]
    : [fact('Directory', abbreviateHome(typeof checkout === 'object' ? repo : cwd))];
  if (!checkout) return [[], ...place];
  if (checkout === 'gone') return [[], ...place, [], [span('  That directory is gone.', { fg: COLORS.red })]];
  if (checkout === 'no repository') return [[], ...place, [], [span('  It is not in a git repository.')]];
  const { branch, operation, changed, untracked, files, upstream, base } = checkout;
  const state = [
    changed && `${plural(changed, 'file')} changed`,
    untracked && `${untracked} untracked`,
    operation && `a ${operation} in progress`,
  ].filter(Boolean);
  const before =
    session.branch && session.branch !== (branch ?? 'HEAD') ? `  the session was on ${session.branch}` : '';
  const rest = changed + untracked - files.length;
  return [
    [],
    ...place,
    fact('Branch', [span(branch ?? 'detached', BOLD), span(before, DIM)]),
    fact('Upstream', upstream ? divergence(upstream.name, upstream.ahead, upstream.behind) : 'none'),
    ...(base ? [fact('Base', divergence(base.name, base.ahead, base.behind))] : []),
    fact('Files', [span(state.join(', ') || 'clean', { fg: state.length ? COLORS.yellow : COLORS.green })]),
    ...(worktree
      ? [[], [span(`  Press ${host.keyFor('removeWorktree')} to move the worktree to the trash.`, DIM)]]
      : []),
    [],
    ...files.map(({ code, path }) => [span(`  ${code.replaceAll('.', ' ')} `, { fg: COLORS.yellow }), span(path)]),
    ...(rest ? [[span(`  and ${rest} more`, DIM)]] : []),
  ];
}

function noteLines({ status, text }: Note, keys: { status: string; note: string }, columns: number): Line[] {
  const body = text
    ? [...textLines(text, columns - LABEL_WIDTH - 3)]
    : [[span(`Press ${keys.note} to write one.`, DIM)]];
  return [
    fact('Status', status?.replaceAll('-', ' ') ?? [span(`Press ${keys.status} to set one.`, DIM)]),
    ...body.map((line, row) => fact(row ? '' : 'Note', line)),
    [],
  ];
}

export function notesLines(host: Host, session: HistorySession, columns: number): Line[] {
  const { note, taskNote, task, isBehind } = session;
  const keys = { status: host.keyFor('status'), note: host.keyFor('note') };
  const taskKeys = { status: host.keyFor('taskStatus'), note: host.keyFor('taskNote') };
  return [
    [],
    fact('Name', note.name ?? [span(`Press ${host.keyFor('rename')} to give it one.`, DIM)]),
    ...noteLines(note, keys, columns),
    ...(taskNote ? [fact(`Task ${task}`, taskNote.name ?? ''), ...noteLines(taskNote, taskKeys, columns)] : []),
    fact('Session', session.id),
    fact('State', stateWords(session)),
    fact('Started', ago(session.startedAt)),
    fact('Last active', ago(session.updatedAt)),
    fact('Version', [...versionLine(session), span(isBehind ? '  a newer one has run here' : '', DIM)]),
    fact('Transcript', session.file ? abbreviateHome(session.file) : 'none'),
  ];
}
