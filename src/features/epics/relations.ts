import { resolve } from 'node:path';
import { z } from 'zod';
import { type Caller, callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { TAGS } from '../../core/model.ts';
import { expandHome, isInside } from '../../core/paths.ts';
import { resolvedPath } from '../../drivers/files.ts';
import type { App } from '../app.ts';
import { fields } from '../fields.ts';
import { directoryOf, labelOf, resolveTask, type Task } from '../tasks/task.ts';
import { Family, type Member } from './family.ts';
import { readPlan } from './prompts.ts';

const NONE = 'none';

/** A task's place in the work; `new` and `edit` both take these. */
export const relationFields = {
  tag: z
    .enum([...TAGS, NONE])
    .optional()
    .describe('A feature is planned first, and an epic is split into subtasks')
    .meta({ value: 'tag' }),
  plan: fields.name('A file that says how to do it, or none', 'path').optional(),
  parent: fields.task.describe('The epic that it is part of, or none'),
  after: z
    .array(z.string().min(1))
    .optional()
    .describe(
      'A task that must land first; repeat it for more. Subtasks follow all earlier ones (order), unless given none',
    )
    .meta({ value: 'task' }),
  unattended: z.boolean().optional().describe('For an epic: start and land its subtasks with nobody watching'),
};

type Relations = Partial<Pick<Task, 'tag' | 'plan' | 'parent' | 'after' | 'unattended'>>;

function planAt(app: App, name: string, caller: Caller): string {
  const file = resolvedPath(resolve(caller.cwd, expandHome(name, caller.env.HOME)));
  // Its text goes to another agent, without the permission that reading it would take.
  const agent = callingAgent(caller);
  const own = app.tasks.get(agent ?? 0);
  if (agent !== null && !(own && isInside(file, directoryOf(app, own)))) {
    throw new BoughError('An agent may give as a plan only a file in its own worktree.');
  }
  readPlan(file);
  return file;
}

export function resolveRelations(
  app: App,
  projectId: number,
  { tag, plan, parent, after, unattended }: z.output<z.ZodObject<typeof relationFields>>,
  caller: Caller,
): Relations {
  if (unattended && callingAgent(caller) !== null)
    throw new BoughError('Only the user can let an epic run unattended.');
  const idOf = (reference: string): number => {
    const other = resolveTask(app, reference, caller);
    if (other.projectId !== projectId) throw new BoughError(`${labelOf(other)} is in another project.`);
    return other.id;
  };
  const named = after?.filter((reference) => reference !== NONE);
  return {
    tag: tag === NONE ? null : tag,
    plan: plan === NONE ? null : plan && planAt(app, plan, caller),
    parent: parent === NONE ? null : parent === undefined ? undefined : idOf(parent),
    after: String(after) === 'order' ? null : named && [...new Set(named.map(idOf))],
    unattended,
  };
}

/** Throws if some tasks could never finish once this one is added or changed. */
export function refuseCycle(app: App, changed: Member): void {
  const others = app.tasks.all().filter(({ id }) => id !== changed.id);
  const cycle = new Family([...others, changed]).findCycle();
  if (!cycle) return;
  const names = cycle.map((id) => (app.tasks.get(id) ? `task ${id}` : 'the new task'));
  throw new BoughError(
    `That makes a cycle: ${names.join(' waits for ')}. An epic waits for its subtasks, and a subtask for earlier ones unless it has --after.`,
  );
}
