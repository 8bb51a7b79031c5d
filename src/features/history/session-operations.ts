import { resolve } from 'node:path';
import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { abbreviateHome, expandHome } from '../../core/paths.ts';
import { qrLines } from '../../core/qr.ts';
import { NOTE_STATUSES } from '../../core/sessions.ts';
import { toAnsi } from '../../core/styled.ts';
import { displayable, excerpt } from '../../core/text.ts';
import { readPage } from '../../drivers/agents/claude/conversation.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { taskLine } from '../tasks/format.ts';
import { summarise } from '../tasks/summary.ts';
import { resolveTask } from '../tasks/task.ts';
import { jumpTo } from '../windows/navigate.ts';
import { adoptSession, removeWorktreeOf } from './adopt.ts';
import { remoteUrlOf, removeJob, sendToSession, stopSession } from './control.ts';
import { formatHits, formatNote, formatSessions } from './format.ts';
import { searchIndexed } from './index.ts';
import { exportMarkdown, MarkdownWriter, markdownHead } from './markdown.ts';
import { noteOfTask, noteSession, noteTask } from './notes.ts';
import { paneFor } from './resume.ts';
import { knownSessions, requireTranscript, resolveSession } from './sessions.ts';

const session = fields.name('An id, the start of one, or part of a title', 'session');
const named = z.object({ session });
export const sessionOrTask = z.object({
  session: session.describe("An id, the start of one, or part of a title; the current task's if omitted").optional(),
  task: fields.task.describe('A task, in place of a session'),
});
const sdk = fields.flag('Include runs of claude -p and the SDKs');
const count = (description: string, fallback: number) =>
  z.int().min(1).max(10_000).default(fallback).describe(description).meta({ value: 'count', short: 'n' });

export const sessionOperations = {
  'sessions ls': operation({
    summary: 'List every Claude Code session on this machine, the latest first',
    input: z.object({
      state: z.enum(['live', 'ended', 'died']).optional().describe('Only those in this state').meta({ value: 'state' }),
      background: fields.flag("Only those under Claude's own supervisor"),
      sdk,
    }),
    callers: 'person',
    readOnly: true,
    run: async (app, input, call) =>
      (await knownSessions(app, call))
        .map((known) => known.session)
        .filter(({ isSdk, state }) => (input.sdk || !isSdk) && state === (input.state ?? state))
        .filter(({ background }) => background || !input.background),
    text: formatSessions,
  }),

  'sessions show': operation({
    summary: 'Print a session and the end of its conversation, as Markdown',
    input: sessionOrTask.extend({ last: count('How many prompts, replies, calls and results', 200) }),
    positionals: ['session'],
    callers: 'person',
    readOnly: true,
    async run(app, input, call) {
      const { session } = await resolveSession(app, input, call);
      const { file } = session;
      const page = file ? await readPage({ file, direction: 'backward', signal: call.signal }, input.last) : null;
      return { ...session, entries: page?.entries ?? [], isComplete: page?.isLast ?? true };
    },
    text(shown) {
      const writer = new MarkdownWriter();
      const gap = shown.isComplete ? '' : '_This is the end of it; bough sessions export writes it all._\n\n';
      const body = shown.file ? shown.entries.map((entry) => writer.write(entry)).join('') : '_It has no transcript._';
      return (markdownHead(shown) + gap + body).trimEnd();
    },
  }),

  'sessions search': operation({
    summary: 'Search all that was said and done in every session',
    input: z.object({
      query: z.array(z.string()).min(1).describe('Words that must all appear; double quotes keep a phrase together'),
      limit: count('How many matches', 50),
      sdk,
    }),
    positionals: ['query'],
    callers: 'person',
    readOnly: true,
    async run(app, { query, limit, sdk }, call) {
      const known = await knownSessions(app, call);
      const hits = await searchIndexed(app, query.join(' '), { limit, includeSdk: sdk, call });
      const titles = new Map(known.map(({ session }) => [session.id, session.title]));
      return hits.map((hit) => ({ id: hit.sessionId, title: titles.get(hit.sessionId) ?? '', ...hit }));
    },
    text: formatHits,
  }),

  'sessions resume': operation({
    summary: 'Jump to a session; attach to it or resume it in a new window if it has none',
    input: named.extend({
      cwd: fields.name('Resume it here, in place of its own directory', 'path').optional(),
      focus: z.boolean().default(true).describe('Stay where you are'),
    }),
    positionals: ['session'],
    callers: 'person',
    async run(app, input, call) {
      const known = await resolveSession(app, input, call);
      const located = await paneFor(app, known, input.cwd, call);
      if (input.focus) await jumpTo(app, located, call);
      return { id: known.session.id, title: known.session.title, pane: located.pane.id };
    },
    text: ({ title, pane }) => `"${excerpt(title, 60)}" is in pane ${pane}.`,
  }),

  'sessions adopt': operation({
    summary: 'Make a task of a session, and carry on its conversation there',
    input: named,
    positionals: ['session'],
    callers: 'person',
    run: (app, input, call) =>
      app.taskQueue.run('adopt a session', async () =>
        summarise(app, await adoptSession(app, await resolveSession(app, input, call), call)),
      ),
    text: taskLine,
  }),

  'sessions note': operation({
    summary: 'Read or set the note, status and display name of a session or a task',
    input: sessionOrTask.extend({
      text: fields.text('The note; an empty one deletes it').optional(),
      name: fields.text('Its display name; for a task, its title').optional(),
      status: z
        .enum([...NOTE_STATUSES, 'none'])
        .optional()
        .describe('Its status')
        .meta({ value: 'status' }),
    }),
    positionals: ['session', 'text'],
    callers: 'person',
    async run(app, input, call) {
      // After --task, the only bare argument is the note.
      if (input.task && input.session && input.text !== undefined) {
        throw new BoughError('Name a session or a task, not both.', 'usage');
      }
      const text = input.text ?? (input.task ? input.session : undefined);
      const changes = { text, name: input.name, status: input.status === 'none' ? null : input.status };
      const isReading = Object.values(changes).every((value) => value === undefined);
      if (input.task) {
        const task = resolveTask(app, input.task, call.caller);
        return isReading ? noteOfTask(app, task) : noteTask(app, task, changes, call);
      }
      const known = await resolveSession(app, input, call);
      return isReading ? known.session.note : noteSession(app, known.facts, changes);
    },
    text: formatNote,
  }),

  'sessions send': operation({
    summary: 'Send a message to a live session, never into a dialog or a draft',
    input: named.extend({ text: fields.text('The message') }),
    positionals: ['session', 'text'],
    callers: 'person',
    async run(app, input, call) {
      const route = await sendToSession(app, await resolveSession(app, input, call), input.text, call);
      const message = route === 'peer' ? 'Sent. Claude takes it for a message from another session.' : 'Sent.';
      return { route, message };
    },
    text: ({ message }) => message,
  }),

  'sessions stop': operation({
    summary: 'Stop a session; it can be resumed',
    input: named,
    positionals: ['session'],
    callers: 'person',
    run: async (app, input, call) => stopSession(app, await resolveSession(app, input, call), call),
  }),

  'sessions rm': operation({
    summary: "Stop a background session and take it off Claude's list; its conversation stays",
    input: named,
    positionals: ['session'],
    callers: 'person',
    run: async (app, input, call) => removeJob(app, await resolveSession(app, input, call), call),
  }),

  'sessions rm-worktree': operation({
    summary: 'Move the worktree that a session worked in to the trash',
    input: named.extend({
      force: fields.flag('Go ahead despite uncommitted or unlanded work, or a process inside').meta({ short: 'f' }),
      dryRun: fields.flag('Only say what stands against it').meta({ short: 'n' }),
    }),
    positionals: ['session'],
    callers: 'person',
    run: (app, input, call) =>
      app.taskQueue.run('adopt a session', async () =>
        removeWorktreeOf(app, await resolveSession(app, input, call), input, call),
      ),
    text: ({ worktree, removed, findings }) =>
      removed
        ? `Removed ${displayable(abbreviateHome(worktree))}; bough undo brings it back, as a task.`
        : findings.map((finding) => `- ${finding}`).join('\n') || 'Nothing stands against removing it.',
  }),

  'sessions export': operation({
    summary: 'Write a whole conversation, with those of its subagents, to a Markdown file',
    input: named.extend({ file: fields.name('A file that does not exist yet', 'path') }),
    positionals: ['session', 'file'],
    callers: 'person',
    async run(app, input, call) {
      const known = await resolveSession(app, input, call);
      const file = resolve(call.caller.cwd, expandHome(input.file, call.caller.env.HOME));
      await exportMarkdown(known.session, requireTranscript(known), file, call.signal);
      return { file };
    },
    text: ({ file }) => `Wrote ${abbreviateHome(file)}.`,
  }),

  'sessions remote': operation({
    summary: "Show a session's Remote Control link as a QR code",
    input: sessionOrTask,
    positionals: ['session'],
    callers: 'person',
    readOnly: true,
    run: async (app, input, call) => ({ url: await remoteUrlOf(await resolveSession(app, input, call), call) }),
    text: ({ url }, terminal) => [...qrLines(url).map((line) => toAnsi(line, terminal)), url].join('\n'),
  }),
};
