import { existsSync } from 'node:fs';
import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { isInside } from '../../core/paths.ts';
import { someOf } from '../../core/text.ts';
import { Git, SLOW } from '../../drivers/git/git.ts';
import { isAncestor } from '../../drivers/git/repository.ts';
import { killPane } from '../../drivers/mux/tmux/panes.ts';
import { processTable, withDescendants } from '../../drivers/process-table.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { projectOf } from '../projects/project.ts';
import { forgetTask } from '../tasks/create.ts';
import { stopAgent, withTask } from '../tasks/lifecycle.ts';
import { labelOf, resolveTask } from '../tasks/task.ts';

export const workspaceOperations = {
  rm: operation({
    summary: 'Remove a task with its window and worktree',
    input: z.object({ task: fields.task, force: fields.flag('Remove it whatever is in it').meta({ short: 'f' }) }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call) {
      const task = resolveTask(app, input.task, call.caller);
      const git = new Git(projectOf(app, task).path, call.caller.env);
      return withTask(app, task, async () => {
        const { worktree, branch, base } = task;
        const panes = [app.servers.agentPane(task), app.servers.paneOf(task, 'drawer')].filter((pane) => !!pane);
        if (!input.force && worktree && existsSync(worktree)) {
          const dirty = await git.at(worktree).entries(['status', '-z', '--untracked-files=normal', '--ignored']);
          if (dirty.length) throw new BoughError(`${labelOf(task)} has uncommitted files: ${someOf(dirty)}.`);
          const own = withDescendants(
            await processTable.list(),
            panes.map(({ pane }) => pane.pid),
          );
          for (const [pid, cwd] of await processTable.workingDirectories()) {
            if (isInside(cwd, worktree) && !own.has(pid)) throw new BoughError(`Process ${pid} is in ${worktree}.`);
          }
        }
        await stopAgent(app, task);
        if (worktree) await git.run(['worktree', 'remove', '--force', worktree], SLOW);
        if (branch && base && task.ownsBranch && (await isAncestor(git, branch, base)))
          await git.run(['branch', '-D', branch]);
        for (const { server, pane } of panes) await server.tmux.run(killPane(pane.id));
        forgetTask(app, task);
        return { id: task.id };
      });
    },
  }),
};
