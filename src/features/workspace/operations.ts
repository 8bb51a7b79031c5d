import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { entryAt } from '../../drivers/files.ts';
import { isCheckout } from '../../drivers/git/directories.ts';
import { Git, readable } from '../../drivers/git/git.ts';
import { defaultBranch, listBranches } from '../../drivers/git/repository.ts';
import { ignoredPaths } from '../../drivers/git/status.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { checkoutOf, resolveProject } from '../projects/project.ts';
import { starterConfig } from '../settings/starter.ts';
import { taskLine } from '../tasks/format.ts';
import { summarise } from '../tasks/summary.ts';
import { adoptWorktrees } from './adopt.ts';

export const workspaceOperations = {
  adopt: operation({
    summary: 'Make a task of a worktree that was made by hand or by another tool',
    input: z.object({
      path: fields.name('The worktree; the current directory if omitted', 'path').optional(),
      all: fields.flag("Adopt all of the repository's other worktrees").meta({ short: 'a' }),
    }),
    positionals: ['path'],
    callers: 'person',
    run: async (app, { path, all }, call) =>
      (await adoptWorktrees(app, path, all, call)).map((task) => summarise(app, task)),
    text: (tasks, terminal) =>
      tasks.map((task) => taskLine(task, terminal)).join('\n') || 'There is no worktree to adopt.',
  }),

  init: operation({
    summary: 'Write a commented .bough.yaml from what is in the repository',
    input: z.object({
      project: fields.project.describe('A name or a path; the current repository if omitted').optional(),
    }),
    callers: 'person',
    async run(app, input, { caller }) {
      const git = new Git(checkoutOf(await resolveProject(app, input.project, caller)), caller.env);
      const file = join(git.directory, '.bough.yaml');
      if (entryAt(file)) throw new BoughError(`${abbreviateHome(file)} exists already; edit it, or move it aside.`);
      const [branches, ignored] = await Promise.all([
        listBranches(git),
        isCheckout(git.directory) ? ignoredPaths(git) : [],
      ]);
      writeFileSync(file, starterConfig(git.directory, defaultBranch(branches), ignored.map(readable)), { flag: 'wx' });
      return { file };
    },
    text: ({ file }) => `Wrote ${abbreviateHome(file)}. Read it, then run bough trust to let its commands run.`,
  }),
};
