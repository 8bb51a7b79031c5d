import { join } from 'node:path';
import type { Scope } from '../../core/diff.ts';
import { BoughError } from '../../core/errors.ts';
import type { TaskSummary } from '../../core/model.ts';
import { DIM, fit, type Line, span } from '../../core/styled.ts';
import type { Place } from '../../features/projects/place.ts';
import { openInEditor } from '../kit/editor.ts';
import type { Host, View } from '../kit/view.ts';
import { taskItem } from './agents.ts';
import { deleteComment, listComments, sendComments, writeComment } from './review/comments.ts';
import { drawList, emptyLines, listWidth, paneTitle, summaryLine } from './review/draw.ts';
import { commit, discard, markAllViewed, stageAll, toggleStaged, toggleViewed } from './review/edits.ts';
import { askQuery, chooseFile, chooseScope, requirePane, toHunk, toMatch } from './review/moves.ts';
import { type FileItem, Session } from './review/session.ts';
import { taskHandlers } from './task-actions.ts';

const CONTEXT_STEPS = [0, 1, 3, 6, 12, 25, 50, 100, Infinity];
const WHEEL_STEP = 3;
const HEAD_ROWS = 2;
const LOOK_DRAFT = 'review look';

export interface ReviewOptions {
  scope?: Partial<Scope>;
  task(): TaskSummary | undefined;
  onClose(): unknown;
}

export function reviewView(host: Host, place: Place, { scope = {}, task, onClose }: ReviewOptions): View<'review'> {
  const session = new Session(host, place, scope);
  const onTask = taskHandlers(
    host,
    () => taskItem(task() ?? noTask()),
    () => host.close(),
  );
  let [hasList, hasSyntax, inputs] = [true, false, 0];
  let [usualContext, usualScope] = [session.layout.context, {} as Partial<Scope>];
  let listed: FileItem[] = [];
  let size = { rows: 0, columns: 0 };

  const move = (step: number): void => session.pane?.moveTo(session.pane.cursor + step);
  const scroll = (pages: number): void =>
    session.pane?.scroll(Math.trunc(pages * Math.max(2, new Set(session.pane.shown).size - 1)));
  const setContext = (context: number): void => {
    session.layout = { ...session.layout, context };
  };
  const stepContext = (step: number): void => {
    setContext(CONTEXT_STEPS[CONTEXT_STEPS.indexOf(session.layout.context) + step] ?? session.layout.context);
  };
  const find = (step: 1 | -1, from?: number): Promise<void> => {
    const at = inputs;
    return toMatch(session, step, () => at === inputs, from);
  };

  return {
    name: 'review',
    handlers: {
      down: () => move(1),
      up: () => move(-1),
      first: () => move(-Infinity),
      last: () => move(Infinity),
      halfDown: () => scroll(0.5),
      halfUp: () => scroll(-0.5),
      pageDown: () => scroll(1),
      pageUp: () => scroll(-1),
      nextFile: () => session.showFile(session.index + 1),
      previousFile: () => session.showFile(session.index - 1),
      findFile: () => chooseFile(session),
      nextHunk: () => toHunk(session, 1),
      previousHunk: () => toHunk(session, -1),
      search: () => askQuery(session, () => find(1, (session.pane?.cursor ?? 0) - 1)),
      nextMatch: () => find(1),
      previousMatch: () => find(-1),
      scope: () => chooseScope(session),
      uncommitted() {
        if (session.scope.scope === 'uncommitted') return session.changeScope({ scope: 'all', ...usualScope });
        usualScope = session.scope;
        return session.changeScope({ scope: 'uncommitted' });
      },
      viewed: () => toggleViewed(session),
      allViewed: () => markAllViewed(session),
      select() {
        const pane = requirePane(session);
        pane.anchor = pane.anchor === null ? pane.cursor : null;
      },
      comment: () => writeComment(session),
      comments: () => listComments(session),
      send: () => sendComments(session),
      stage: () => toggleStaged(session, 'lines'),
      stageFile: () => toggleStaged(session, 'file'),
      stageAll: () => stageAll(session),
      unstageAll: () => stageAll(session, true),
      discard() {
        const { row, anchor } = requirePane(session);
        return row?.type === 'comment' && anchor === null
          ? deleteComment(session, row.comment)
          : discard(session, 'lines');
      },
      discardFile: () => discard(session, 'file'),
      commit: () => commit(session),
      undo: onTask.undo,
      reply: onTask.reply,
      land: onTask.land,
      jump: onTask.open,
      unfold: () => session.pane?.unfold(),
      moreContext: () => stepContext(1),
      lessContext: () => stepContext(-1),
      wholeFile() {
        const { context } = session.layout;
        if (context !== Infinity) usualContext = context;
        setContext(context === Infinity ? usualContext : Infinity);
      },
      split() {
        session.layout = { ...session.layout, isSplit: !session.layout.isSplit };
        return host.client('draft set', { name: LOOK_DRAFT, fields: { split: session.layout.isSplit ? 'yes' : '' } });
      },
      zoom() {
        hasList = !hasList;
      },
      async edit() {
        const { file, lineNumber } = requirePane(session);
        if (!file.to) throw new BoughError('It has been deleted.');
        await openInEditor(host, join(session.listing?.directory ?? '', file.name), lineNumber);
        await session.reload();
      },
      back() {
        if (session.pane && session.pane.anchor !== null) session.pane.anchor = null;
        else if (session.query) session.query = '';
        else return onClose();
      },
      close: onClose,
    },

    onInput() {
      inputs++;
      // Keys typed ahead act on the rows that they would have seen.
      session.pane?.arrange(session.layout);
    },

    async refresh() {
      if (!session.listing) session.layout.isSplit = !!(await host.client('draft get', { name: LOOK_DRAFT })).split;
      await session.start();
    },

    dispose() {
      session.stop();
      host.client('review close', session.place).catch(() => {});
    },

    draw(given) {
      size = given;
      const { pane, problem } = session;
      const rows = size.rows - HEAD_ROWS;
      const width = pane && !problem ? listWidth(size.columns, hasList) : 0;
      const columns = size.columns - (width && width + 1);
      pane?.arrange(session.layout);
      const diff =
        pane && !problem ? pane.draw({ rows, columns }, session.query, hasSyntax) : emptyLines(session, columns);
      // A grammar can take longer to load than all the rest, so the first frame goes without.
      if (pane && !hasSyntax) setTimeout(() => host.redraw(), 5);
      hasSyntax ||= !!pane;
      const list = width ? drawList(session, { rows, columns: width }) : [];
      listed = list.map(({ item }) => item);
      const beside = (left: Line, edge: string): Line => (width ? [...fit(left, width), span(edge, DIM)] : []);
      const body = Array.from({ length: rows }, (_, y) => [...beside(list[y]?.line ?? [], '│'), ...(diff[y] ?? [])]);
      const title = [...beside([span('─'.repeat(width), DIM)], '┬'), ...paneTitle(session, columns)];
      return { lines: [summaryLine(session, size.columns), title, ...body] };
    },

    handle(event) {
      if (event.type !== 'click' && event.type !== 'wheel') return;
      const { pane } = session;
      const isOnList = event.x < listWidth(size.columns, hasList);
      if (event.type === 'wheel')
        return isOnList ? session.showFile(session.index + event.step) : pane?.scroll(event.step * WHEEL_STEP);
      if (!event.y) return chooseScope(session);
      const [item, row] = [listed[event.y - HEAD_ROWS], pane?.shown[event.y - HEAD_ROWS]];
      if (isOnList) return item && session.showFile(session.files.items.findIndex(({ key }) => key === item.key));
      if (row === undefined) return;
      pane?.moveTo(row);
      return pane?.unfold();
    },
  };
}

function noTask(): never {
  throw new BoughError('This checkout belongs to no task.');
}
