import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasCode } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { entryAt, makeDirectory, removeTree, resolvedPath } from '../../drivers/files.ts';
import { hiddenAdmin } from '../../drivers/git/directories.ts';
import { type Git, readable } from '../../drivers/git/git.ts';
import { packWorktree } from '../../drivers/git/objects.ts';
import { resolveCommit } from '../../drivers/git/repository.ts';
import { killPane } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import { announce } from '../calls.ts';
import { projectOf } from '../projects/project.ts';
import { canResume, keepConversation } from '../rest/conversation.ts';
import { stopServices } from '../services/services.ts';
import { runTeardown } from '../setup/steps.ts';
import { hasFiles, takeSnapshot, withSnapshots } from '../snapshots/snapshots.ts';
import { stopAgent, withTask } from '../tasks/lifecycle.ts';
import { gitOf, labelOf, type Task } from '../tasks/task.ts';
import { recordAction, trashAction } from '../undo/actions.ts';
import { hideFromProject } from '../workspace/places.ts';
import { entryOf, type Held, type TrashEntry } from './entry.ts';
import { inspectRemoval, refusal, type Work } from './guard.ts';
import { stripRegenerable } from './regenerable.ts';

export interface RemovalOptions {
  kind: TrashEntry['kind'];
  force?: boolean;
  /** Forget the task, and leave its worktree and branch where they are. */
  keepWorktree?: boolean;
  /** Makes several removals one step of `undo`. Null for a removal that is part of some other action. */
  action?: string | null;
}

export interface Removal {
  id: number;
  title: string;
  /** The branch that stays in the repository. */
  keptBranch: string | null;
  /** What force overrode. */
  findings: string[];
}

/** Moves a task and its worktree to the trash or the archive, through the guard. */
export function removeTask(app: App, task: Task, options: RemovalOptions, call: Call): Promise<Removal> {
  return withTask(app, task, () => removeHeldTask(app, task, options, call));
}

/** The same, for a caller that holds the task's turn. */
export async function removeHeldTask(app: App, task: Task, options: RemovalOptions, call: Call): Promise<Removal> {
  const { kind, force, keepWorktree = false, action = randomUUID() } = options;
  const { id, title, branch } = task;
  const archived = entryOf(app, task);
  if (archived) {
    if (kind === 'removed') app.durably(() => close(app, task, archived, { kind, action, task: { ...task } }));
    return { id, title, keptBranch: archived.held?.dropsBranch ? null : branch, findings: [] };
  }

  let { work, occupants, findings } = await inspectRemoval(app, task, keepWorktree, call);
  if (findings.length && !force) throw refusal(labelOf(task), findings, kind === 'archived' ? 'archive' : 'remove');
  // Asleep, so that after an undo it carries on as soon as it is opened.
  await Promise.all([stopAgent(app, task, canResume(app, task)), stopServices(app, task)]);
  const ranTeardown = !!work?.scan && (await runTeardown(app, task, call));
  if (ranTeardown || occupants.findings.length) ({ work } = await inspectRemoval(app, task, keepWorktree, call));

  const repository = gitOf(app, task, call.caller).at(projectOf(app, task).path);
  const held = work && planHolding(app, task, work);
  const entry = app.durably(() =>
    app.trash.insert({ projectId: task.projectId, kind, state: 'removing', at: Date.now(), task, held, action }),
  );
  try {
    await Promise.all([keepConversation(app, task), work && held && safeguard(app, task, repository, work, held)]);
    // No snapshot may be reading the files as they move.
    if (held)
      await withSnapshots(task, () =>
        app.projectQueue.run(repository.directory, async () => moveAway(app, task, entry, held)),
      );
  } catch (error) {
    await rollBackRemoval(app, entry);
    throw error;
  }
  const closesCaller = [...occupants.idlePanes, ...app.servers.panesOf(task).map(({ pane }) => pane.id)].includes(
    call.caller.env.TMUX_PANE ?? '',
  );
  if (closesCaller)
    await announce(
      app,
      call,
      `${kind === 'archived' ? 'Archived' : 'Removed'} ${labelOf(task)}; bough undo brings it back.`,
    );
  await finishRemoval(app, task, entry, occupants.idlePanes);
  return { id, title, keptBranch: work?.tip && !entry.held?.dropsBranch ? branch : null, findings };
}

function planHolding(app: App, task: Task, { admin, scan, head, tip, hasBranchLanded }: Work): Held {
  const path = task.worktree as string;
  makeDirectory(app.paths.trash, 0o700);
  const name = `${basename(path)}-${randomUUID().slice(0, 8)}`;
  const directory = join(resolvedPath(app.paths.trash), name);
  return {
    ...{ path, directory, files: join(directory, 'files'), head, tip },
    admin: admin ? { usual: admin, hidden: hiddenAdmin(projectOf(app, task).path, name) } : null,
    headBranch: scan ? scan.branch : head === tip ? task.branch : null,
    dropsBranch: task.ownsBranch && hasBranchLanded && !!tip,
    dirtySubmodules: scan?.entries.filter((entry) => entry.isSubmodule).map((entry) => readable(entry.path)) ?? [],
  };
}

async function safeguard(app: App, task: Task, repository: Git, work: Work, held: Held): Promise<void> {
  const { admin, scan, anchors } = work;
  const present = (names: (string | null)[]): string[] => names.filter((name) => name !== null);
  const state = { admin, branches: present([task.branch, held.headBranch]), tips: present([held.head, held.tip]) };
  makeDirectory(held.directory, 0o700);
  const request = { kind: 'removal', note: 'Before removal', git: repository.at(held.path) } as const;
  const steps = await Promise.allSettled([
    packWorktree(repository, state, anchors, held.directory),
    scan && hasFiles(task) && takeSnapshot(app, task, { ...request, known: { scan, anchors } }),
  ]);
  for (const step of steps) if (step.status === 'rejected') throw step.reason;
}

/** The admin directory goes first: while it is listed and its files are not, `git worktree prune` would destroy it. */
function moveAway(app: App, task: Task, entry: TrashEntry, held: Held): void {
  if (held.admin) {
    makeDirectory(dirname(held.admin.hidden));
    renameSync(held.admin.usual, held.admin.hidden);
  }
  if (!entryAt(held.path)) return;
  try {
    renameSync(held.path, held.files);
  } catch (error) {
    if (!hasCode(error, 'EXDEV')) throw error;
    // A copy could be cut short, so each file system has a trash of its own.
    const files = join(dirname(held.path), '.bough-trash', basename(held.directory));
    makeDirectory(dirname(files), 0o700);
    hideFromProject(projectOf(app, task), dirname(files));
    app.durably(() => app.trash.update(entry, { held: { ...held, files } }));
    renameSync(held.path, files);
  }
}

export async function rollBackRemoval(app: App, entry: TrashEntry): Promise<void> {
  const { held } = entry;
  if (held?.admin && entryAt(held.admin.hidden)) {
    makeDirectory(dirname(held.admin.usual));
    renameSync(held.admin.hidden, held.admin.usual);
  }
  if (held) await removeTree(held.directory);
  app.trash.delete(entry);
}

/** What is left to do once the files have moved. It is safe to repeat. */
export async function finishRemoval(app: App, task: Task, entry: TrashEntry, morePanes: string[] = []): Promise<void> {
  const server = app.servers.lastOf(task);
  const panes = [...morePanes, ...app.servers.panesOf(task).map(({ pane }) => pane.id)];
  await Promise.all([
    dropBranch(app, task, entry),
    // One may have closed by itself meanwhile.
    ...panes.map((pane) => server?.tmux.run(killPane(pane)).catch(() => {})),
  ]);
  app.transaction(() => close(app, task, entry, { task: { ...task } }));
  if (server) void app.servers.refresh([server]);
  stripRegenerable(app, entry);
}

async function dropBranch(app: App, task: Task, entry: TrashEntry): Promise<void> {
  const { held } = entry;
  if (!held?.dropsBranch || !task.branch) return;
  const git = gitOf(app, task).at(projectOf(app, task).path);
  const tip = await resolveCommit(git, `refs/heads/${task.branch}`);
  const remove = ['branch', '-D', task.branch];
  const isGone =
    !tip || (tip === held.tip && !(await app.projectQueue.run(git.directory, () => git.attempt(remove))).exitCode);
  if (!isGone) app.trash.update(entry, { held: { ...held, dropsBranch: false } });
}

function close(app: App, task: Task, entry: TrashEntry, changes: Partial<TrashEntry>): void {
  app.trash.update(entry, { ...changes, state: 'held', at: Date.now() });
  if (entry.kind === 'archived') app.tasks.update(task, { archived: true, unseen: false });
  else app.tasks.delete(task);
  if (!entry.action) return;
  const earlier = trashAction(app, entry.action);
  const count = app.trash.all().filter((other) => other.action === entry.action).length;
  const label = `the ${entry.kind === 'archived' ? 'archiving' : 'removal'} of ${count > 1 ? `${count} tasks` : labelOf(task)}`;
  if (earlier) app.actions.update(earlier, { label });
  else recordAction(app, task.projectId, label, { type: 'trash', key: entry.action });
}
