import { z } from 'zod';
import { type CommentSummary, type FileChange, SCOPES, type Scope } from '../../core/diff.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { gitError, readable, SLOW } from '../../drivers/git/git.ts';
import { scanWorktree } from '../../drivers/git/status.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { screenFiles } from '../landing/screening.ts';
import { withTask } from '../tasks/lifecycle.ts';
import { resolveTask } from '../tasks/task.ts';
import { addComment, placeComment } from './comments.ts';
import { discard } from './discard.ts';
import { type FileDiff, fileDiff } from './file-diff.ts';
import { pruneBlobs, reviewOf } from './record.ts';
import { baseOf, flagsFor, forkOf, listScope, scopeInput, scopeOf } from './scopes.ts';
import { stage, stageAll, unstage, unstageAll } from './staging.ts';
import { placeInput, resolveSubject, type Subject } from './subject.ts';
import { turnsOf } from './turns.ts';
import { markViewed } from './viewed.ts';

export interface ReviewListing {
  /** Names the same subject from anywhere. */
  place: { task: string } | { project: string };
  project: string;
  directory: string;
  scope: Scope;
  title: string;
  files: FileChange[];
  comments: { path: string; isSent: boolean }[];
}

const path = z.string().refine((text) => !/(^|\/)(\.\.|\.git|)(\/|$)|\0/.test(text), 'must be inside the checkout');
const blob = z
  .string()
  .regex(/^([\da-f]{40,64}|unread .*)$/)
  .nullable();
const side = z.object({ mode: z.string().regex(/^\d{6}$/), blob }).nullable();
const change = z.object({
  path,
  oldPath: path.nullable(),
  from: side,
  to: side,
  counts: z.object({ added: z.int(), removed: z.int() }).nullable(),
  isConflicted: z.boolean(),
});
const chosenInput = placeInput.extend({ change, lines: z.array(z.int()).optional() });

const FOR_VIEWS = { callers: 'person', hidden: true } as const;
const MAX_LISTED_COMMITS = 200;

/** Changes to one checkout go one at a time, and never while its task is being removed. */
async function alter<T>(
  app: App,
  place: z.output<typeof placeInput>,
  call: Call,
  job: (subject: Subject) => Promise<T>,
): Promise<T> {
  const subject = await resolveSubject(app, place, call.caller);
  const run = (): Promise<T> => job(subject);
  return subject.task ? withTask(app, subject.task, run) : app.projectQueue.run(`review ${subject.key}`, run);
}

export const reviewViewOperations = {
  'review task': operation({
    ...FOR_VIEWS,
    readOnly: true,
    summary: 'The id of the task that a branch or title stands for',
    input: z.object({ task: fields.task }),
    run: (app, input, { caller }) => resolveTask(app, input.task, caller).id,
  }),

  'review files': operation({
    ...FOR_VIEWS,
    readOnly: true,
    summary: 'The files that differ in a scope',
    input: scopeInput,
    async run(app, input, { caller }): Promise<ReviewListing> {
      const subject = await resolveSubject(app, input, caller);
      const { task, git, project } = subject;
      const scope = scopeOf(input, task ? 'unseen' : 'uncommitted');
      return {
        place: task ? { task: String(task.id) } : { project: git.directory },
        ...{ project: project.name, directory: git.directory, scope },
        ...(await listScope(app, subject, scope)),
        comments: reviewOf(app, subject).comments.map(({ path, isSent }) => ({ path, isSent })),
      };
    },
  }),

  'review file': operation({
    ...FOR_VIEWS,
    readOnly: true,
    summary: "One file's diff, whole, with its comments",
    input: placeInput.extend({ change, scope: z.enum(SCOPES) }),
    async run(app, input, { caller }): Promise<FileDiff & { comments: CommentSummary[] }> {
      const subject = await resolveSubject(app, input, caller);
      const diff = await fileDiff(subject, input.change, flagsFor(input.scope));
      const own = reviewOf(app, subject).comments.filter(({ path }) =>
        [input.change.path, input.change.oldPath].includes(path),
      );
      return { ...diff, comments: await Promise.all(own.map((comment) => placeComment(subject, comment, diff.to))) };
    },
  }),

  'review history': operation({
    ...FOR_VIEWS,
    readOnly: true,
    summary: 'The turns and commits that can be reviewed one by one, the latest first',
    input: placeInput,
    async run(app, input, { caller }) {
      const subject = await resolveSubject(app, input, caller);
      const range = subject.task ? [`${await forkOf(subject, await baseOf(subject))}..HEAD`] : ['HEAD'];
      const list = ['rev-list', '--no-commit-header', '--format=%H %ct %s', `-${MAX_LISTED_COMMITS}`, ...range, '--'];
      // It fails where there is no commit yet.
      const commits = [...(await subject.git.attempt(list)).stdout.matchAll(/^(\w+) (\d+) (.*)/gm)];
      return {
        turns: turnsOf(app, subject)
          .toReversed()
          .map(({ id, at, note }) => ({ id, at, note })),
        commits: commits.map(([, id = '', seconds, note = '']) => ({ id, at: Number(seconds) * 1000, note })),
      };
    },
  }),

  'review viewed': operation({
    ...FOR_VIEWS,
    summary: 'Mark files as viewed, or as not',
    input: placeInput.extend({
      files: z.array(change.extend({ base: blob, version: z.string() })),
      isViewed: z.boolean(),
    }),
    async run(app, input, { caller }) {
      await markViewed(app, await resolveSubject(app, input, caller), input.files, input.isViewed);
    },
  }),

  'review close': operation({
    ...FOR_VIEWS,
    summary: 'Count the task as seen, and drop the copies of files that no mark or comment needs',
    input: placeInput,
    async run(app, input, { caller }) {
      const subject = await resolveSubject(app, input, caller);
      if (subject.task) app.tasks.update(subject.task, { unseen: false });
      pruneBlobs(app, subject);
    },
  }),

  'review stage': operation({
    ...FOR_VIEWS,
    summary: 'Stage or unstage a file, or some of its lines',
    input: chosenInput.extend({ isStaged: z.boolean() }),
    run: (app, input, call) => alter(app, input, call, (subject) => (input.isStaged ? unstage : stage)(subject, input)),
  }),

  'review stage all': operation({
    ...FOR_VIEWS,
    summary: 'Stage or unstage everything',
    input: placeInput.extend({ isStaged: z.boolean() }),
    run: (app, input, call) => alter(app, input, call, input.isStaged ? unstageAll : stageAll),
  }),

  'review discard': operation({
    ...FOR_VIEWS,
    summary: 'Take back the change to a file, or some of its lines',
    input: chosenInput,
    run: (app, input, call) => alter(app, input, call, (subject) => discard(app, subject, input, call)),
  }),

  'review pending': operation({
    ...FOR_VIEWS,
    readOnly: true,
    summary: 'What a commit would take: the staged files, or else all',
    input: placeInput,
    async run(app, input, { caller }) {
      const { git, task } = await resolveSubject(app, input, caller);
      const { entries } = await scanWorktree(git);
      if (entries.some(({ isConflicted }) => isConflicted))
        throw new BoughError('Resolve and stage the conflicts first.');
      const staged = entries.filter(({ code }) => !'.?'.includes(code.charAt(0)));
      const taken = staged.length ? staged : entries;
      const suspects = await screenFiles(git, taken, task?.copied ?? []);
      const isLeftOut = ({ kind }: { kind: string }): boolean => !staged.length && kind === 'copied';
      const count = taken.length - suspects.filter(isLeftOut).length;
      if (!count) throw new BoughError('There is nothing to commit.');
      const warnings = suspects
        .filter((suspect) => !isLeftOut(suspect))
        .map(({ path, reason }) => `${readable(path)} ${reason}`);
      return { count, isStaged: staged.length > 0, warnings };
    },
  }),

  'review commit': operation({
    ...FOR_VIEWS,
    summary: 'Commit what is staged. If signing needs a terminal, gives the command to run on one',
    input: placeInput.extend({ message: fields.text('The message'), all: fields.flag('Stage everything first') }),
    run: (app, input, call) =>
      alter(app, input, call, async (subject): Promise<{ argv: string[] | null }> => {
        if (input.all) await stageAll(subject);
        const result = await subject.git.attempt(['commit', '-q', '-F', '-'], { ...SLOW, input: input.message });
        if (subject.task) app.changeCounter.soon(subject.task);
        if (!result.exitCode) return { argv: null };
        if (!/failed to write commit object/.test(result.stderr)) throw gitError(result);
        return { argv: ['git', '-C', subject.git.directory, 'commit', '-q', '-m', input.message] };
      }),
  }),

  'review comment': operation({
    ...FOR_VIEWS,
    summary: 'Comment on lines of the version that is on screen',
    input: placeInput.extend({
      comment: z.object({
        path,
        blob,
        start: z.int(),
        end: z.int(),
        quote: z.array(z.string()),
        text: fields.text(''),
      }),
    }),
    async run(app, input, { caller }) {
      addComment(app, await resolveSubject(app, input, caller), input.comment);
    },
  }),
};
