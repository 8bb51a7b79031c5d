import { z } from 'zod';
import { changesLine } from '../../core/marks.ts';
import type { TaskSummary } from '../../core/model.ts';
import { BOLD, COLORS, DIM, span, table } from '../../core/styled.ts';
import { excerpt, plural } from '../../core/text.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { editTask } from '../tasks/edit.ts';
import { stateLine } from '../tasks/format.ts';
import { summarise } from '../tasks/summary.ts';
import { labelOf, resolveTask } from '../tasks/task.ts';
import { removeTask } from '../trash/remove.ts';
import { attemptsBeside, verdictOn } from './attempts.ts';

export const attemptOperations = {
  compare: operation({
    summary: 'List the attempts at one prompt, with their changes and whether each passes verify',
    input: z.object({
      task: fields.task,
      verify: z.boolean().default(true).describe('Run no verify; show only known results'),
    }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call) {
      const rows: (TaskSummary & { passed: boolean | null })[] = [];
      for (const task of attemptsBeside(app, resolveTask(app, input.task, call.caller))) {
        const [passed] = await Promise.all([verdictOn(app, task, input.verify, call), app.changeCounter.now(task)]);
        rows.push({ ...summarise(app, task), passed });
      }
      return rows;
    },
    text(attempts, terminal) {
      const rows = attempts.map((task) => [
        [span(String(task.id))],
        stateLine(task),
        [span(excerpt(task.agent, 30), BOLD)],
        [span(String(task.changes?.files ?? ''))],
        changesLine(task.changes),
        task.passed === null
          ? []
          : [span(task.passed ? 'passed' : 'failed', { fg: task.passed ? COLORS.green : COLORS.red })],
        [span(excerpt(task.detail, 100), DIM)],
      ]);
      const header = ['ID', 'STATE', 'AGENT', 'FILES', 'LINES', 'VERIFY', 'DETAIL'].map((name) => [span(name, DIM)]);
      return `${table([header, ...rows], terminal)}\n\nSee two side by side with bough diff A --against B; choose with bough keep.`;
    },
  }),

  keep: operation({
    summary: 'Keep one attempt, and move the others to the trash',
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call) {
      const task = resolveTask(app, input.task, call.caller);
      const others = attemptsBeside(app, task).filter((other) => other !== task);
      const action = crypto.randomUUID();
      for (const other of others) await removeTask(app, other, { kind: 'removed', force: true, action }, call);
      await editTask(app, task, { title: task.attempt?.title }, call);
      return { ...summarise(app, task), removed: others.map(({ id }) => id) };
    },
    text: (kept) =>
      `Kept ${labelOf(kept)}, and removed ${plural(kept.removed.length, 'other')}. bough undo brings those back.`,
  }),
};
