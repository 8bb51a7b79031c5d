import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { BOLD, DIM, span, table } from '../../core/styled.ts';
import { age, ago, excerpt, plural } from '../../core/text.ts';
import { entryAt } from '../../drivers/files.ts';
import { countUnlanded } from '../../drivers/git/landed.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { projectOf, resolveProject, tasksOf } from '../projects/project.ts';
import { taskLine } from '../tasks/format.ts';
import { withTask } from '../tasks/lifecycle.ts';
import { summarise } from '../tasks/summary.ts';
import { gitOf, isMissing, labelOf, matchTask, resolveTask, type Task } from '../tasks/task.ts';
import { landmarksOf } from '../workspace/base.ts';
import { rebuildWorktree } from '../workspace/rebuild.ts';
import { entryOf, type TrashEntry } from './entry.ts';
import { emptyEntry, expiresAt, removedEntries } from './expiry.ts';
import { inspectRemoval } from './guard.ts';
import { type Removal, removeTask } from './remove.ts';
import { restoreEntry } from './restore.ts';

const force = fields.flag('Go ahead despite uncommitted or unlanded work, a working agent or a process inside');
const removalInput = z.object({ task: fields.task, force: force.meta({ short: 'f' }) });
const trashedTask = fields.task.describe('An id, a branch or part of a title').meta({ value: 'name' });

function describeRemoval(verb: string, { id, title, keptBranch }: Removal): string {
  return `${verb} ${labelOf({ id, title })}${keptBranch ? `; its branch ${keptBranch} stays` : ''}.`;
}

function findEntry(app: App, reference: string): TrashEntry {
  const entries = removedEntries(app);
  const found = matchTask(
    entries.map(({ task }) => task),
    reference,
  );
  const entry = entries.find(({ task }) => task === found);
  if (!entry) throw new BoughError(`Nothing in the trash matches "${excerpt(reference, 60)}"; see bough trash ls.`);
  return entry;
}

async function chosenEntries(app: App, project: string | undefined, caller: Caller): Promise<TrashEntry[]> {
  return removedEntries(app, project ? (await resolveProject(app, project, caller)).id : undefined).toReversed();
}

/** Its branch has commits of its own, and the base has them all. */
async function hasLanded(app: App, task: Task, call: Call): Promise<boolean> {
  if (!task.worktree || task.archived) return false;
  const git = gitOf(app, task, call.caller).at(projectOf(app, task).path);
  const { tip, targets } = await landmarksOf(git, task);
  return !!tip && tip !== task.startCommit && (await countUnlanded(git, tip, targets)) === 0;
}

export const trashOperations = {
  rm: operation({
    summary: 'Move a task and its worktree to the trash, and close its window',
    input: removalInput.extend({ keepWorktree: fields.flag('Forget only the task; its worktree and branch stay') }),
    positionals: ['task'],
    callers: 'person',
    run: (app, { task, ...options }, call) =>
      removeTask(app, resolveTask(app, task, call.caller), { kind: 'removed', ...options }, call),
    text: (removal) => `${describeRemoval('Removed', removal)} bough undo brings it back.`,
  }),

  'rm check': operation({
    summary: 'What stands against removing a task',
    input: z.object({ task: fields.task }),
    callers: 'person',
    hidden: true,
    readOnly: true,
    run: async (app, { task }, call) =>
      (await inspectRemoval(app, resolveTask(app, task, call.caller), false, call)).findings,
  }),

  archive: operation({
    summary: 'Put a task and its worktree away, for as long as you like',
    input: removalInput,
    positionals: ['task'],
    callers: 'person',
    run: (app, { task, force }, call) =>
      removeTask(app, resolveTask(app, task, call.caller), { kind: 'archived', force }, call),
    text: (removal) => `${describeRemoval('Archived', removal)} bough restore ${removal.id} brings it back.`,
  }),

  restore: operation({
    summary: 'Bring back an archived or removed task, or a worktree that something else deleted',
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call) {
      const candidates = input.task && [
        ...app.trash.all().map(({ task }) => task),
        ...app.tasks.all().filter(isMissing),
      ];
      const task = (candidates && matchTask(candidates, input.task ?? '')) || resolveTask(app, input.task, call.caller);
      const entry = entryOf(app, task);
      if (entry) return summarise(app, await restoreEntry(app, entry, call));
      if (!isMissing(task)) throw new BoughError(`${labelOf(task)} is neither archived nor missing its worktree.`);
      await withTask(app, task, () => rebuildWorktree(app, task, call));
      return summarise(app, task);
    },
    text: taskLine,
  }),

  prune: operation({
    summary: "Remove this project's tasks whose branches have landed, squashed or not",
    input: z.object({
      project: fields.project.describe('A name or a path; the current repository if omitted').optional(),
      dryRun: fields.flag('Only list them').meta({ short: 'n' }),
    }),
    callers: 'person',
    async run(app, { project, dryRun }, call) {
      const action = randomUUID();
      const pruned: { id: number; title: string; removed: boolean; findings: string[] }[] = [];
      for (const task of tasksOf(app, await resolveProject(app, project, call.caller))) {
        if (!(await hasLanded(app, task, call))) continue;
        const prune = async (): Promise<string[]> => {
          const { findings } = await inspectRemoval(app, task, false, call);
          return findings.length || dryRun
            ? findings
            : (await removeTask(app, task, { kind: 'removed', action }, call)).findings;
        };
        const findings = await prune().catch((error) => [messageOf(error)]);
        pruned.push({ id: task.id, title: task.title, removed: !dryRun && !findings.length, findings });
      }
      return pruned;
    },
    text(pruned) {
      const lines = pruned.map(({ removed, findings, ...task }) =>
        findings.length
          ? `Kept ${labelOf(task)}: ${findings.join('; ')}`
          : `${removed ? 'Removed' : 'Would remove'} ${labelOf(task)}.`,
      );
      const undo = pruned.some(({ removed }) => removed) ? ['bough undo brings them back.'] : [];
      return [...lines, ...undo].join('\n') || 'No task has a branch that has landed.';
    },
  }),

  'trash ls': operation({
    summary: 'List removed tasks, the latest first',
    input: z.object({ project: fields.project.describe("Only this project's").optional() }),
    callers: 'person',
    readOnly: true,
    run: async (app, { project }, { caller }) =>
      (await chosenEntries(app, project, caller)).map((entry) => ({
        ...{ id: entry.task.id, title: entry.task.title, project: projectOf(app, entry.task).name },
        ...{ branch: entry.task.branch, files: entry.held && entryAt(entry.held.files) ? entry.held.files : null },
        ...{ removedAt: entry.at, keptFor: entry.keptFor ?? [] },
        expiresAt: Number.isFinite(expiresAt(app, entry)) ? expiresAt(app, entry) : null,
      })),
    text(entries, terminal) {
      const until = ({ keptFor, expiresAt }: (typeof entries)[number]): string => {
        if (keptFor.length) return `for ${keptFor.join('; ')}`;
        return expiresAt ? `at least ${age(Math.max(60_000, expiresAt - Date.now() + 60_000))} more` : 'until emptied';
      };
      const rows = entries.map((entry) => [
        [span(String(entry.id))],
        [span(ago(entry.removedAt), DIM)],
        [span(entry.project)],
        [span(excerpt(entry.title, 60), BOLD)],
        [span(until(entry), DIM)],
      ]);
      const header = ['ID', 'REMOVED', 'PROJECT', 'TITLE', 'KEPT'].map((name) => [span(name, DIM)]);
      return rows.length ? table([header, ...rows], terminal) : 'The trash is empty.';
    },
  }),

  'trash restore': operation({
    summary: 'Bring back a removed task, with its branch, worktree and conversation',
    input: z.object({ task: trashedTask.unwrap().describe(trashedTask.description ?? '') }),
    positionals: ['task'],
    callers: 'person',
    run: async (app, { task }, call) => summarise(app, await restoreEntry(app, findEntry(app, task), call)),
    text: taskLine,
  }),

  'trash empty': operation({
    summary: 'Delete removed tasks for good, but for any that holds an only copy of some work',
    input: z.object({
      task: trashedTask.describe('Only this one').meta({ value: 'name' }),
      project: fields.project.describe("Only this project's").optional(),
      force: fields.flag('Delete only copies too; this cannot be undone'),
    }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, { caller }) {
      const entries = input.task ? [findEntry(app, input.task)] : await chosenEntries(app, input.project, caller);
      const results: { id: number; title: string; keptFor: string[] }[] = [];
      for (const entry of entries) {
        results.push({
          id: entry.task.id,
          title: entry.task.title,
          keptFor: await emptyEntry(app, entry, input.force),
        });
      }
      return results;
    },
    text(results) {
      const kept = results.filter(({ keptFor }) => keptFor.length);
      return [
        `Deleted ${plural(results.length - kept.length, 'task')} for good.`,
        ...kept.map((task) => `Kept ${labelOf(task)} for ${task.keptFor.join('; ')}.`),
        ...(kept.length ? ['Pass --force to delete those too.'] : []),
      ].join('\n');
    },
  }),
};
