import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { makeDirectory, namesIn } from '../../drivers/files.ts';
import { adminOf, pairWorktree } from '../../drivers/git/directories.ts';
import { SLOW } from '../../drivers/git/git.ts';
import { unpackAll } from '../../drivers/git/objects.ts';
import { resolveCommit } from '../../drivers/git/repository.ts';
import { addEmptyWorktree, fillWorktree, switchWorktree } from '../../drivers/git/worktree.ts';
import type { App } from '../app.ts';
import { configOf, projectOf } from '../projects/project.ts';
import { rewindTo } from '../snapshots/rewind.ts';
import { snapshotsOf, storeOf } from '../snapshots/snapshots.ts';
import { stopAgent } from '../tasks/lifecycle.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { addExtras, findExtras } from './copy.ts';
import { sourceOf } from './places.ts';

/** Makes a worktree that was deleted behind bough's back again, from its branch, its index and its last snapshot. */
export async function rebuildWorktree(app: App, task: Task, call: Call): Promise<void> {
  const worktree = task.worktree as string;
  if (namesIn(worktree).length) {
    throw new BoughError(`${abbreviateHome(worktree)} has files but is no worktree; move them away and try again.`);
  }
  const project = projectOf(app, task);
  const config = configOf(app, task);
  const source = sourceOf(project, config, call.caller.env);
  const git = source.at(worktree);
  const admin = adminOf(project.path, worktree);
  const last = snapshotsOf(app, task).at(-1);
  await stopAgent(app, task);

  if (admin) {
    makeDirectory(worktree);
    pairWorktree(worktree, admin);
    await git.run(['checkout-index', '--all', '--index'], SLOW);
  } else {
    const tip = task.branch && (await resolveCommit(source, `refs/heads/${task.branch}`));
    if (!tip) await unpackAll(source, storeOf(app, task.id).packs);
    const commit = tip || last?.head || task.startCommit;
    if (!commit)
      throw new BoughError(`Nothing is left of ${labelOf(task)} to rebuild from; remove it with bough rm ${task.id}.`);
    await app.projectQueue.run(project.path, () => addEmptyWorktree(source, worktree, commit));
    await fillWorktree(git, {});
    if (task.branch) await switchWorktree(git, tip ? [task.branch] : ['--no-track', '-c', task.branch]);
  }
  const copied = await addExtras(git, await findExtras(source, config));
  app.tasks.update(task, { copied, setup: config.setup?.length ? { state: 'pending', detail: '' } : null });
  // A snapshot from before the latest commit would take that commit's changes out again.
  if (last?.files && last.head === (await resolveCommit(git, 'HEAD'))) {
    await rewindTo(app, task, last, {}, call);
    call.notice(`Its uncommitted files are as in snapshot ${last.id}.`);
  }
  app.changed.emit();
}
