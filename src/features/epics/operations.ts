import { z } from 'zod';
import { callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { TaskSummary } from '../../core/model.ts';
import type { Terminal } from '../../core/operation.ts';
import { BOLD, DIM, type Line, span, table } from '../../core/styled.ts';
import { excerpt } from '../../core/text.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { enqueueLanding } from '../landing/queue.ts';
import { stateLine, taskLine } from '../tasks/format.ts';
import { sendMessage } from '../tasks/send.ts';
import { summarise } from '../tasks/summary.ts';
import { labelOf, orderedTasks, resolveTask, type Task } from '../tasks/task.ts';
import { dispatchNext, dispatchTask } from './dispatch.ts';
import { familyOf, isEpic } from './family.ts';
import { fillTemplate } from './prompts.ts';
import { declareFinished } from './wrap-up.ts';

type Tree = TaskSummary & { subtasks: Tree[] };

/** The task itself if it is an epic, or else the one that it is part of. */
function epicAround(app: App, task: Task): Task {
  const epic = isEpic(app, task) ? task : familyOf(app).parentOf(task);
  if (!epic) throw new BoughError(`${labelOf(task)} is no epic, and is part of none.`);
  return epic;
}

function treeRows(tree: Tree, indent: string = ''): Line[][] {
  const progress = tree.epic?.total ? ` ${tree.epic.done}/${tree.epic.total}` : '';
  const title = [span(indent + excerpt(tree.title, 60), BOLD), span(progress, DIM)];
  const row = [[span(String(tree.id))], stateLine(tree), title, [span(excerpt(tree.detail, 60), DIM)]];
  return [row, ...tree.subtasks.flatMap((subtask) => treeRows(subtask, `${indent}  `))];
}

function dispatchedText(tasks: TaskSummary[], terminal: Terminal): string {
  if (!tasks.length) return 'No subtask is ready: each is under way, or waits for one that is. See bough epic.';
  return tasks.map((task) => taskLine(task, terminal)).join('\n');
}

export const epicOperations = {
  dispatch: operation({
    summary:
      'Start or resume a task, or queue it until it can start; for an epic, its planner and then its next subtasks',
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'anyone',
    tool: 'dispatch_task',
    async run(app, input, call) {
      const moved = await dispatchTask(app, resolveTask(app, input.task, call.caller), call);
      return moved.map((task) => summarise(app, task));
    },
    text: dispatchedText,
  }),

  'dispatch-next': operation({
    summary: "Start an epic's next subtasks; from a subtask, once that has landed. Asking twice starts no more",
    input: z.object({
      task: fields.task.describe('The epic, or the subtask that they follow; the current task if omitted'),
    }),
    positionals: ['task'],
    callers: 'anyone',
    tool: 'dispatch_next',
    async run(app, input, call) {
      const task = resolveTask(app, input.task, call.caller);
      const epic = epicAround(app, task);
      const moved = await dispatchNext(app, epic, call, epic === task ? undefined : task);
      const reachable = orderedTasks(app, call.caller);
      const queued = moved.filter((one) => one.queued).length;
      return {
        started: moved.length - queued,
        queued,
        tasks: moved.filter((one) => reachable.includes(one)).map((one) => summarise(app, one)),
      };
    },
    text: ({ started, queued, tasks }, terminal) =>
      tasks.length || !(started + queued) ? dispatchedText(tasks, terminal) : `Started ${started}, queued ${queued}.`,
  }),

  epic: operation({
    summary: 'Show an epic with its subtasks and what each waits for',
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'anyone',
    tool: 'get_epic',
    readOnly: true,
    run(app, input, { caller }): Tree {
      const reachable = new Set(orderedTasks(app, caller, true));
      const treeOf = (task: Task): Tree => ({
        ...summarise(app, task),
        subtasks: familyOf(app)
          .childrenOf(task)
          .filter((subtask) => reachable.has(subtask))
          .map(treeOf),
      });
      const epic = epicAround(app, resolveTask(app, input.task, caller));
      if (!reachable.has(epic)) throw new BoughError('An agent sees only itself and the tasks that it made.');
      return treeOf(epic);
    },
    text: (tree, terminal) => table(treeRows(tree), terminal),
  }),

  'wrap-up': operation({
    summary: "Declare a task finished. An agent's lands on an unattended epic's branch, and otherwise asks the user",
    input: z.object({
      task: fields.task,
      action: z
        .enum(['land', 'pr', 'done'])
        .default('land')
        .describe('Land it, open a pull request, or end with nothing to land'),
      summary: fields.text('What was done, in a few lines').default(''),
    }),
    positionals: ['task'],
    callers: 'anyone',
    tool: 'wrap_up',
    isHarmless: true,
    async run(app, { task: reference, action, summary }, call) {
      const task = resolveTask(app, reference, call.caller);
      const reply = (message: string): { id: number; message: string } => ({ id: task.id, message });
      if (callingAgent(call.caller) !== null) return reply(await declareFinished(app, task, action, summary));
      if (action === 'land') await enqueueLanding(app, task, {}, call);
      if (action === 'pr') await sendMessage(app, task, fillTemplate(app, task, 'pr'), 0, call);
      if (action === 'done') app.tasks.update(task, { stage: 'done', unseen: false, queued: null });
      return reply(
        { land: 'Queued to land.', pr: 'Its agent is asked to open a draft pull request.', done: 'Done.' }[action],
      );
    },
    text: ({ message }) => message,
  }),
};
