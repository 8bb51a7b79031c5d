import { join } from 'node:path';
import { type FileChange, type Section, statusOf } from '../../../core/diff.ts';
import { changesLine } from '../../../core/marks.ts';
import { BOLD, COLORS, DIM, fit, joined, type Line, type Style, span, spread } from '../../../core/styled.ts';
import { codeLine, plural, widthOf, wrap } from '../../../core/text.ts';
import { cursorBar } from '../../kit/list.ts';
import type { Size } from '../../kit/view.ts';
import type { FileItem, Session } from './session.ts';

const SECTION_TITLES: Record<Section, string> = {
  changes: '',
  staged: 'Staged',
  unstaged: 'Unstaged',
  untracked: 'Untracked',
  viewed: 'Viewed',
};
const STATUS_COLORS = { A: COLORS.green, D: COLORS.red, M: COLORS.yellow, R: COLORS.cyan, U: COLORS.magenta };
const MIN_COLUMNS_FOR_LIST = 70;

export function listWidth(columns: number, hasList: boolean): number {
  return hasList && columns >= MIN_COLUMNS_FOR_LIST ? Math.min(42, Math.max(24, Math.floor(columns * 0.26))) : 0;
}

const directoryOf = ({ name }: FileChange): string => name.slice(0, name.lastIndexOf('/') + 1);

/** The end of a path says the most. */
function pathSpan(path: string, width: number, style: Style): Line {
  const characters = [...codeLine(path)];
  let cut = 0;
  while (cut < characters.length && widthOf(characters.slice(cut).join('')) > width - (cut ? 1 : 0)) cut++;
  return [span(`${cut ? '…' : ''}${characters.slice(cut).join('')}`, style)];
}

function linkOf({ listing }: Session, file: FileChange): Style {
  return listing && file.to ? { link: join(listing.directory, file.name) } : {};
}

function countsOf(files: FileChange[]): Line {
  const sum = (side: 'added' | 'removed'): number =>
    files.reduce((total, { counts }) => total + (counts?.[side] ?? 0), 0);
  return changesLine({ files: files.length, added: sum('added'), removed: sum('removed') });
}

function fileLine(session: Session, item: FileItem, width: number): Line {
  const { file } = item;
  const [isCurrent, isViewed, status] = [item === session.files.current, file.viewed === 'yes', statusOf(file)];
  const comments = session.listing?.comments.filter(({ path }) => path === file.path) ?? [];
  const commentStyle = comments.every(({ isSent }) => isSent) ? DIM : { fg: COLORS.yellow };
  const name = codeLine(file.name.slice(directoryOf(file).length));
  const left = [
    cursorBar(isCurrent),
    isViewed ? span('✓ ', { fg: COLORS.green }) : span(`${status} `, { fg: STATUS_COLORS[status] }),
    span(name, { ...(isCurrent ? BOLD : isViewed ? DIM : {}), ...linkOf(session, file) }),
  ];
  const right = joined([
    comments.length ? [span(`¶${comments.length}`, commentStyle)] : [],
    file.viewed === 'changed' ? [span('↻', { fg: COLORS.cyan })] : [],
    isViewed ? [] : countsOf([file]),
  ]);
  return spread(left, right, width - 1);
}

export function drawList(session: Session, { rows, columns }: Size): { item: FileItem; line: Line }[] {
  const { items } = session.files;
  const before = new Map(items.map((item, index) => [item, items[index - 1]?.file]));
  const headingsOf = (item: FileItem): (() => Line)[] => {
    const [{ file }, previous] = [item, before.get(item)];
    const isNewSection = file.section !== previous?.section;
    const isNewDirectory = directoryOf(file) !== (previous && !isNewSection ? directoryOf(previous) : '');
    const count = (): number => items.filter((other) => other.file.section === file.section).length;
    const title = (): Line => [span(` ${SECTION_TITLES[file.section]}`, BOLD), span(` ${count()}`, DIM)];
    return [
      ...(isNewSection && previous ? [(): Line => []] : []),
      ...(isNewSection && SECTION_TITLES[file.section] ? [title] : []),
      ...(isNewDirectory
        ? [(): Line => [span(' '), ...pathSpan(directoryOf(file), columns - 2, { fg: COLORS.blue })]]
        : []),
    ];
  };
  return session.files.window(
    rows,
    (item) => headingsOf(item).length + 1,
    (item) => [...headingsOf(item).map((draw) => draw()), fileLine(session, item, columns)],
  );
}

export function summaryLine(session: Session, columns: number): Line {
  const { listing, host } = session;
  if (!listing) return [];
  const open = listing.files.filter(({ section }) => section !== 'viewed');
  const viewed = listing.files.filter((file) => file.viewed === 'yes').length;
  const unsent = listing.comments.filter(({ isSent }) => !isSent).length;
  const files = viewed ? `${viewed}/${listing.files.length} viewed` : plural(listing.files.length, 'file');
  const left = joined([[span(` ${listing.title}`, BOLD)], [span(files, DIM)], countsOf(open)], '  ');
  const reminder = `${plural(unsent, 'unsent comment')}: ${host.keyFor('send')} sends `;
  const stageKeys = `${host.keyFor('stage')} hunk  ${host.keyFor('stageFile')} file  ${host.keyFor('commit')} commit `;
  const hint = listing.scope.scope === 'uncommitted' ? [span(`stage: ${stageKeys}`, DIM)] : [];
  return spread(left, unsent ? [span(reminder, { fg: COLORS.yellow })] : hint, columns);
}

export function paneTitle(session: Session, columns: number): Line {
  const { pane, files, layout } = session;
  if (!pane) return [span('─'.repeat(columns), DIM)];
  const file = files.current?.file ?? pane.file;
  const facts = [
    file.viewed === 'changed' && session.scope.scope === 'unseen' && 'new since viewed',
    layout.context === Infinity && 'whole file',
    session.query && `/${session.query.slice(0, 20)}`,
    `${session.index + 1}/${files.items.length}`,
  ];
  const right = span(` ${facts.filter(Boolean).join(' · ')} ─`, DIM);
  const name = pathSpan(pane.file.name, columns - widthOf(right.text) - 4, { ...BOLD, ...linkOf(session, pane.file) });
  const gap = columns - widthOf(right.text) - widthOf(name[0]?.text ?? '') - 3;
  return fit([span('─ ', DIM), ...name, span(` ${'─'.repeat(Math.max(0, gap))}`, DIM), right], columns);
}

export function emptyLines({ problem, listing, host }: Session, columns: number): Line[] {
  const nothing = `Nothing has changed here. Press ${host.keyFor('scope')} to compare something else.`;
  const style = problem ? { fg: COLORS.red } : DIM;
  return [[], ...wrap(problem ?? (listing ? nothing : ''), columns - 2).map((text) => [span(` ${text}`, style)])];
}
