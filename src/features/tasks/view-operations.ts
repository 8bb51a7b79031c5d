import { z } from 'zod';
import type { Keys } from '../../core/keys.ts';
import type { ProjectSummary, SessionSummary, TaskSummary, TerminalSummary } from '../../core/model.ts';
import { CLAUDE_MODELS, KNOWN_AGENTS } from '../../drivers/agents/registry.ts';
import { Git } from '../../drivers/git/git.ts';
import { defaultBranch, listBranches } from '../../drivers/git/repository.ts';
import { readKeys } from '../../drivers/mux/tmux/bindings.ts';
import { captureScreen } from '../../drivers/mux/tmux/panes.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { orderedProjects, projectOf, resolveProject, summariseProject } from '../projects/project.ts';
import { summariseTerminal, terminalPanes } from '../terminals/terminals.ts';
import { prepareProject } from '../workspace/prepare.ts';
import { summarise } from './summary.ts';
import { currentTask, orderedTasks, resolveTask } from './task.ts';

export interface Overview {
  projects: ProjectSummary[];
  tasks: TaskSummary[];
  sessions: SessionSummary[];
  terminals: TerminalSummary[];
  /** The task whose window the view is in. */
  current: number | null;
  /** The view's own pane is the active one of its window. */
  hasFocus: boolean;
  /** Mistakes in config files. */
  problems: string[];
}

const FOR_VIEWS = { callers: 'person', hidden: true, readOnly: true } as const;

/** What views read, beyond the commands that people type. */
export const viewOperations = {
  overview: operation({
    ...FOR_VIEWS,
    summary: 'Everything that a list of agents shows',
    input: z.object({}),
    run(app, _input, { caller }): Overview {
      const projects = orderedProjects(app).filter((project) => !project.archived);
      return {
        projects: projects.map((project) => summariseProject(app, project)),
        tasks: orderedTasks(app, caller).map((task) => summarise(app, task)),
        sessions: app.sessions.list(),
        terminals: terminalPanes(app).map(summariseTerminal),
        current: currentTask(app, caller)?.id ?? null,
        hasFocus: !!app.servers.callerPane(caller)?.pane.isActive,
        problems: app.settings.problems(projects),
      };
    },
  }),

  ping: operation({ ...FOR_VIEWS, callers: 'anyone', summary: 'Answer', input: z.object({}), run: () => 'pong' }),

  changes: operation({
    ...FOR_VIEWS,
    summary: 'Send a notice at every change, until the caller hangs up',
    input: z.object({}),
    async run(app, _input, call) {
      const stop = app.changed.on(() => call.notice('changed'));
      call.notice('changed');
      await new Promise((resolve) => call.signal.addEventListener('abort', resolve));
      stop();
    },
  }),

  preview: operation({
    ...FOR_VIEWS,
    summary: "An agent's screen, or for a task with no pane its prompt",
    input: z.object({ task: fields.task, session: z.int().optional(), terminal: z.string().optional() }),
    async run(app, input, { caller }): Promise<{ screen: string[] } | { prompt: string }> {
      const task = input.task ? resolveTask(app, input.task, caller) : undefined;
      const terminal = terminalPanes(app).find(({ pane }) => pane.label === input.terminal);
      const located = task ? app.servers.agentPane(task) : (terminal ?? app.sessions.locate(input.session ?? 0));
      if (located) return { screen: (await captureScreen(located.server.tmux, located.pane.id)).lines };
      return { prompt: (task && app.prompts.get(task.id)?.slice(0, 10_000)) ?? '' };
    },
  }),

  'new choices': operation({
    ...FOR_VIEWS,
    summary: 'What the new-task form offers for a project, by default the one at hand',
    input: z.object({ project: fields.project.optional() }),
    async run(app, input, { caller }) {
      const task = input.project ? undefined : currentTask(app, caller);
      const active = (): ReturnType<typeof orderedProjects> => orderedProjects(app).filter((one) => !one.archived);
      const project = task
        ? projectOf(app, task)
        : await resolveProject(app, input.project, caller).catch((error) => {
            if (input.project) throw error;
            return active().sort((a, b) => b.usedAt - a.usedAt)[0];
          });
      const settings = project && app.settings.project(project);
      const { defaults } = settings?.config ?? app.settings.user();
      // While the prompt is typed, the base is fetched and a worktree is checked out.
      if (project) prepareProject(app, project, caller.env);
      const branches = project ? await listBranches(new Git(project.path, caller.env)) : [];
      return {
        project: project?.name ?? null,
        projects: active().map(({ name }) => name),
        defaults: { agent: 'claude', base: defaultBranch(branches), ...defaults },
        branches: branches.filter((branch) => !branch.target).map(({ name }) => name),
        untrusted: settings && !settings.isTrusted ? { lines: settings.sensitive, digest: settings.digest } : null,
        agents: KNOWN_AGENTS,
        models: CLAUDE_MODELS,
      };
    },
  }),

  'view keys': operation({
    ...FOR_VIEWS,
    summary: 'The keys that the user has remapped inside views',
    input: z.object({}),
    run: (app) => app.settings.user().keys,
  }),

  'tmux keys': operation({
    ...FOR_VIEWS,
    summary: "bough's keys in the caller's tmux",
    input: z.object({}),
    run: (app, _input, { caller }): Promise<Keys> => readKeys(app.servers.of(caller).tmux),
  }),

  'draft get': operation({
    ...FOR_VIEWS,
    summary: 'What was typed in a view and not yet sent',
    input: z.object({ name: z.string() }),
    run: (app, { name }) => app.drafts.get(name) ?? {},
  }),

  'draft set': operation({
    ...FOR_VIEWS,
    summary: 'Keep what has been typed in a view',
    input: z.object({ name: z.string(), fields: z.record(z.string(), z.string()) }),
    run(app, input) {
      if (Object.values(input.fields).some(Boolean)) app.drafts.set(input.name, input.fields);
      else app.drafts.delete(input.name);
    },
  }),
};
