import { z } from 'zod';
import { callingAgent } from '../../core/caller.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { findRepository, orderedProjects, type Project, projectOf } from '../projects/project.ts';
import { sendMessage } from '../tasks/send.ts';
import { labelOf, resolveTask } from '../tasks/task.ts';
import { type ConflictEntry, conflictList, warningFor } from './format.ts';
import { conflictEntries, radarOf } from './radar.ts';

async function check(app: App, project: Project, call: Call): Promise<void> {
  const radar = radarOf(app, project);
  await radar.check();
  for (const problem of radar.problems) call.notice(problem);
}

/** The one that was named, or else all that the caller may see. */
async function projectsFor(app: App, reference: string | undefined, { caller }: Call): Promise<Project[]> {
  const own = callingAgent(caller) === null ? undefined : projectOf(app, resolveTask(app, undefined, caller));
  const path = reference && (await findRepository(app, reference, caller));
  if (own && path && path !== own.path)
    throw new BoughError('An agent sees its own project only; leave out --project.');
  return own ? [own] : orderedProjects(app).filter((project) => (path ? project.path === path : !project.archived));
}

export const radarOperations = {
  conflicts: operation({
    summary: 'List where tasks conflict with their base or with each other, uncommitted work included',
    input: z.object({
      task: fields.task.describe("Only this task's: an id, a branch or part of a title"),
      project: fields.project.describe("Only this project's").optional(),
    }),
    positionals: ['task'],
    callers: 'anyone',
    readOnly: true,
    async run(app, input, call): Promise<ConflictEntry[]> {
      const task = input.task ? resolveTask(app, input.task, call.caller) : undefined;
      const projects = task ? [projectOf(app, task)] : await projectsFor(app, input.project, call);
      const entriesOf = async (project: Project): Promise<ConflictEntry[]> => {
        try {
          await check(app, project, call);
          return conflictEntries(app, project, task);
        } catch (error) {
          // One broken repository must not hide the others' conflicts.
          if (projects.length === 1) throw error;
          call.notice(`Could not check ${project.name}: ${messageOf(error)}`);
          return [];
        }
      };
      return (await Promise.all(projects.map(entriesOf))).flat();
    },
    text: conflictList,
  }),

  warn: operation({
    summary: "Ask a task's agent to rebase if it conflicts with its base, and tell it where it overlaps other tasks",
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'anyone',
    async run(app, input, call) {
      const task = resolveTask(app, input.task, call.caller);
      const project = projectOf(app, task);
      await check(app, project, call);
      const entries = conflictEntries(app, project, task);
      if (!entries.length) throw new BoughError(`Not sent: ${labelOf(task)} has no conflicts.`);
      const message = warningFor(task.id, entries);
      return { message, ...(await sendMessage(app, task, message, 0, call)) };
    },
    text: () => 'Sent.',
  }),
};
