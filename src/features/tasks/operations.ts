import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { ACTIVITIES, isLive, STAGES, type TaskSummary } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { captureText } from '../../drivers/mux/tmux/panes.ts';
import { type App, operation } from '../app.ts';
import { createAttempts } from '../attempts/attempts.ts';
import { hasBegun } from '../epics/begin.ts';
import { isUnattended } from '../epics/family.ts';
import { fields } from '../fields.ts';
import { describeDelivery, resolveRecipient, sendAsCaller } from '../messages/relay.ts';
import { resolveProject } from '../projects/project.ts';
import { startNow } from '../scheduling/queue.ts';
import { probePorts } from '../services/state.ts';
import { endOfLog } from '../setup/steps.ts';
import { agentFields, createTask, newTaskInput } from './create.ts';
import { editTask, taskEdits } from './edit.ts';
import { taskLine, taskSheet, taskTable } from './format.ts';
import { openTask, startTask, stopAgent, withTask } from './lifecycle.ts';
import { summarise } from './summary.ts';
import { labelOf, orderedTasks, resolveTask, type Task } from './task.ts';

const oneTask = z.object({ task: fields.task });

/** An operation that does one thing to one task, and prints the task. */
export function taskAction(tool: string, summary: string, act: (app: App, task: Task, call: Call) => Promise<void>) {
  return operation({
    summary,
    tool,
    input: oneTask,
    positionals: ['task'],
    callers: 'anyone',
    async run(app, input, call) {
      const task = resolveTask(app, input.task, call.caller);
      await withTask(app, task, () => act(app, task, call));
      return summarise(app, task);
    },
    text: taskLine,
  });
}

export const taskOperations = {
  new: operation({
    tool: 'create_task',
    isHarmless: { when: 'backlog' },
    summary: 'Start an agent on a task, in a new worktree, branch and window',
    input: newTaskInput.extend({
      agent: z
        .array(agentFields.agent.unwrap())
        .default([])
        .describe('`claude`, or any command line; repeat it for an attempt by each')
        .meta({ value: 'agent' }),
      attempts: z
        .int()
        .min(1)
        .optional()
        .describe('Run the prompt this many times; see bough compare')
        .meta({ value: 'count' }),
    }),
    positionals: ['title'],
    rest: 'agentArgs',
    callers: 'anyone',
    async run(
      app,
      { agent: agents, attempts = agents.length, ...input },
      call,
    ): Promise<TaskSummary & { attempts?: TaskSummary[] }> {
      if (Math.max(attempts, agents.length) <= 1)
        return summarise(app, await createTask(app, { ...input, agent: agents[0] }, call));
      const all = (await createAttempts(app, input, agents, attempts, call)).map((task) => summarise(app, task));
      return { ...(all[0] as TaskSummary), attempts: all };
    },
    text: (task, terminal) => (task.attempts ?? [task]).map((one) => taskLine(one, terminal)).join('\n'),
  }),

  ls: operation({
    tool: 'list_tasks',
    summary: 'List tasks',
    input: z.object({
      all: fields.flag('Include archived tasks').meta({ short: 'a' }),
      project: fields.project.describe("Only this project's").optional(),
    }),
    callers: 'anyone',
    readOnly: true,
    async run(app, input, call) {
      const project = input.project && (await resolveProject(app, input.project, call.caller));
      const tasks = orderedTasks(app, call.caller, input.all).filter(
        (task) => !project || task.projectId === project.id,
      );
      for (const problem of app.settings.problems([])) call.notice(problem);
      return tasks.map((task) => summarise(app, task));
    },
    text: taskTable,
  }),

  show: operation({
    tool: 'get_task',
    summary: 'Show a task, with its prompt',
    input: oneTask,
    positionals: ['task'],
    callers: 'anyone',
    readOnly: true,
    async run(app, input, { caller }) {
      const task = resolveTask(app, input.task, caller);
      await Promise.all([app.changeCounter.now(task), probePorts(app, [task])]);
      const setupOutput = task.setup?.state === 'failed' ? endOfLog(app, task, 'setup') : null;
      return { ...summarise(app, task), prompt: app.prompts.get(task.id) ?? '', setupOutput };
    },
    text: taskSheet,
  }),

  edit: operation({
    tool: 'update_task',
    isHarmless: true,
    summary: "Change a task's title, prompt, stage, plan, place or agent",
    input: taskEdits.extend(oneTask.shape),
    positionals: ['task'],
    callers: 'anyone',
    async run(app, { task: reference, ...edits }, call) {
      const task = resolveTask(app, reference, call.caller);
      await withTask(app, task, () => editTask(app, task, edits, call));
      return summarise(app, task);
    },
    text: taskLine,
  }),

  open: operation({
    summary: "Jump to a task's window, from inside tmux or outside",
    input: oneTask,
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call) {
      const task = resolveTask(app, input.task, call.caller);
      await openTask(app, task, call);
      return summarise(app, task);
    },
  }),

  start: operation({
    tool: 'start_task',
    summary: 'Start a task from the backlog, or a stopped one',
    input: oneTask.extend({
      setup: newTaskInput.shape.setup,
      force: fields.flag('Do not wait for the tasks that it follows'),
    }),
    positionals: ['task'],
    callers: 'anyone',
    async run(app, input, call) {
      const task = resolveTask(app, input.task, call.caller);
      if (!input.setup) app.tasks.update(task, { setup: { state: 'done', detail: '' } });
      await startNow(app, task, call, input.force);
      return summarise(app, task);
    },
    text: taskLine,
  }),

  stop: taskAction(
    'stop_task',
    "End a task's agent, or take it out of the queue; its worktree, window and conversation stay",
    (app, task) => {
      // Without a problem, an unattended epic would queue it again.
      if (task.queued)
        app.tasks.update(task, { queued: null, problem: isUnattended(app, task) ? 'Taken out of the queue' : null });
      return stopAgent(app, task);
    },
  ),

  restart: taskAction(
    'restart_task',
    "End a task's agent and start it again in the same conversation",
    async (app, task, call) => {
      if (!hasBegun(task))
        throw new BoughError(`${labelOf(task)} has never run; start it with bough start ${task.id}.`);
      await stopAgent(app, task);
      await startTask(app, task, call);
    },
  ),

  wake: taskAction('wake_task', 'Resume a stopped or sleeping agent in its conversation', async (app, task, call) => {
    if (!task.run) throw new BoughError(`${labelOf(task)} has never run; start it with bough start ${task.id}.`);
    await startTask(app, task, call);
  }),

  send: operation({
    tool: 'send_message',
    summary: 'Send a message to an agent, once, and never into a dialog or a draft',
    input: z.object({
      task: fields.task.unwrap().describe('An id, a branch or part of a title').meta({ value: 'task' }),
      text: fields.text('The message'),
      wait: fields.seconds('Wait this long for a dialog or a draft to clear').default(0),
    }),
    positionals: ['task', 'text'],
    callers: 'anyone',
    async run(app, input, call) {
      const task = resolveRecipient(app, input.task, call.caller);
      return { id: task.id, ...(await sendAsCaller(app, task, input.text, input.wait * 1000, call)) };
    },
    text: describeDelivery,
  }),

  output: operation({
    tool: 'read_output',
    summary: "Print the end of an agent's pane",
    input: oneTask.extend({ lines: fields.lines }),
    positionals: ['task'],
    callers: 'anyone',
    readOnly: true,
    async run(app, input, { caller }) {
      const task = resolveTask(app, input.task, caller);
      await app.servers.lastOf(task)?.refresh();
      const located = app.servers.agentPane(task);
      if (!located) throw new BoughError(`${labelOf(task)} has no pane; start it with bough start ${task.id}.`);
      return { id: task.id, output: (await captureText(located.server.tmux, located.pane.id, input.lines)).join('\n') };
    },
    text: ({ output }) => output,
  }),

  wait: operation({
    tool: 'wait_for_task',
    summary: 'Wait until a task reaches an activity or a stage',
    input: oneTask.extend({
      until: z
        .array(z.enum([...ACTIVITIES, ...STAGES]))
        .min(1)
        .describe('An activity or a stage; repeat it to wait for any of several')
        .meta({ value: 'state' }),
      timeout: fields.seconds('Give up after this long').optional(),
    }),
    positionals: ['task'],
    callers: 'anyone',
    readOnly: true,
    async run(app, { task: reference, until, timeout }, call) {
      const task = resolveTask(app, reference, call.caller);
      const hasArrived = (): boolean => until.some((state) => state === task.status.activity || state === task.stage);
      // In the middle of a restart it is only stopped for a moment.
      const hasDied = (): boolean => !!task.run && !isLive(task.status.activity) && !app.taskQueue.isBusy(task.uid);
      // An agent that has exited gets nowhere by itself, though a person may still move its task to done.
      const isHopeless = (): boolean => !app.tasks.get(task.id) || (hasDied() && !until.includes('done'));
      let arrival = null as ReturnType<typeof summarise> | null;
      const isOver = (): boolean => {
        if (hasArrived()) arrival = summarise(app, task);
        return !!arrival || isHopeless();
      };
      const ended = await app.changed.until(isOver, (timeout ?? Infinity) * 1000, call.signal);
      if (arrival) return arrival;
      const state = app.tasks.get(task.id) ? `is ${task.status.activity}, in ${task.stage}` : 'was removed';
      throw new BoughError(`${ended ? 'Gave up' : `Timed out after ${timeout} s`}: ${labelOf(task)} ${state}.`);
    },
    text: taskLine,
  }),
};
