import { z } from 'zod';
import { callingAgent, ORCHESTRATOR } from '../../core/caller.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { describeDelivery, sendAsCaller } from '../messages/relay.ts';
import { findRepository, orderedProjects, type Project, projectOf } from '../projects/project.ts';
import { labelOf, orderedTasks, resolveTask } from '../tasks/task.ts';
import { type ConflictEntry, conflictList, warningFor } from './format.ts';
import { conflictEntries, radarOf } from './radar.ts';

async function check(app: App, project: Project, call: Call): Promise<void> {
  const radar = radarOf(app, project);
  await radar.check();
  for (const problem of radar.problems) call.notice(problem);
}

/** The one that was named, or else all that the caller may see. */
async function projectsFor(app: App, reference: string | undefined, { caller }: Call): Promise<Project[]> {
  const isOwn = ![null, ORCHESTRATOR].includes(callingAgent(caller));
  const path = (reference || isOwn) && (await findRepository(app, reference, caller));
  return orderedProjects(app).filter((project) => (path ? project.path === path : !project.archived));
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
      const entries = (await Promise.all(projects.map(entriesOf))).flat();
      const reached = new Set(orderedTasks(app, call.caller, true).map(({ id }) => id));
      return entries.filter(({ tasks }) => tasks.some((id) => reached.has(id)));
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
      return { message, ...(await sendAsCaller(app, task, message, 0, call)) };
    },
    text: (delivery) => (delivery.held ? describeDelivery(delivery) : 'Sent.'),
  }),
};
