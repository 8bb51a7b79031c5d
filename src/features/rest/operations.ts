import { z } from 'zod';
import { BoughError, messageOf } from '../../core/errors.ts';
import type { TaskSummary } from '../../core/model.ts';
import { operation } from '../app.ts';
import { taskLine } from '../tasks/format.ts';
import { startTask, withTask } from '../tasks/lifecycle.ts';
import { taskAction } from '../tasks/operations.ts';
import { summarise } from '../tasks/summary.ts';
import { isLost, labelOf, orderedTasks } from '../tasks/task.ts';
import { putToSleep } from './sleep.ts';

export const restOperations = {
  sleep: taskAction(
    'sleep_task',
    'Stop an idle agent to free its memory; it resumes when opened or messaged',
    putToSleep,
  ),

  resume: operation({
    summary: 'Bring back every agent that went down with tmux or the machine, each in its conversation',
    input: z.object({}),
    callers: 'person',
    async run(app, _input, call) {
      await app.servers.refresh(app.servers.all());
      const resumed: TaskSummary[] = [];
      const failures: string[] = [];
      for (const task of orderedTasks(app, call.caller).filter((one) => isLost(app, one))) {
        try {
          // tmux-resurrect can be set to restart Claude itself.
          if (app.sessionFiles.all().some(({ sessionId }) => sessionId === task.status.sessionId)) {
            throw new BoughError('its conversation is open in another pane');
          }
          await withTask(app, task, () => startTask(app, task, call));
          resumed.push(summarise(app, task));
        } catch (error) {
          failures.push(`${labelOf(task)}: ${messageOf(error)}`);
        }
      }
      if (failures.length) throw new BoughError([`Resumed ${resumed.length}, but not:`, ...failures].join('\n  '));
      return resumed;
    },
    text: (tasks, terminal) => tasks.map((task) => taskLine(task, terminal)).join('\n') || 'No agent needs resuming.',
  }),
};
