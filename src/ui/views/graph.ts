import type { TaskSummary } from '../../core/model.ts';
import { DIM, span } from '../../core/styled.ts';
import { excerpt } from '../../core/text.ts';
import type { GraphRefs } from '../../features/graph/operations.ts';
import type { Place } from '../../features/projects/place.ts';
import { Rereader } from '../kit/rereader.ts';
import { textSheet } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Host, View } from '../kit/view.ts';
import { GraphLog, type GraphRow } from './graph-log.ts';
import { commitDetails, DETAIL_ROWS, drawCommit, isMatch, type Labels, labelsByCommit } from './graph-rows.ts';

/** The next page is asked for this many rows before the last. */
const READ_AHEAD = 100;
/** How much further down the selected commit is looked for, once the branches have moved. */
const MAX_DRIFT = 1000;
const LANES_SHARE = 0.3;
const WHEEL_ROWS = 3;

export function graphView(host: Host, place: Place, openCommit: (commit: string) => unknown): View<'graph'> {
  const { client } = host;
  let refs: GraphRefs | undefined;
  let tasks: TaskSummary[] = [];
  let labels = new Map<string, Labels>();
  let log = new GraphLog([], null, async () => []);
  let [cursor, top, height] = [0, 0, 1];
  let query = '';
  let inputs = 0;

  const label = (): void => {
    labels = labelsByCommit(
      refs?.refs ?? [],
      tasks.filter(({ project }) => project === refs?.project),
    );
  };
  const git = new Rereader(host, async () => {
    const next = await client('graph refs', refs ? { project: refs.project } : place);
    if (String([next.trunk, next.tips]) !== String([refs?.trunk, refs?.tips])) await replaceLog(next);
    refs = next;
    label();
  });

  /** The cursor stays on its commit, or begins on that of the task at hand if the first page has it. */
  async function replaceLog({ project, tips, trunk, refs: all, currentBranch }: GraphRefs): Promise<void> {
    const next = new GraphLog(tips, trunk, (from, count) => client('graph commits', { project, from, count }));
    const own = all.find(({ kind, name }) => kind === 'branch' && name === currentBranch)?.commit;
    const isWanted = ({ commit }: GraphRow): boolean => commit.id === (log.rows[cursor]?.commit.id ?? own);
    const found = await next.find(0, isWanted, () => next.rows.length <= (refs ? cursor + MAX_DRIFT : 0));
    const index = found === -1 ? Math.max(0, Math.min(cursor, next.rows.length - 1)) : found;
    [log, cursor, top] = [next, index, top && top + index - cursor];
  }

  const moveTo = (index: number): void => {
    cursor = Math.max(0, Math.min(log.rows.length - 1, index));
    if (!log.isComplete && cursor + height + READ_AHEAD > log.rows.length) host.work('', () => log.more());
  };

  /** Goes to the next row that matches, wrapping round. Downward, it first reads on if `mayBeUnread`. */
  function jump(direction: 1 | -1, matches: (row: GraphRow) => boolean, none: string, mayBeUnread: boolean): void {
    const go = (): void => {
      const { rows } = log;
      const isNext = (row: GraphRow, index: number): boolean => (index - cursor) * direction > 0 && matches(row);
      const indexOf = (test: typeof isNext): number =>
        direction > 0 ? rows.findIndex(test) : rows.findLastIndex(test);
      const next = indexOf(isNext);
      const found = next === -1 ? indexOf(matches) : next;
      if (found === -1) host.flash(none);
      else moveTo(found);
      if (cursor < top || cursor >= top + height) top = cursor - Math.floor(height / 2);
    };
    const isHere = direction < 0 || !mayBeUnread || log.rows.some((row, index) => index > cursor && matches(row));
    if (isHere) go();
    else readUntil(matches, go);
  }

  /** Reads on without holding up keys. Any key calls it off. */
  function readUntil(matches: (row: GraphRow) => boolean, then: () => void): void {
    const begun = inputs;
    const readOn = async (): Promise<void> => {
      // Starts again if the branches move meanwhile.
      for (let read: GraphLog | undefined; read !== log; ) {
        read = log;
        await read.find(cursor + 1, matches, () => begun === inputs && read === log);
      }
      if (begun === inputs) then();
    };
    if (log.isComplete) then();
    else host.work('Reading history…', readOn);
  }

  const toMatch = (direction: 1 | -1): void => {
    const matches = ({ commit }: GraphRow): boolean => isMatch(commit, labels.get(commit.id), query);
    if (query) jump(direction, matches, `No commit matches "${excerpt(query, 40)}".`, true);
    else search();
  };
  const toTask = (direction: 1 | -1): void => {
    const hasTask = ({ commit }: GraphRow): boolean => !!labels.get(commit.id)?.tasks.length;
    const all = [...labels.values()].filter((own) => own.tasks.length).length;
    jump(direction, hasTask, 'No task has a branch yet.', log.rows.filter(hasTask).length < all);
  };
  const search = (): void => {
    const field = new TextField();
    const onSubmit = (): void => {
      query = field.text.trim().toLowerCase();
      host.showSheet(null);
      toMatch(1);
    };
    host.showSheet(
      textSheet(host, { title: 'Subject, author, hash, branch or task', field, verb: 'search', onSubmit }),
    );
  };
  const open = (): unknown => {
    const row = log.rows[cursor];
    return row && openCommit(row.commit.id);
  };

  return {
    name: 'graph',
    handlers: {
      open,
      search,
      nextMatch: () => toMatch(1),
      previousMatch: () => toMatch(-1),
      nextTask: () => toTask(1),
      previousTask: () => toTask(-1),
      down: () => moveTo(cursor + 1),
      up: () => moveTo(cursor - 1),
      pageDown: () => moveTo(cursor + height),
      pageUp: () => moveTo(cursor - height),
      first: () => moveTo(0),
      last: () =>
        readUntil(
          () => false,
          () => moveTo(Infinity),
        ),
      reload: git.now,
      close: () => host.close(),
    },

    async refresh() {
      [{ tasks }] = await Promise.all([client('overview', {}), git.refresh()]);
      label();
    },

    draw({ rows, columns }) {
      const selected = log.rows[cursor]?.commit;
      if (!refs) return { lines: [] };
      if (!selected)
        return { lines: [[], [span(` ${refs.project} has no commits yet. Make one to see it here.`, DIM)]] };
      // Covered by a sheet, it keeps its place.
      if (rows <= DETAIL_ROWS) return { lines: [] };
      height = rows - DETAIL_ROWS;
      top = Math.max(0, cursor - height + 1, Math.min(top, cursor, log.rows.length - height));
      const shown = log.rows.slice(top, top + height);
      const widest = Math.max(...shown.map(({ lanes }) => lanes.length));
      const look = { columns, query, lanesWidth: Math.min(widest, Math.max(3, Math.floor(columns * LANES_SHARE))) };
      const lines = Array.from({ length: height }, (_, y) => {
        const row = shown[y];
        return row ? drawCommit(row, labels.get(row.commit.id), top + y === cursor, look) : [];
      });
      const title = `${refs.project}  ${cursor + 1}/${log.rows.length}${log.isComplete ? '' : '+'}`;
      return { lines: [...lines, ...commitDetails(selected, labels.get(selected.id), title, columns)] };
    },

    onInput: () => void inputs++,

    handle(event) {
      if (event.type === 'wheel') moveTo(cursor + event.step * WHEEL_ROWS);
      if (event.type !== 'click' || event.y < 0 || event.y >= height || !log.rows[top + event.y]) return;
      // The first click selects, the second opens.
      return top + event.y === cursor ? open() : moveTo(top + event.y);
    },

    dispose() {
      inputs++;
      git.stop();
    },
  };
}
