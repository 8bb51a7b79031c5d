import type { SearchHit } from '../../../core/history.ts';
import { abbreviateHome } from '../../../core/paths.ts';
import {
  type HistorySession,
  placeOf,
  snippetLine,
  stateMark,
  statusBadge,
  versionLine,
} from '../../../core/sessions.ts';
import { BOLD, COLORS, DIM, joined, type Line, span, spread } from '../../../core/styled.ts';
import { age, excerpt, truncate } from '../../../core/text.ts';
import { cursorBar } from '../../kit/list.ts';

export interface Item {
  key: string;
  session: HistorySession;
  hit?: SearchHit;
  /** The first of its group carries the group's heading. */
  startsGroup?: boolean;
}

/** Repositories by their latest session, and within each its worktrees likewise. */
export function groupedItems(sessions: HistorySession[]): Item[] {
  const repos = new Map<string, Map<string | null, HistorySession[]>>();
  for (const session of sessions) {
    const worktrees = repos.get(session.repo) ?? new Map<string | null, HistorySession[]>();
    const group = worktrees.get(session.worktree) ?? [];
    group.push(session);
    repos.set(session.repo, worktrees.set(session.worktree, group));
  }
  return [...repos.values()]
    .flatMap((worktrees) => [...worktrees.values()])
    .flatMap((group) => group.map((session, index) => ({ key: session.id, session, startsGroup: !index })));
}

/** Sessions whose name, place or note holds every word, then the lines that do. */
export function foundItems(sessions: HistorySession[], query: string, hits: SearchHit[]): Item[] {
  const words = query.toLowerCase().replaceAll('"', ' ').split(/\s+/);
  const named = sessions.filter((session) => {
    const { title, branch, note, taskNote } = session;
    const text = [title, placeOf(session), branch, note.status, note.text, taskNote?.text].join(' ').toLowerCase();
    return words.every((word) => text.includes(word)) || session.id.startsWith(query.trim().padEnd(4));
  });
  const byId = new Map(sessions.map((session) => [session.id, session]));
  return [
    ...groupedItems(named),
    ...hits.flatMap((hit) => {
      const session = byId.get(hit.sessionId);
      return session ? [{ key: `${hit.file} ${hit.offset}`, session, hit }] : [];
    }),
  ];
}

export function heightOf({ startsGroup }: Item): number {
  return startsGroup ? 3 : 2;
}

const ROLES: Record<SearchHit['role'], string> = { user: 'you', assistant: 'Claude', tool: 'tool' };
const SNIPPET_LEAD = 20;

function hitLine({ role, snippet }: SearchHit): Line {
  const [lead, ...rest] = snippetLine(snippet);
  const characters = [...(lead?.text ?? '')];
  const isCut = rest.length && characters.length > SNIPPET_LEAD;
  return [
    span(`${ROLES[role]}: `, DIM),
    span(isCut ? `…${characters.slice(-SNIPPET_LEAD).join('')}` : characters.join('')),
    ...rest,
  ];
}

function tagsOf({ state, background, task, isSdk }: HistorySession): Line {
  const color = state === 'live' ? { fg: COLORS.green } : state === 'died' ? { fg: COLORS.red } : DIM;
  const tags = [task && `task ${task}`, background && 'background', isSdk && 'sdk'].filter(Boolean).join('  ');
  return joined([tags ? [span(tags, DIM)] : [], [span(state.padStart(5), color)]], '  ');
}

export function itemLines({ session, hit, startsGroup }: Item, isSelected: boolean, columns: number): Line[] {
  const { title, note, lastPrompt, branch, repo, worktree, updatedAt } = session;
  const bar = cursorBar(isSelected);
  const path = truncate(abbreviateHome(worktree ?? repo), Math.floor(columns / 2));
  const heading = spread(
    [span(` ${placeOf(session)}`, { ...BOLD, fg: COLORS.blue })],
    [span(`${path} `, DIM)],
    columns,
  );
  const name = joined([[stateMark(session)], [span(title, { bold: isSelected })], statusBadge(session)]);
  const when = span(`${age(Date.now() - (hit?.at || updatedAt)).padStart(5)} `, DIM);
  const first = spread(
    [bar, ...name],
    [...(hit ? [span(truncate(placeOf(session), 30), DIM)] : tagsOf(session)), when],
    columns,
  );
  const words = note.text ? span(`✎ ${excerpt(note.text, 200)}`, { fg: COLORS.cyan }) : span(lastPrompt, DIM);
  const facts = joined([branch ? [span(truncate(branch, 24), DIM)] : [], versionLine(session)], '  ');
  const second = hit
    ? spread([bar, span('  '), ...hitLine(hit)], [], columns)
    : spread([bar, span('  '), words], [...facts, span(' ')], columns);
  return [...(startsGroup ? [heading] : []), first, second];
}
