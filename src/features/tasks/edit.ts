import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { isLive, STAGES } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { renameWindow } from '../../drivers/mux/tmux/panes.ts';
import { checkAgentEdit } from '../access/rules.ts';
import type { App } from '../app.ts';
import { hasBegun } from '../epics/begin.ts';
import { familyOf } from '../epics/family.ts';
import { refuseCycle, relationFields, resolveRelations } from '../epics/relations.ts';
import { fields } from '../fields.ts';
import { lastPosition, movedPosition } from '../ordering.ts';
import { configOf, projectOf, tasksOf } from '../projects/project.ts';
import { windowName } from '../windows/placement.ts';
import { agentFields } from './create.ts';
import { labelOf, type Task } from './task.ts';

export const taskEdits = z.object({
  title: fields.text('A new title').optional(),
  prompt: fields.text('A new prompt, until the agent has taken it').meta({ short: 'p' }).optional(),
  stage: z.enum(STAGES).optional().describe('Move it to a stage').meta({ value: 'stage' }),
  pin: z.boolean().optional().describe('Keep it at the top of its project, or no longer'),
  move: fields.direction.describe('Move it within its project').meta({ value: 'direction' }).optional(),
  /** Set by the board, where a move passes only the cards in the same column. */
  among: z.literal('column').optional().meta({ hidden: true }),
  ...relationFields,
  ...agentFields,
});

function unqueueSubtasks(app: App, epic: Task): void {
  for (const task of familyOf(app).childrenOf(epic)) {
    if (task.queued?.isAutomatic) app.tasks.update(task, { queued: null });
    if (!task.unattended) unqueueSubtasks(app, task);
  }
}

export async function editTask(app: App, task: Task, edits: z.output<typeof taskEdits>, call: Call): Promise<void> {
  const title = edits.title?.trim();
  const { prompt, stage, pin, move, agent, model, permissionMode } = edits;
  const isRunning = isLive(task.status.activity);
  if (Object.values(edits).every((value) => value === undefined)) {
    throw new BoughError('Say what to change, such as --title; see bough edit --help.', 'usage');
  }
  if (title === '' || agent?.trim() === '') throw new BoughError('A title or agent cannot be empty.', 'usage');
  if (prompt !== undefined && (isRunning || task.wasPrompted)) {
    throw new BoughError(`The agent of ${labelOf(task)} already has its prompt; use bough send to tell it more.`);
  }
  if (isRunning && (stage === 'backlog' || agent)) {
    throw new BoughError(`The agent of ${labelOf(task)} is running; end it with bough stop ${task.id} first.`);
  }
  checkAgentEdit(app, call.caller, task, edits);

  const relations = resolveRelations(app, task.projectId, edits, call.caller);
  const { parent = task.parent, after = task.after } = relations;
  const isReparented = parent !== task.parent;
  if (isReparented && hasBegun(task)) throw new BoughError(`${labelOf(task)} has started, so its epic is settled.`);
  const isPeer = (other: Task): boolean =>
    other.pinned === task.pinned &&
    !other.archived &&
    (edits.among
      ? other.stage === task.stage && other.parent === task.parent
      : parent === null || other.parent === parent);
  const siblings = tasksOf(app, projectOf(app, task)).filter(isPeer);
  const position = isReparented
    ? lastPosition(app.tasks.all())
    : move
      ? movedPosition(siblings, task, move)
      : task.position;
  refuseCycle(app, { ...task, parent, after, position, stage: stage ?? task.stage });
  app.transaction(() => {
    if (prompt !== undefined) app.prompts.set(task.id, prompt);
    app.tasks.update(task, {
      title,
      stage,
      pinned: pin,
      position,
      agent,
      model,
      access: edits.access,
      permissionMode,
      ...relations,
    });
    if (isReparented) app.tasks.update(task, { base: parent ? null : (configOf(app, task).defaults.base ?? null) });
    // Whoever moves a task by hand has taken it over from the queue.
    if (stage) app.tasks.update(task, { queued: null, problem: null });
    if (edits.unattended === false) unqueueSubtasks(app, task);
  });
  if (isRunning && (model || permissionMode)) call.notice(`That applies from the next bough restart ${task.id}.`);
  const located = title && app.servers.agentPane(task);
  if (located) await located.server.tmux.run(renameWindow(located.window.id, windowName(title)));
}
