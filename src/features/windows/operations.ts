import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { describeKeys, GLOBAL_KEYS } from '../../core/keys.ts';
import { type AgentSummary, needsYou } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { configDirectoryOf } from '../../drivers/agents/claude/sessions.ts';
import { bindKeys, openPopup } from '../../drivers/mux/tmux/bindings.ts';
import { attachCommand, openPane } from '../../drivers/mux/tmux/panes.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { attachJob } from '../history/window.ts';
import { resolveProject } from '../projects/project.ts';
import { ensureWindow, openTask } from '../tasks/lifecycle.ts';
import { summarise } from '../tasks/summary.ts';
import { currentTask, orderedTasks, resolveTask } from '../tasks/task.ts';
import { toggleDrawer } from './drawer.ts';
import { clientOf, jumpTo } from './navigate.ts';
import { newSession, sessionFor } from './placement.ts';
import type { Located } from './servers.ts';
import { setSidebar } from './sidebars.ts';

/** Everyone who needs the person, the longest-waiting first, with the way to each. */
function queueOf(app: App, call: Call): { agent: AgentSummary; at: Located | undefined; go: () => Promise<void> }[] {
  const tasks = orderedTasks(app, call.caller).map((task) => ({
    agent: summarise(app, task),
    at: app.servers.agentPane(task),
    go: () => openTask(app, task, call),
  }));
  const sessions = app.sessions.list().flatMap((agent) => {
    const at = app.sessions.locate(agent.pid);
    return at ? [{ agent, at, go: () => jumpTo(app, at, call) }] : [];
  });
  const server = call.caller.env.TMUX ? app.servers.of(call.caller) : undefined;
  return [...tasks, ...sessions]
    .filter(({ agent, at }) => needsYou(agent) && (!server || !at || at.server === server))
    .sort((a, b) => a.agent.since - b.agent.since);
}

export const windowOperations = {
  next: operation({
    summary: 'Jump to the agent that has needed you longest; again for the one after',
    input: z.object({}),
    callers: 'person',
    async run(app, _input, call): Promise<AgentSummary | null> {
      await app.servers.refresh();
      const queue = queueOf(app, call);
      const here = app.servers.callerPane(call.caller);
      const current = queue.findIndex(({ at }) => at && at.pane.id === here?.pane.id);
      const next = queue[(current + 1) % queue.length];
      if (!next) call.notice('Nobody needs you.');
      else if (current === 0 && queue.length === 1) call.notice('Nobody else needs you.');
      await next?.go();
      return next?.agent ?? null;
    },
  }),

  go: operation({
    summary: 'Jump to the next or previous task in the sidebar, or to the last one visited',
    input: z.object({ to: z.enum(['next', 'previous', 'last']).describe('Which task') }),
    positionals: ['to'],
    callers: 'person',
    async run(app, { to }, call) {
      await app.servers.refresh();
      const current = currentTask(app, call.caller);
      const tasks = orderedTasks(app, call.caller).filter((task) => app.servers.agentPane(task));
      const index = current ? tasks.indexOf(current) : -1;
      const visited = tasks.filter((task) => task.visitedAt && task !== current);
      const target = {
        next: tasks[(index + 1) % tasks.length],
        previous: tasks.at(Math.max(index, 0) - 1),
        last: visited.sort((a, b) => (b.visitedAt ?? 0) - (a.visitedAt ?? 0))[0],
      }[to];
      if (!target) throw new BoughError(`There is no ${to} task with a window.`);
      await openTask(app, target, call);
      return summarise(app, target);
    },
  }),

  sidebar: operation({
    summary: "Show or hide this window's sidebar",
    input: z.object({ show: z.boolean().optional().describe('Show it, or hide it, whichever it is now') }),
    callers: 'person',
    async run(app, { show }, { caller }) {
      await app.servers.refresh();
      const here = app.servers.callerPane(caller);
      if (!here) throw new BoughError('The sidebar is a tmux pane; run bough alone to enter tmux with it.');
      return { shown: await setSidebar(app, here.server, here.window.id, show) };
    },
  }),

  drawer: operation({
    summary: "Show or hide a shell in a task's worktree, under its agent",
    input: z.object({ task: fields.task }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call) {
      await app.servers.refresh();
      const task = resolveTask(app, input.task, call.caller);
      return { shown: await toggleDrawer(app, task, await ensureWindow(app, task, call), call) };
    },
  }),

  'init tmux': operation({
    summary: "Bind bough's keys in the running tmux server, skipping any that you have bound",
    input: z.object({}),
    callers: 'person',
    async run(app, _input, { caller }) {
      const server = app.servers.of(caller);
      const keys = await bindKeys(server.tmux, app.paths.stubs);
      await server.refresh();
      return keys;
    },
    text: describeKeys,
  }),

  enter: operation({
    summary: 'Enter tmux, or stay in it, with the keys bound and the sidebar showing',
    input: z.object({}),
    callers: 'person',
    hidden: true,
    async run(app, _input, call) {
      const { caller } = call;
      const server = app.servers.of(caller);
      const project = await resolveProject(app, undefined, caller).catch(() => null);
      const place = await server.exclusively(async ({ sessions }) => {
        const here = app.servers.callerPane(caller);
        if (here) return { window: here.window.id, session: null };
        const session = project ? sessionFor(app, server, project, caller) : sessions.find((one) => !one.isParking);
        if (session) return { window: session.currentWindow, session: session.id };
        const where = newSession(server, project, '', caller);
        return openPane(server.tmux, where, { argv: [], cwd: caller.cwd, env: caller.env });
      });
      const keys = await bindKeys(server.tmux, app.paths.stubs);
      await setSidebar(app, server, place.window, true);
      if (place.session) call.handOver(attachCommand(server.tmux, place.session));
      return place.session ? null : keys;
    },
  }),

  'open popup': operation({
    summary: "Open a key's popup, for a project or a task",
    input: z.object({ action: z.string(), argument: z.string().default('') }),
    callers: 'person',
    hidden: true,
    async run(app, input, { caller }) {
      const here = app.servers.callerPane(caller);
      const client = here && (await clientOf(app, here.server, caller));
      const key = GLOBAL_KEYS.find(({ action }) => action === input.action);
      if (!here || !client || !key)
        throw new BoughError(`A popup needs an attached tmux client; use bough ${input.action}.`);
      const pane = here.window.panes.find(({ role }) => role !== 'sidebar') ?? here.pane;
      await here.server.tmux.run(openPopup(key, app.paths.stubs, client.name, pane.id, input.argument));
    },
  }),

  'open session': operation({
    summary: 'Jump to a session that was started by hand',
    input: z.object({ pid: z.int() }),
    callers: 'person',
    hidden: true,
    async run(app, { pid }, call) {
      const { job: id, name = '', transcript = '' } = app.sessionFiles.all().find((file) => file.pid === pid) ?? {};
      const directory = configDirectoryOf(transcript);
      const located = id && directory ? await attachJob(app, { id, name, directory }, call) : app.sessions.locate(pid);
      if (!located) throw new BoughError(`That session (pid ${pid}) is not in a tmux pane.`);
      await jumpTo(app, located, call);
    },
  }),
};
