import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { callingAgent } from '../../core/caller.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import { PERMISSION_MODES } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome, taskDirectory } from '../../core/paths.ts';
import { writeAtomically } from '../../drivers/files.ts';
import { checkAgentChoice, checkAgentLimits, checkAgentPlace, confine } from '../access/rules.ts';
import { neverStarted } from '../activity/status.ts';
import type { App } from '../app.ts';
import { firstPrompt } from '../epics/prompts.ts';
import { refuseCycle, relationFields, resolveRelations } from '../epics/relations.ts';
import { fields } from '../fields.ts';
import { lastPosition } from '../ordering.ts';
import { resolveProject } from '../projects/project.ts';
import { startOrQueue } from '../scheduling/queue.ts';
import { checkBranchName } from '../workspace/provision.ts';
import { openTask } from './lifecycle.ts';
import { titleFromPrompt, UNTITLED } from './naming.ts';
import type { Task } from './task.ts';

/** How a task's agent is run; `new` and `edit` both take these. */
export const agentFields = {
  agent: fields.text('`claude`, or any command line').meta({ value: 'agent' }).optional(),
  model: fields.name("The agent's model", 'model').optional(),
  permissionMode: z.enum(PERMISSION_MODES).optional().describe("The agent's permission mode").meta({ value: 'mode' }),
  access: z.boolean().optional().describe("Let the agent use bough's tools and commands, or not; it may if omitted"),
};

export const newTaskInput = z.object({
  title: fields.text('Derived from the prompt if omitted').optional(),
  prompt: fields.text("The agent's first message").meta({ short: 'p' }).optional(),
  project: fields.project.describe('A name or a path; the current repository if omitted').optional(),
  base: fields.name("What the branch starts from; the repository's default branch if omitted", 'branch').optional(),
  branch: fields
    .name('A branch to make, or an existing one to work on; named after the title if omitted', 'branch')
    .optional(),
  ...agentFields,
  backlog: fields.flag('Only record the task; start it later'),
  ...relationFields,
  worktree: z.boolean().default(true).describe("Work in the project's own checkout, with no branch or worktree"),
  setup: z.boolean().default(true).describe("Skip the project's set-up"),
  focus: z.boolean().optional().describe('Jump to its window, or stay; without a prompt it jumps'),
  agentArgs: z.array(z.string()).default([]).describe('Arguments for the agent'),
});

export type NewTask = z.output<typeof newTaskInput>;

/** `inherited` is what a fork takes from its source. */
export async function createTask(app: App, input: NewTask, call: Call, inherited: Partial<Task> = {}): Promise<Task> {
  let task: Task | undefined;
  try {
    const recorded = await recordTask(app, input, call, inherited);
    task = recorded;
    if (!input.backlog) await startOrQueue(app, recorded, call, !firstPrompt(app, recorded).text.trim());
  } catch (error) {
    // A popup still holds its text; a prompt that was piped in may exist nowhere else.
    const kept = input.prompt && !call.caller.fromTmux ? keepPrompt(app, input.prompt) : '';
    // One whose worktree could not be taken away again stays, so that the next start can.
    if (task && !task.creating) forgetTask(app, task);
    throw new BoughError(messageOf(error) + kept, error instanceof BoughError ? error.kind : 'refused');
  }
  const wantsFocus =
    input.focus ??
    (!input.prompt?.trim() && !task.status.expectsPrompt && !task.wasPrompted && callingAgent(call.caller) === null);
  if (wantsFocus && task.run) await openTask(app, task, call);
  return task;
}

export async function recordTask(app: App, input: NewTask, call: Call, inherited: Partial<Task> = {}): Promise<Task> {
  const { caller } = call;
  if (!input.worktree && (input.branch || input.base)) {
    throw new BoughError('--no-worktree works on whatever is checked out; leave out --branch and --base.', 'usage');
  }
  const project = await resolveProject(app, input.project, caller);
  if (input.branch) await checkBranchName(project, input.branch, caller);
  await checkAgentPlace(app, caller, project, input);
  const { config, isTrusted } = app.settings.project(project);
  for (const problem of app.settings.problems([project])) call.notice(problem);
  if (!isTrusted) call.notice(`Part of ${project.name}'s config is ignored until you run bough trust.`);

  const agent = input.agent?.trim() || config.defaults.agent || 'claude';
  const permissionMode = checkAgentChoice(app, caller, input) ?? config.defaults.permissionMode ?? null;
  const relations = resolveRelations(app, project.id, input, caller);
  const { parent = null, after = null } = relations;
  const position = lastPosition(app.tasks.all());
  if (parent && after) refuseCycle(app, { id: -1, parent, after, position, stage: 'backlog', archived: false });
  const prompt = input.prompt ?? '';
  return app.transaction(() => {
    checkAgentLimits(app, caller);
    const task = app.tasks.insert({
      uid: randomBytes(8).toString('hex'),
      projectId: project.id,
      title: input.title?.trim() || titleFromPrompt(prompt) || input.branch || UNTITLED,
      position,
      ...relations,
      tag: relations.tag ?? (relations.unattended ? 'epic' : null),
      tmux: caller.env.TMUX ?? null,
      createdBy: callingAgent(caller),
      createdAt: Date.now(),
      agent,
      agentArgs: input.agentArgs,
      access: input.access,
      model: input.model ?? config.defaults.model ?? null,
      permissionMode,
      searchPath: caller.env.PATH ?? '',
      usesWorktree: input.worktree,
      base: input.worktree ? (input.base ?? (parent ? null : config.defaults.base) ?? null) : null,
      branch: input.branch ?? null,
      status: neverStarted(Date.now()),
      setup: input.setup ? null : { state: 'done', detail: '' },
      ...inherited,
    });
    confine(app, task);
    app.prompts.set(task.id, prompt);
    return task;
  });
}

function keepPrompt(app: App, prompt: string): string {
  const file = join(app.paths.state, 'unsent', `${Date.now().toString(36)}${randomBytes(2).toString('hex')}.txt`);
  try {
    writeAtomically(file, prompt);
    return `\nYour prompt is kept in ${abbreviateHome(file)}`;
  } catch (error) {
    app.log.error('Keeping a prompt', error);
    return '';
  }
}

export function forgetTask(app: App, task: Task): void {
  app.tasks.delete(task);
  forgetBelongings(app, task);
}

/** Deletes the prompt, snapshots, logs and conversation copy of a task that is gone for good. */
export function forgetBelongings(app: App, { id }: Task): void {
  app.prompts.delete(id);
  app.snapshots.delete(id);
  app.reviews.delete(id);
  app.taskNotes.delete(id);
  for (const held of app.heldMessages.all()) if (held.recipient === id) app.heldMessages.delete(held);
  rmSync(taskDirectory(app.paths, id), { recursive: true, force: true });
}
