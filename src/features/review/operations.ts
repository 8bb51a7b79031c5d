import { relative, resolve } from 'node:path';
import { z } from 'zod';
import { type Change, type CommentSummary, placeOfComment, statusOf } from '../../core/diff.ts';
import { BoughError } from '../../core/errors.ts';
import { changesLine } from '../../core/marks.ts';
import type { Terminal } from '../../core/operation.ts';
import { isInside } from '../../core/paths.ts';
import { BOLD, COLORS, DIM, type Style, span, table, toAnsi } from '../../core/styled.ts';
import { codeLine, excerpt, plural, someOf } from '../../core/text.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { isReadable, isUnread } from '../../drivers/git/blob-store.ts';
import { listChanges, patchOf, readBlob } from '../../drivers/git/diff.ts';
import { readable, toRaw } from '../../drivers/git/git.ts';
import { alsoReading } from '../../drivers/git/objects.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { storeOf, takeSnapshot } from '../snapshots/snapshots.ts';
import { resolveTask, type Task } from '../tasks/task.ts';
import { sortedByPath, workingChanges } from './changes.ts';
import { addComment, currentSide, editComment, listComments, placeComment, sendComments } from './comments.ts';
import { flagsFor, headOf, listScope, scopeInput, scopeOf } from './scopes.ts';
import { placeInput, resolveSubject, type Subject } from './subject.ts';

interface DiffResult {
  files: { path: string; oldPath: string | null; status: string; added: number | null; removed: number | null }[];
  /** Null with `--stat`. */
  patch: string | null;
}

function summariseChange(change: Change): DiffResult['files'][number] {
  const { path, oldPath, counts } = change;
  const lines = counts ?? { added: null, removed: null };
  return { path: readable(path), oldPath: oldPath && readable(oldPath), status: statusOf(change), ...lines };
}

const PATCH_STYLES: Record<string, Style> = {
  '+': { fg: COLORS.green },
  '-': { fg: COLORS.red },
  '@': { fg: COLORS.cyan },
};

function diffText({ files, patch }: DiffResult, terminal: Terminal): string {
  if (patch === null) {
    const rows = files.map(({ path, status, added, removed }) => [
      [span(status, DIM)],
      [span(codeLine(path))],
      added === null ? [span('binary', DIM)] : changesLine({ files: 1, added, removed: removed ?? 0 }),
    ]);
    return table(rows, terminal);
  }
  if (!terminal.isTerminal) return patch.slice(0, -1);
  let isHeader = false;
  const paint = (line: string): string => {
    isHeader = line.startsWith('diff --git ') || (isHeader && !line.startsWith('@@'));
    const text = line.charAt(0) + codeLine(line.slice(1));
    return toAnsi([{ text, style: isHeader ? BOLD : PATCH_STYLES[line.charAt(0)] }], terminal);
  };
  return patch.slice(0, -1).split('\n').map(paint).join('\n');
}

function commentTable(comments: CommentSummary[], terminal: Terminal): string {
  if (!comments.length) return 'No comments. Write some with bough review.';
  const rows = comments.map((comment) => [
    [span(String(comment.id))],
    [span(placeOfComment(comment), { fg: COLORS.cyan })],
    [span([comment.isSent ? 'sent' : 'unsent', comment.hasChanged && 'changed'].filter(Boolean).join(', '), DIM)],
    [span(excerpt(comment.text, 400))],
  ]);
  return table(rows, terminal);
}

/** From another task's files to this one's. */
async function changesAgainst(app: App, { task, git }: Subject, other: Task): Promise<Change[]> {
  if (task?.projectId !== other.projectId) throw new BoughError('--against compares two tasks of one project.');
  const pair = [other, task];
  const snapshots = await Promise.all(pair.map((one) => takeSnapshot(app, one, { kind: 'manual', note: 'Compared' })));
  const reader = alsoReading(git, ...pair.map(({ id }) => storeOf(app, id).objects));
  return sortedByPath(
    await listChanges(reader, 'diff-tree', [...flagsFor('turn'), ...snapshots.map(({ commit }) => commit)]),
  );
}

const commentId = z.int().describe('From bough comment ls').meta({ value: 'id' });

export const reviewOperations = {
  diff: operation({
    summary: "Print a task's changes, by default all since its base",
    input: scopeInput.extend({
      against: fields.task.describe("Another task's files, in place of a scope"),
      stat: fields.flag('Only list the files'),
      context: z.int().min(0).default(3).describe('Lines around each change').meta({ value: 'count', short: 'U' }),
    }),
    positionals: ['task'],
    callers: 'anyone',
    readOnly: true,
    async run(app, input, call): Promise<DiffResult> {
      const subject = await resolveSubject(app, input, call.caller);
      const scope = scopeOf(input, input.against ? 'turn' : 'all');
      const other = input.against ? resolveTask(app, input.against, call.caller) : undefined;
      // A patch has no sections: staged and unstaged changes to a file are one.
      const changes: Change[] = other
        ? await changesAgainst(app, subject, other)
        : scope.scope === 'uncommitted'
          ? sortedByPath(await workingChanges(subject, await headOf(subject)))
          : (await listScope(app, subject, scope)).files.filter(({ section }) => section !== 'viewed');
      const files = changes.map(summariseChange);
      if (input.stat) return { files, patch: null };
      const sides = await subject.blobs.resolve(changes);
      const resolved = changes.map((change, index) => ({ ...change, to: sides[index] ?? null }));
      const isLeftOut = ({ from, to }: Change): boolean => isUnread(from) || isUnread(to);
      const leftOut = resolved.filter(isLeftOut).map(({ path }) => readable(path));
      if (leftOut.length) call.notice(`Left out, being over 8 MB or unreadable: ${someOf(leftOut, 10)}.`);
      const options = {
        stores: [...subject.blobs.stores, ...(other ? [storeOf(app, other.id).objects] : [])],
        flags: flagsFor(scope.scope),
        context: input.context,
      };
      const kept = resolved.filter((change) => !isLeftOut(change));
      return { files, patch: await patchOf(subject.git, kept, { ...options, isExact: !call.caller.size }) };
    },
    text: diffText,
  }),

  'comment ls': operation({
    summary: "List the comments on a task's changes",
    input: placeInput,
    positionals: ['task'],
    callers: 'anyone',
    readOnly: true,
    run: async (app, input, { caller }) => listComments(app, await resolveSubject(app, input, caller)),
    text: commentTable,
  }),

  'comment add': operation({
    summary: 'Comment on lines of a working file',
    input: placeInput.extend({
      lines: fields.name('As src/cart.ts:12, or src/cart.ts:12-20', 'path'),
      text: fields.text('The comment').refine((text) => !!text.trim(), 'must not be empty'),
    }),
    positionals: ['lines', 'text'],
    callers: 'person',
    async run(app, input, { caller }) {
      const subject = await resolveSubject(app, input, caller);
      const [, name = '', first, last = first] = /^(.+):(\d+)(?:-(\d+))?$/s.exec(input.lines) ?? [];
      if (!name) throw new BoughError('<lines>: expected a file and lines, as src/cart.ts:12-20.', 'usage');
      const [root, cwd] = [subject.git.directory, resolvedPath(caller.cwd)];
      const file = resolve(isInside(cwd, root) ? cwd : root, name);
      const path = toRaw(relative(root, file));
      const side = isInside(file, root) ? await currentSide(subject, path) : null;
      if (!side?.blob || !isReadable(side)) throw new BoughError(`There is no readable file ${name} in ${root}.`);
      const lines = readable(await readBlob(subject.blobs.reader, side.blob))
        .replace(/\n$/, '')
        .split('\n');
      const [start, end] = [Number(first), Number(last)];
      if (start < 1 || end < start || end > lines.length)
        throw new BoughError(`${name} has lines 1 to ${lines.length}.`);
      const quote = lines.slice(start - 1, end).map((line) => ` ${line}`);
      return placeComment(
        subject,
        addComment(app, subject, { path, blob: side.blob, start, end, quote, text: input.text }),
        side,
      );
    },
    text: ({ id }) => `That is comment ${id}; bough comment send sends it.`,
  }),

  'comment edit': operation({
    summary: 'Change the text of a comment, which makes it unsent',
    input: placeInput.extend({ id: commentId, text: fields.text('The comment') }),
    positionals: ['id', 'text'],
    callers: 'person',
    run: async (app, input, { caller }) =>
      editComment(app, await resolveSubject(app, input, caller), input.id, input.text),
  }),

  'comment rm': operation({
    summary: 'Delete a comment',
    input: placeInput.extend({ id: commentId }),
    positionals: ['id'],
    callers: 'person',
    run: async (app, input, { caller }) => editComment(app, await resolveSubject(app, input, caller), input.id, null),
  }),

  'comment send': operation({
    summary: 'Send the unsent comments to the agent as one message',
    input: placeInput.extend({ wait: fields.seconds('Wait this long for the agent to be able to take it').default(0) }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call) {
      return { sent: await sendComments(app, await resolveSubject(app, input, call.caller), input.wait * 1000, call) };
    },
    text: ({ sent }) => `Sent ${plural(sent, 'comment')}.`,
  }),
};
