import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { isLive, STAGES } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { renameWindow } from '../../drivers/mux/tmux/panes.ts';
import type { App } from '../app.ts';
import { fields } from '../fields.ts';
import { movedPosition } from '../ordering.ts';
import { projectOf, tasksOf } from '../projects/project.ts';
import { windowName } from '../windows/placement.ts';
import { agentFields, checkAgentChoice } from './create.ts';
import { labelOf, type Task } from './task.ts';

export const taskEdits = z.object({
  title: fields.text('A new title').optional(),
  prompt: fields.text('A new prompt, until the agent has taken it').meta({ short: 'p' }).optional(),
  stage: z.enum(STAGES).optional().describe('Move it to a stage').meta({ value: 'stage' }),
  pin: z.boolean().optional().describe('Keep it at the top of its project, or no longer'),
  move: fields.direction.describe('Move it within its project').meta({ value: 'direction' }).optional(),
  ...agentFields,
});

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
  checkAgentChoice(app, call.caller, edits);

  const siblings = tasksOf(app, projectOf(app, task)).filter(
    (other) => other.pinned === task.pinned && !other.archived,
  );
  const position = move && movedPosition(siblings, task, move);
  app.transaction(() => {
    if (prompt !== undefined) app.prompts.set(task.id, prompt);
    app.tasks.update(task, { title, stage, pinned: pin, position, agent, model, permissionMode });
  });
  if (isRunning && (model || permissionMode)) call.notice(`That applies from the next bough restart ${task.id}.`);
  const located = title && app.servers.agentPane(task);
  if (located) await located.server.tmux.run(renameWindow(located.window.id, windowName(title)));
}
