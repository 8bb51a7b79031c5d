import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { configDirectory, configDirectoryOf } from '../../drivers/agents/claude/sessions.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { isCheckout } from '../../drivers/git/directories.ts';
import { Git } from '../../drivers/git/git.ts';
import { repositoryRoot } from '../../drivers/git/repository.ts';
import type { App } from '../app.ts';
import { checkoutOf, resolveProject } from '../projects/project.ts';
import { forgetTask, newTaskInput, recordTask } from '../tasks/create.ts';
import { startTask, withTask } from '../tasks/lifecycle.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { inspectRemoval, refusal } from '../trash/guard.ts';
import { removeTask } from '../trash/remove.ts';
import { adoptWorktrees } from '../workspace/adopt.ts';
import { hasDraft, stopSession } from './control.ts';
import { readyTranscript, requireDirectory } from './resume.ts';
import { type Known, nameOf } from './sessions.ts';

async function refuseIfBusy(app: App, known: Known): Promise<void> {
  const { process } = known;
  if (!process) return;
  const isResting = process.state === 'idle';
  if (isResting && !(await hasDraft(app, process))) return;
  const reason = isResting ? 'has an unsent draft' : 'is in the middle of something';
  throw new BoughError(`${nameOf(known)} ${reason}, and adopting restarts it; try again later, or stop it first.`);
}

/** Makes a task of a session and of the place that it works in, and carries its conversation on there. */
export async function adoptSession(app: App, known: Known, call: Call): Promise<Task> {
  const { session } = known;
  const { env } = call.caller;
  const owner = app.tasks.all().find(({ status }) => status.sessionId === session.id);
  if (owner) throw new BoughError(`${nameOf(known)} already belongs to ${labelOf(owner)}.`);
  const cwd = requireDirectory(known);
  if (!(await repositoryRoot(new Git(cwd, env)))) {
    throw new BoughError(`A task needs a git repository, and ${abbreviateHome(cwd)} is in none; resume it instead.`);
  }
  const transcript = await readyTranscript(known, cwd, call);
  const directory = configDirectoryOf(transcript) ?? '';
  if (resolvedPath(directory) !== resolvedPath(configDirectory(env))) {
    throw new BoughError(`Tasks do not use its config directory, ${abbreviateHome(directory)}; resume it instead.`);
  }
  await refuseIfBusy(app, known);

  const project = await resolveProject(app, cwd, call.caller);
  const task =
    session.worktree && session.worktree !== checkoutOf(project)
      ? await adoptWorktree(app, session.worktree, call)
      : await recordTask(app, newTaskInput.parse({ project: project.path, worktree: false }), call);
  try {
    if (known.process) await stopSession(app, known, call);
  } catch (error) {
    forgetTask(app, task);
    throw error;
  }
  const status = { ...task.status, sessionId: session.id, transcript };
  app.tasks.update(task, { title: session.title, agent: 'claude', stage: 'running', wasPrompted: true, status });
  await withTask(app, task, () => startTask(app, task, call));
  return task;
}

async function adoptWorktree(app: App, worktree: string, call: Call): Promise<Task> {
  return (await adoptWorktrees(app, worktree, false, call))[0] as Task;
}

export interface WorktreeRemoval {
  worktree: string;
  /** The task that goes with it. */
  task: number | null;
  /** What stands, or stood, against it. */
  findings: string[];
  removed: boolean;
}

/** The guard, the trash and undo all work on tasks, so a worktree that has none is given one first. */
export async function removeWorktreeOf(
  app: App,
  known: Known,
  { force, dryRun }: { force: boolean; dryRun: boolean },
  call: Call,
): Promise<WorktreeRemoval> {
  const { worktree, title } = known.session;
  if (!worktree)
    throw new BoughError(`${nameOf(known)} did not work in a linked worktree; bough removes nothing else.`);
  if (!isCheckout(worktree)) throw new BoughError(`${abbreviateHome(worktree)} is gone already.`);
  const owner = app.tasks.all().find((task) => task.worktree === worktree && !task.archived);
  const task = owner ?? (await adoptWorktree(app, worktree, call));
  const outcome = { worktree, task: owner?.id ?? null, removed: !dryRun };
  try {
    if (!owner) app.tasks.update(task, { title });
    const { findings } = await inspectRemoval(app, task, false, call);
    if (dryRun) return { ...outcome, findings };
    if (findings.length && !force) throw refusal(abbreviateHome(worktree), findings, 'remove');
    return { ...outcome, findings: (await removeTask(app, task, { kind: 'removed', force }, call)).findings };
  } finally {
    const isInTrash = app.trash.all().some((entry) => entry.task.id === task.id);
    if (!owner && !isInTrash) forgetTask(app, task);
  }
}
