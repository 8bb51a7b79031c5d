import { join } from 'node:path';
import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import type { TaskSummary } from '../../core/model.ts';
import { splitLabel } from '../../drivers/mux/layout.ts';
import { keepApart, openPane } from '../../drivers/mux/tmux/panes.ts';
import { setSidebarMode } from '../../drivers/mux/tmux/sidebar.ts';
import { type App, operation } from '../app.ts';
import { familyOf } from '../epics/family.ts';
import { fields } from '../fields.ts';
import { orderedProjects } from '../projects/project.ts';
import { summarise } from '../tasks/summary.ts';
import { currentTask, labelOf, resolveTask } from '../tasks/task.ts';
import { removeTask } from '../trash/remove.ts';
import { clientOf, jumpTo } from '../windows/navigate.ts';
import { type Located, locate } from '../windows/servers.ts';
import { closeSplit, focusSplit, setSplit, splitBeside, taskOfSplit } from '../windows/splits.ts';
import { tasksOnBoard } from './cards.ts';

export interface BoardData {
  tasks: TaskSummary[];
  projects: string[];
  /** The task whose window the board was opened over. */
  current: number | null;
  home: 'popup' | 'pane' | 'terminal';
  split: { task: number | null; isPinned: boolean; hasFocus: boolean } | null;
}

const FOR_BOARD = { callers: 'person', hidden: true } as const;

/** A popup's caller names the pane under it, which is not the board's. */
function paneOfBoard(app: App, caller: Caller): Located | undefined {
  return caller.client ? undefined : app.servers.callerPane(caller);
}

function requirePane(located: Located | undefined): Located {
  if (!located) throw new BoughError('The split view is a tmux pane; open the board inside tmux.');
  return located;
}

export const boardOperations = {
  'board cards': operation({
    ...FOR_BOARD,
    summary: 'Everything that the board shows',
    input: z.object({}),
    readOnly: true,
    run(app, _input, { caller }): BoardData {
      const board = paneOfBoard(app, caller);
      const split = board && splitBeside(board);
      return {
        tasks: tasksOnBoard(app).map((task) => summarise(app, task)),
        projects: orderedProjects(app).flatMap(({ name, archived }) => (archived ? [] : name)),
        current: currentTask(app, caller)?.id ?? null,
        home: board ? 'pane' : caller.client ? 'popup' : 'terminal',
        split: split
          ? {
              task: taskOfSplit(app, split)?.id ?? null,
              isPinned: splitLabel(split).isPinned,
              hasFocus: split.isActive,
            }
          : null,
      };
    },
  }),

  'board card': operation({
    ...FOR_BOARD,
    summary: "What a card leaves out: the task's prompt, and the tasks that it waits for",
    input: z.object({ task: fields.task }),
    readOnly: true,
    run(app, input, { caller }) {
      const task = resolveTask(app, input.task, caller);
      const awaited = [...new Set(familyOf(app).awaitedBy(task))].flatMap((id) => app.tasks.get(id) ?? []);
      return { prompt: app.prompts.get(task.id) ?? '', awaited: awaited.map((other) => summarise(app, other)) };
    },
  }),

  'board put away': operation({
    ...FOR_BOARD,
    summary: 'Remove or archive several tasks as one step of undo',
    input: z.object({
      tasks: z.array(z.object({ id: z.int(), force: z.boolean() })),
      kind: z.enum(['removed', 'archived']),
    }),
    async run(app, { tasks, kind }, call) {
      const action = crypto.randomUUID();
      const failures: string[] = [];
      for (const { id, force } of tasks) {
        const task = app.tasks.get(id);
        if (!task) continue;
        await removeTask(app, task, { kind, force, action }, call).catch((error) =>
          failures.push(`Kept ${labelOf(task)}: ${messageOf(error)}`),
        );
      }
      if (failures.length) throw new BoughError(failures.join('\n'));
    },
  }),

  'board window': operation({
    ...FOR_BOARD,
    summary: "Open the board in a new window of the caller's session, and go there",
    input: z.object({ argument: z.string() }),
    async run(app, { argument }, call) {
      const { caller } = call;
      const { server, window } = requirePane(app.servers.callerPane(caller));
      const session = (await clientOf(app, server, caller))?.session ?? window.sessions[0] ?? '';
      const argv = ['/bin/sh', join(app.paths.stubs, 'view'), 'board', '', '', argument];
      const board = await server.exclusively(async () => {
        const made = await openPane(server.tmux, { kind: 'window', session, name: 'board' }, { ...caller, argv });
        await server.tmux.run(...keepApart(made.pane), setSidebarMode({ id: made.window }, 'off'));
        return locate(server, (await server.refresh()).panes.get(made.pane));
      });
      await jumpTo(app, requirePane(board), call);
    },
  }),

  'board split': operation({
    ...FOR_BOARD,
    summary: "Show a task's agent beside the board",
    input: z.object({ pid: z.int().positive(), task: z.int().optional(), isPinned: z.boolean(), opens: z.boolean() }),
    async run(app, { task, ...change }, { caller }) {
      // A window that has only just opened may not be known yet.
      if (change.opens) await app.servers.refresh();
      const board = requirePane(paneOfBoard(app, caller));
      await setSplit(app, board, { ...change, task: app.tasks.get(task ?? 0), env: caller.env });
    },
  }),

  'board split close': operation({
    ...FOR_BOARD,
    summary: 'Close the pane beside the board',
    input: z.object({}),
    run: (app, _input, { caller }) => closeSplit(app, requirePane(paneOfBoard(app, caller))),
  }),

  'board split focus': operation({
    ...FOR_BOARD,
    summary: 'Give the keyboard to the agent beside the board',
    input: z.object({}),
    run: (app, _input, { caller }) => focusSplit(app, requirePane(paneOfBoard(app, caller))),
  }),
};
